// Finds Chromium. As a command it prints the path, or fails.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];
const MAC = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
const onPath = process.env.PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));

export const chromiumPath = process.env.CHROMIUM ?? [...onPath, MAC].find((path) => existsSync(path));

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (chromiumPath) console.log(chromiumPath);
  else process.exitCode = 1;
}
