// Finds the browsers. As a command it prints the path of the one that is named, or fails.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PROGRAMS = {
  chromium: ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'],
  firefox: ['firefox-esr', 'firefox', 'firefox.exe'],
};
const ON_MAC = {
  chromium: '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  firefox: '/Applications/Firefox.app/Contents/MacOS/firefox',
};

export const BROWSERS = Object.keys(PROGRAMS);

/** The variables CHROMIUM and FIREFOX override the search. */
export function findBrowser(name) {
  const folders = process.env.PATH.split(delimiter);
  const onPath = folders.flatMap((folder) => PROGRAMS[name].map((program) => join(folder, program)));
  return process.env[name.toUpperCase()] ?? [...onPath, ON_MAC[name]].find((path) => existsSync(path));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const path = findBrowser(process.argv[2]);
  if (path) console.log(path);
  else process.exitCode = 1;
}
