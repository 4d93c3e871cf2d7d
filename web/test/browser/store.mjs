// A Redis or Valkey server on loopback, for the relays of a cluster.

import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';

import { launch } from '../../example/servers.mjs';

/** Gives its URL. It stops when the test ends. */
export async function startStore(context) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const program = spawnSync('valkey-server', ['--version']).error ? 'redis-server' : 'valkey-server';
  const store = launch(program, ['--bind', '127.0.0.1', '--port', String(port), '--save', '']);
  context.after(() => store.stop());
  await new Promise((resolve, reject) => {
    store.lines.on('line', (line) => line.includes('Ready to accept') && resolve());
    store.ended.then(() => reject(new Error(`${program} did not start`)), reject);
  });
  return `redis://127.0.0.1:${port}`;
}
