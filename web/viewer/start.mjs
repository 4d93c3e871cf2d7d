// Builds what is missing, and serves the globe viewer on loopback until Ctrl-C.

import { parseArgs } from 'node:util';

import { startViewer } from './server.mjs';

function readPort() {
  try {
    const { port } = parseArgs({ options: { port: { type: 'string', default: '5174' } } }).values;
    if (/^\d+$/.test(port) && port <= 65_535) return Number(port);
    throw new Error('--port must be a whole number from 0 to 65535');
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run viewer -- [--port PORT]`);
    process.exit(2);
  }
}

const port = readPort();
if (!process.env.MOTIONSYNC_BIN) await import('../scripts/build.mjs');
const { url } = await startViewer(port);
console.log(`\nOpen ${url} and drop a recording on it, or give it a ws:// address. Ctrl-C stops the server.`);
