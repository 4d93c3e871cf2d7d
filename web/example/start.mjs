// Builds what is missing, and runs the example game with a relay and bots until Ctrl-C.

import { parseArgs } from 'node:util';

import { buildPrograms, startBots, startPage, startRelay } from './servers.mjs';

const USAGE = 'Usage: npm run example -- [--phaser 3|4] [--bots 0..500] [--port PORT]';

function readArguments() {
  const number = (value) => ({ type: 'string', default: value });
  const options = { phaser: number('4'), bots: number('6'), port: number('5173'), help: { type: 'boolean' } };
  try {
    const { values } = parseArgs({ options });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    return Object.entries({ phaser: [3, 4], bots: [0, 500], port: [0, 65_535] }).map(
      ([name, [least, most]]) => {
        const value = Number(values[name]);
        if (Number.isInteger(value) && value >= least && value <= most) return value;
        throw new Error(`--${name} must be a whole number from ${least} to ${most}`);
      },
    );
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const [phaser, bots, port] = readArguments();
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
