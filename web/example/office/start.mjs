// Builds what is missing, and runs an office example with its server and bots until Ctrl-C.

import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { fileURLToPath } from 'node:url';

import { readNumbers } from '../arguments.mjs';

const USAGE = 'Usage: npm run example:colyseus|example:socketio -- [--bots 0..4] [--port PORT]';
const BOTS = Object.entries({ Ada: 'red', Bo: 'green', Cleo: 'blue', Dev: 'gold' });
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

// The script in package.json names the server, ahead of the user's options.
const [server] = process.argv.splice(2, 1);
const [bots, port] = readNumbers(USAGE, { bots: [BOTS.length, 0, BOTS.length], port: [5173, 0, 65_535] });
if (!process.env.MOTIONSYNC_BIN) await import('../../scripts/build.mjs');
// The build installs these.
const [{ createServer }, { listen }, { joinBot, wander }] = await Promise.all([
  import('vite'),
  import(`../${server}/server.mjs`),
  import('./bots.mjs'),
]);

// Vite reloads the page over a WebSocket. It gets its own port, apart from the game's sockets.
const reloads = createHttpServer();
await once(reloads.listen(0, '127.0.0.1'), 'listening');
const { middlewares } = await createServer({
  root: here('.'),
  configFile: false,
  logLevel: 'warn',
  cacheDir: here('../../node_modules/.vite/office'),
  define: { SERVER: JSON.stringify(server) },
  optimizeDeps: { include: ['phaser', '@colyseus/sdk', 'socket.io-client'], noDiscovery: true },
  server: { middlewareMode: true, ws: { server: reloads, clientPort: reloads.address().port } },
});
const url = `http://127.0.0.1:${await listen(port, middlewares)}`;
for (const [name, skin] of BOTS.slice(0, bots)) void wander(await joinBot(server, url, { name, skin }));
console.log(`
Play at ${url}/ in as many windows as you like. Add ?debug for statistics and a simulated bad link.

Ctrl-C stops everything.`);
