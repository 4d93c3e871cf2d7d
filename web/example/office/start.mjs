// Builds what is missing, and runs an office example with its server and bots until Ctrl-C.

import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const USAGE = 'Usage: npm run example:colyseus|example:socketio -- [--port PORT] [--no-bots]';
const BOTS = { Ada: 'red', Bo: 'green', Cleo: 'blue', Dev: 'gold' };
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function readArguments() {
  const options = { port: { type: 'string', default: '5173' }, 'no-bots': { type: 'boolean' } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (!['colyseus', 'socketio'].includes(positionals.join())) throw new Error('there is no such example');
    if (!/^\d+$/.test(values.port) || values.port > 65_535)
      throw new Error('--port must be a whole number from 0 to 65535');
    return { server: positionals[0], port: Number(values.port), hasBots: !values['no-bots'] };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const { server, port, hasBots } = readArguments();
if (!process.env.MOTIONSYNC_BIN) await import('../../scripts/build.mjs');
// The build installs these.
const [{ createServer }, { listen }, { joinBot, wander }] = await Promise.all([
  import('vite'),
  import(`../${server}/server.mjs`),
  import('./bots.mjs'),
]);

const { middlewares } = await createServer({
  root: here('.'),
  configFile: false,
  logLevel: 'warn',
  cacheDir: here('../../node_modules/.vite/office'),
  define: { SERVER: JSON.stringify(server) },
  optimizeDeps: { include: ['phaser', '@colyseus/sdk', 'socket.io-client'], noDiscovery: true },
  server: { middlewareMode: true, ws: false },
});
const url = `http://127.0.0.1:${await listen(port, middlewares)}`;
for (const [name, skin] of hasBots ? Object.entries(BOTS) : [])
  void wander(await joinBot(server, url, { name, skin }));
console.log(`
Play at ${url}/ in as many windows as you like. Add ?debug for statistics and a simulated bad link.

Ctrl-C stops everything.`);
