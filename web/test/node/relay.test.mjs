import assert from 'node:assert/strict';
import { test } from 'node:test';

import { RelayClient } from 'motionsync/relay';

import { refuses } from './rig.mjs';

/** Notes where it is pointed, and never opens. */
function stubSockets(context) {
  const [urls, real] = [[], globalThis.WebSocket];
  globalThis.WebSocket = class {
    constructor(url) {
      urls.push(url);
    }
    close() {}
  };
  context.after(() => (globalThis.WebSocket = real));
  return urls;
}

test('plain WebSocket is chosen for loopback alone', async (context) => {
  const urls = stubSockets(context);
  const addresses = [
    'localhost:4433',
    '[::1]:9',
    'relay.example',
    'https://127.0.0.1.example:1/a',
    'ws://lan.example',
  ];
  const clients = addresses.map((address) => new RelayClient(address));
  await new Promise(setImmediate);
  clients.forEach((client) => client.close());
  assert.deepEqual(urls, [
    'ws://localhost:4433/',
    'ws://[::1]:9/',
    'wss://relay.example/',
    'wss://127.0.0.1.example:1/a',
    'ws://lan.example/',
  ]);
});

test('it gives up when its time is up', async (context) => {
  stubSockets(context);
  await assert.rejects(new RelayClient('localhost:1', { connectForMs: 30 }).ready(), { code: 'TIMED_OUT' });
});

test('wrong settings and wrong calls are named', (context) => {
  stubSockets(context);
  const make =
    (config, address = 'localhost:1') =>
    () =>
      new RelayClient(address, config);
  refuses(make({}, 'ftp://localhost'), 'BAD_CONFIG', /`address`/);
  refuses(make({}, { room: 'a' }), 'BAD_CONFIG', /`address`/);
  refuses(make({ fingerprint: 'abc' }), 'BAD_CONFIG', /64 hex/);
  refuses(make({ name: 'a/b' }), 'BAD_CONFIG', /name/);
  refuses(make({ rooms: 'a' }), 'BAD_CONFIG', /`room`/);
  refuses(make({ connectForMs: -1 }), 'BAD_CONFIG', /`connectForMs`/);
  refuses(make({ secret: new Uint8Array(3) }), 'BAD_CONFIG', /16 bytes/);
  refuses(make({ transport: 'webtransport' }), 'UNSUPPORTED');

  const client = make({})();
  context.after(() => client.close());
  refuses(() => client.send({ moveList: [{ x: 1e10, y: 0 }] }), 'OUT_OF_RANGE');
  refuses(() => client.sendMessage({ chat: 'hi' }), 'WRONG_TYPE', /JSON.stringify/);
  refuses(() => client.on('connect', () => {}), 'BAD_ARGUMENT', /connected/);
  for (let count = 0; count < 64; count++) client.sendMessage('hi');
  refuses(() => client.sendMessage('hi'), 'TOO_MANY_WAITING');
  assert.equal(client.state, 'connecting');
});
