import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { chromium } from 'playwright-core';

import { chromiumPath } from './find.mjs';

export const WEB = fileURLToPath(new URL('../..', import.meta.url));
/** The version, and the folder in node_modules that has it. */
export const PHASERS = [
  [3, 'phaser3'],
  [4, 'phaser'],
];

export function launch() {
  if (!chromiumPath) throw new Error('Chromium is not on the PATH. Install it, or set CHROMIUM to its path.');
  // WebGL in software draws a few frames a second on two cores, so Phaser is left its canvas.
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-3d-apis'] });
}

/** A page whose uncaught errors and console errors are in `errors`. */
export async function open(browser, url, prepare = () => {}) {
  const page = await browser.newPage({ viewport: { width: 980, height: 700 } });
  page.setDefaultTimeout(20_000);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
  await prepare(page);
  await page.goto(url);
  return { page, errors };
}

/** Serves a folder on loopback, with no bundler in between. */
export async function serve(folder) {
  const types = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript' };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://localhost').pathname;
    const body = await readFile(join(folder, path)).catch(() => undefined);
    const status = body ? 200 : path === '/favicon.ico' ? 204 : 404;
    response.writeHead(status, { 'content-type': types[extname(path)] ?? 'text/plain' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** Waits for `look` to give something, and gives that. */
export async function until(look) {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await setTimeout(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`never came true: ${look}`);
}
