import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { RemotePlayers } from 'motionsync';
import { RelayClient } from 'motionsync/relay';

import { east, play, refuses } from './rig.mjs';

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
  refuses(() => client.setProperties({ bag: ['sword'] }), 'WRONG_TYPE', /`bag`.*JSON.stringify/);
  refuses(() => client.setRoomProperties('ice'), 'WRONG_TYPE', /`changes`/);
  refuses(() => client.setProperties({ hp: NaN }), 'BAD_ARGUMENT', /"hp"/);
  refuses(() => client.setProperties({ bio: 'x'.repeat(1006) }), 'TOO_MANY_BYTES', /1025 bytes/);
  refuses(() => client.sendInput('left'), 'WRONG_TYPE', /`data`/);
  for (let count = 0; count < 64; count++) client.sendMessage('hi');
  refuses(() => client.sendMessage('hi'), 'TOO_MANY_WAITING');
  assert.equal(client.state, 'connecting');
});

/** A client that has been welcomed, and a function that hands it one frame from its relay. */
async function welcomed(context) {
  const [real, sent] = [globalThis.WebSocket, []];
  const sockets = [];
  globalThis.WebSocket = class {
    constructor() {
      sockets.push(this);
    }
    send(bytes) {
      sent.push(Buffer.from(bytes));
    }
    close() {}
  };
  const client = new RelayClient('localhost:1');
  context.after(() => (client.close(), (globalThis.WebSocket = real)));
  await new Promise(setImmediate);
  sockets[0].onopen();
  await new Promise(setImmediate);
  const receive = (frame) => sockets[0].onmessage({ data: Uint8Array.of(frame.length, ...frame).buffer });
  const step = new Uint8Array(Float64Array.of(1 / 64).buffer);
  receive([2, 1, 0, ...step, ...text('bo'), ...text('lobby'), ...new Uint8Array(8), 16, 100]);
  await client.ready();
  return { client, receive, sent };
}

const text = (string) => [string.length, ...Buffer.from(string)];
const joinFrame = (index, id, flags) => [3, index, 0, ...text(id), flags];

test("the game's settings reach the server's entities", async (context) => {
  const [{ client, receive }, players] = [await welcomed(context), new RemotePlayers()];
  client.attach(players);
  players.setConfigFor('boss', { delay: 700, sharedTimeline: 'own' });
  ['wolf', 'boss'].forEach((id, index) => receive(joinFrame(index, id, 1)));
  await new Promise(setImmediate);
  assert.ok(players.inspect('wolf') && players.inspect('boss'));
  players.setConfig({ delay: 400 });
  play(players, 1e6, 1e6 + 5000, (tick, now) =>
    ['wolf', 'boss'].forEach((id) => players.ingest(east(id, tick), now)),
  );
  assert.deepEqual(
    ['wolf', 'boss'].map((id) => players.statsFor(id).delayMs),
    [400, 700],
  );
});

test('a forecast and a history cross the wire in both directions', async (context) => {
  const { client, receive, sent } = await welcomed(context);
  const golden = readFileSync(
    new URL('../../../tests/relay/golden/wire-forecast.txt', import.meta.url),
    'utf8',
  );
  const last = (pattern) => [...golden.matchAll(pattern)].at(-1)[1];
  const moved = new Promise((resolve) => client.on('moved', resolve));
  receive(joinFrame(0, 'ada', 0));
  receive(Buffer.from(last(/bo down datagram (\w+)/g), 'hex'));
  const { moveList, moveInfo } = (await moved).message;
  const { forecast, history } = moveInfo;
  assert.deepEqual({ forecast, history }, JSON.parse(last(/movement has (.*)/g)));

  client.send({ moveList, moveInfo, t: 300 });
  await new Promise(setImmediate);
  const entries = last(/ada up datagram 05..(\w+)/g);
  assert.ok(Buffer.concat(sent).toString('hex').includes(entries));
});
