import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import puppeteer from 'puppeteer-core';

import { findBrowser } from './find.mjs';

export { BROWSERS } from './find.mjs';
export const WEB = fileURLToPath(new URL('../..', import.meta.url));
/** The version, and the folder in node_modules that has it. */
export const PHASERS = [
  [3, 'phaser3'],
  [4, 'phaser'],
];

/** Only a failing test waits this long, so it leaves room for a very busy machine. */
const PATIENCE_MS = 60_000;

/** Loopback bypasses a proxy. Nothing listens at this one, so a browser's own requests reach no other host. */
const DEAD_PROXY = { host: '127.0.0.1', port: 9 };

/** WebGL in software draws a few frames a second on two cores, so it is off and Phaser uses its canvas. */
const LAUNCH_OPTIONS = {
  chromium: {
    browser: 'chrome',
    args: ['--no-sandbox', '--disable-gpu', '--disable-3d-apis', '--disable-component-update'],
  },
  firefox: {
    browser: 'firefox',
    extraPrefsFirefox: {
      'webgl.disabled': true,
      'network.proxy.type': 1,
      'network.proxy.http': DEAD_PROXY.host,
      'network.proxy.http_port': DEAD_PROXY.port,
      'network.proxy.ssl': DEAD_PROXY.host,
      'network.proxy.ssl_port': DEAD_PROXY.port,
      'network.proxy.failover_direct': false,
      // Otherwise one test's refused WebSocket would delay the next test's by up to a minute.
      'network.websocket.delay-failed-reconnects': false,
    },
  },
};

/** Options for `launch` that give Chromium WebGL in software. */
export const WITH_WEBGL = {
  args: [
    '--no-sandbox',
    '--use-angle=swiftshader',
    '--enable-unsafe-swiftshader',
    '--disable-component-update',
  ],
};

/** `name` is one of `BROWSERS`. */
export function launch(name = 'chromium', options = {}) {
  const executablePath = findBrowser(name);
  if (!executablePath)
    throw new Error(`${name} is not on the PATH. Install it, or set ${name.toUpperCase()} to its path.`);
  const common = { executablePath, protocol: 'webDriverBiDi', timeout: 120_000 };
  return puppeteer.launch({
    ...common,
    defaultViewport: { width: 980, height: 700 },
    ...LAUNCH_OPTIONS[name],
    ...options,
  });
}

/** A page whose uncaught errors and console errors are in `errors`. */
export async function open(browser, url, prepare = () => {}) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message.replace(/^Error: /, '')));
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
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await setTimeout(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`never came true: ${look}`);
}
