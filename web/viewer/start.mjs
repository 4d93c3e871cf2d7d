// Builds what is missing, and serves the globe viewer on loopback until Ctrl-C.

import { readNumbers } from '../example/arguments.mjs';
import { startViewer } from './server.mjs';

const [port] = readNumbers('Usage: npm run viewer -- [--port PORT]', { port: [5174, 0, 65_535] });
if (!process.env.MOTIONSYNC_BIN) await import('../scripts/build.mjs');
const { url } = await startViewer(port);
console.log(`\nOpen ${url} and drop a recording on it, or give it a ws:// address. Ctrl-C stops the server.`);
