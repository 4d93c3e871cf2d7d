// Builds what is missing, and runs the platformer with its server until Ctrl-C.

import { readNumbers } from '../example/arguments.mjs';

const USAGE = 'Usage: npm run platformer -- [--phaser 3|4] [--lag 0..1500] [--bots 0|1] [--port PORT]';
const [phaser, lag, bots, port] = readNumbers(USAGE, {
  phaser: [4, 3, 4],
  lag: [150, 0, 1500],
  bots: [1, 0, 1],
  port: [5173, 0, 65_535],
});
if (!process.env.MOTIONSYNC_BIN) await import('../scripts/build.mjs');

const { startPlatformer } = await import('./serve.mjs');
const { url } = await startPlatformer({ phaser, port, roundTripMs: lag, hasBot: bots > 0 });
console.log(`Play at ${url} in as many windows as you like. The round trip is ${lag} ms. Ctrl-C stops it.`);
