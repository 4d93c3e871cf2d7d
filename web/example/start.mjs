// Builds what is missing, and runs the example game with a relay and bots until Ctrl-C.

import { readNumbers } from './arguments.mjs';
import { buildPrograms, startBots, startPage, startRelay } from './servers.mjs';

const USAGE = 'Usage: npm run example -- [--phaser 3|4] [--bots 0..500] [--port PORT]';
const [phaser, bots, port] = readNumbers(USAGE, {
  phaser: [4, 3, 4],
  bots: [6, 0, 500],
  port: [5173, 0, 65_535],
});
if (!process.env.MOTIONSYNC_BIN) await import('../scripts/build.mjs');
const programs = buildPrograms('motionsync');

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
const relay = await startRelay(programs);
if (bots > 0) startBots(programs, relay, bots);
const page = await startPage(() => relay, { phaser, port });
console.log(`
Play at ${page.url} in as many windows as you like. Add ?transport=websocket for the fallback.

To join from the native demo:
  cargo run --release -- --connect ${relay.address} --fingerprint ${relay.fingerprint}

Ctrl-C stops everything.`);
await relay.ended;
process.exit(1);
