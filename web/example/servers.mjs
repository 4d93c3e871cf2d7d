// The relay, the bots and the page's server, for start.mjs and for the tests.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { cargo, targetFolder } from '../scripts/cargo.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Builds the packages, and gives the folder of their programs. MOTIONSYNC_BIN names it, and says that all is built. */
export function buildPrograms(...packages) {
  if (process.env.MOTIONSYNC_BIN) return process.env.MOTIONSYNC_BIN;
  cargo('build', ...packages.flatMap((name) => ['-p', name]));
  return join(targetFolder(), 'debug');
}

/** A program that ends with this process at the latest. */
export function launch(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'], ...options });
  const kill = () => child.kill();
  process.once('exit', kill);
  const ended = once(child, 'close').finally(() => process.off('exit', kill));
  const stop = (signal) => (child.kill(signal), ended);
  return { lines: createInterface({ input: child.stdout }), ended, stop };
}

export async function startRelay(folder, flags = ['--listen', '127.0.0.1:0'], options = {}) {
  const { lines, stop, ended } = launch(
    join(folder, 'motionsync'),
    ['serve', '--log-level', 'warn', ...flags],
    options,
  );
  const said = {};
  const announced = new Promise((resolve) => {
    lines.on('line', (line) => {
      said[line.split(' ')[0]] = line.split(' ')[1];
      if (said.listening && said.fingerprint) resolve();
    });
  });
  await Promise.race([announced, ended]);
  if (!said.fingerprint) throw new Error('the relay did not start');
  return { address: said.listening, fingerprint: said.fingerprint, stop, ended };
}

export function startBots(folder, { address, fingerprint }, count) {
  const crowd = ['--count', count, '--room-size', count, '--seconds', 86_400].map(String);
  const flags = ['--connect', address, '--fingerprint', fingerprint, ...crowd];
  return launch(join(folder, 'motionsync'), ['bots', ...flags], { stdio: ['ignore', 'pipe', 'ignore'] });
}

/** Serves a game's folder on loopback, with Phaser 3 or 4. */
export async function startVite(root, { phaser, port, plugins }) {
  const { createServer } = await import('vite');
  const phaserFile = here(`../node_modules/${phaser === 3 ? 'phaser3' : 'phaser'}/dist/phaser.js`);
  const server = await createServer({
    root,
    configFile: false,
    logLevel: 'warn',
    cacheDir: here(`../node_modules/.vite/${basename(root)}-${phaser}`),
    resolve: { alias: { phaser: phaserFile } },
    optimizeDeps: { include: ['phaser'], noDiscovery: true },
    server: { host: '127.0.0.1', port },
    plugins,
  });
  return server.listen();
}

/** The page fetches the relay's fingerprint, as it would from a game's own server. */
export async function startPage(findRelay, { phaser, port }) {
  const tellRelay = (request, response) => {
    const { address, fingerprint } = findRelay();
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ address, fingerprint }));
  };
  const plugins = [
    { name: 'relay', configureServer: (it) => void it.middlewares.use('/relay.json', tellRelay) },
  ];
  const server = await startVite(here('.'), { phaser, port, plugins });
  return { url: server.resolvedUrls.local[0], stop: () => server.close() };
}
