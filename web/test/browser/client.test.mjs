// The relay client in Chromium, against real relays on loopback.

/* global Emitter, RelayClient, RemotePlayers, next, reasonOf */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { buildPrograms, startRelay } from '../../example/servers.mjs';
import { near } from '../node/rig.mjs';
import { launch, open, serve, WEB } from './rig.mjs';

const TRANSPORTS = ['webtransport', 'websocket'];
const LOOPBACK = ['--listen', '127.0.0.1:0'];
const programs = buildPrograms('motionsync', 'motionsync-native-player');
const [browser, server] = await Promise.all([launch(), serve(WEB)]);
after(() => (server.close(), browser.close()));

async function setUp(context, flags = [], env = process.env) {
  const relay = await startRelay(programs, [...LOOPBACK, ...flags], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const { page, errors } = await open(browser, `${server.url}/test/browser/client.html`);
  context.after(() => Promise.all([page.close(), relay.stop()]));
  return { page, errors, relay, to: { address: relay.address, fingerprint: relay.fingerprint } };
}

const options = { timeout: 30_000 };

test('messages, cues and entities cross from one transport to the other', options, async (context) => {
  const { page, to, errors } = await setUp(context);
  const seen = await page.evaluate(async ({ address, fingerprint }) => {
    const ada = new RelayClient(address, { fingerprint, room: 7, name: 'ada' });
    const bob = new RelayClient(address, { transport: 'websocket', room: '7', name: 'bob' });
    const players = new RemotePlayers();
    bob.attach(players);
    bob.on('joined', () => {
      throw new Error('the game has a bug');
    });
    await bob.ready();
    const [moved, message] = [next(bob, 'moved'), next(bob, 'message')];
    ada.sendAs('pet', { moveList: [{ x: 1.5, y: -300, state: -70000, values: [0.5] }] });
    ada.sendMessage('привет');
    await ada.ready();
    const found = { transports: [ada.transport, bob.transport], ids: [ada.id, bob.id] };
    Object.assign(found, { moved: (await moved).message, text: (await message).text });

    const emitter = new Emitter();
    emitter.record({ x: 9, y: 9 });
    emitter.poll().forEach((movement) => ada.send(movement));
    ada.sendMessage(Uint8Array.of(1, 2), { t: performance.now() });
    while (!found.cue) {
      await new Promise((resolve) => setTimeout(resolve, 10));
      players.advance();
      found.cue = players.changes.find(({ type }) => type === 'cue')?.cue;
    }
    found.cue = [...found.cue.data, bob.relayTime() - found.cue.t > -50];
    bob.sendMessage('psst', { onlyFor: ada.id });
    found.from = (await next(ada, 'message')).from;
    ada.remove('pet');
    found.left = (await next(bob, 'left')).id;
    ada.close();
    const { id, departure } = await next(bob, 'left');
    return { ...found, last: [id, departure, ada.state, (await reasonOf(ada)).code] };
  }, to);
  const [ada, bob] = seen.ids;
  assert.deepEqual(seen, {
    transports: TRANSPORTS,
    ids: [ada, bob],
    moved: { momoId: `${ada}/pet`, game: '7', moveList: [{ x: 1.5, y: -300, values: [0.5], state: -70000 }] },
    text: 'привет',
    cue: [1, 2, true],
    from: bob,
    left: `${ada}/pet`,
    last: [ada, 'gone', 'closed', 'CLOSED'],
  });
  assert.deepEqual(new Set(errors), new Set(['the game has a bug']));
});

test('players that are attached late pick up a path where it is by now', options, async (context) => {
  const { page, to } = await setUp(context);
  const { x, elapsed, remaining } = await page.evaluate(async ({ address, fingerprint }) => {
    const [ada, bob] = [0, 1].map(() => new RelayClient(address, { fingerprint }));
    await Promise.all([ada.ready(), bob.ready()]);
    const [emitter, players, start] = [new Emitter(), new RemotePlayers(), performance.now()];
    emitter.plan([0, 60_000].map((offsetMs) => ({ x: offsetMs / 10, y: 0, offsetMs })));
    emitter.poll().forEach((movement) => ada.send(movement));
    await new Promise((resolve) => setTimeout(resolve, 1500));
    const detach = bob.attach(players);
    const found = { x: players.advance()[0].x, elapsed: performance.now() - start };
    detach();
    return { ...found, remaining: players.advance(performance.now() + 1000).length };
  }, to);
  near(x, elapsed / 10, 40);
  assert.equal(remaining, 0);
});

test('it falls back when UDP goes unanswered, or the certificate is wrong', options, async (context) => {
  const { page, to } = await setUp(context);
  const silent = createSocket('udp4');
  await once(silent.bind(0, '127.0.0.1'), 'listening');
  context.after(() => silent.close());
  const found = await page.evaluate(
    async ({ address, fingerprint, port }) => {
      const wrong = { fingerprint: '0'.repeat(64) };
      const clients = [
        new RelayClient(`127.0.0.1:${port}`, { fingerprint, websocketUrl: `ws://${address}` }),
        new RelayClient(address, wrong),
      ];
      const pinned = reasonOf(
        new RelayClient(address, { ...wrong, transport: 'webtransport', connectForMs: 1500 }),
      );
      await Promise.all(clients.map((client) => client.ready()));
      return [...clients.map((client) => client.transport), (await pinned).code];
    },
    { ...to, port: silent.address().port },
  );
  assert.deepEqual(found.slice(0, 2), ['websocket', 'websocket']);
  assert.match(found[2], /TRANSPORT|TIMED_OUT/);
});

test('it comes back to a restarted relay as the same player, in its place', options, async (context) => {
  const { page, relay, to } = await setUp(context);
  let current = relay;
  await page.exposeFunction('fingerprint', () => current.fingerprint);
  const ids = await page.evaluate(
    async ([address, transports]) => {
      window.clients = transports.map(
        (transport) => new RelayClient(address, { transport, fingerprint: window.fingerprint }),
      );
      window.clients.forEach((client, x) => client.send({ moveList: [{ x, y: 5 }] }));
      await Promise.all(window.clients.map((client) => next(client, 'moved')));
      window.reasons = Promise.all(
        window.clients.map(async (client) => (await next(client, 'reconnecting')).reason.code),
      );
      window.back = Promise.all(window.clients.map(async (client) => (await next(client, 'moved')).message));
      return window.clients.map((client) => client.id);
    },
    [to.address, TRANSPORTS],
  );
  await relay.stop();
  assert.deepEqual(await page.evaluate(() => window.reasons), ['STOPPING', 'STOPPING']);
  current = await startRelay(programs, ['--listen', to.address]);
  context.after(() => current.stop());
  const back = await page.evaluate(() => window.back);
  assert.deepEqual(
    back.map(({ momoId, moveList }) => [momoId, moveList[0].x]),
    [
      [ids[1], 1],
      [ids[0], 0],
    ],
  );
});

test('a token names the player, and a wrong one is denied', options, async (context) => {
  const env = { ...process.env, MOTIONSYNC_TOKEN_SECRET: 'a secret for this test and for nothing else' };
  const { page, to } = await setUp(context, [], env);
  const flags = ['token', '--player', 'ada', '--room', 'vault'];
  const token = execFileSync(join(programs, 'motionsync'), flags, { env, encoding: 'utf8' });
  for (const transport of TRANSPORTS) {
    const found = await page.evaluate(
      async ({ address, token, ...config }) => {
        const denied = await reasonOf(new RelayClient(address, { ...config, token: `x${token}` }));
        const first = new RelayClient(address, { ...config, token });
        const [welcome, ended] = [await next(first, 'connected'), next(first, 'disconnected')];
        let asked = 0;
        const flaky = async () => (asked++ ? token : Promise.reject(new Error('the login server is down')));
        const second = new RelayClient(address, { ...config, token: flaky });
        const found = [denied.code, welcome, await second.ready(), (await ended).reason.code];
        second.close();
        return found;
      },
      { ...to, token, transport },
    );
    assert.deepEqual(found, ['DENIED', { id: 'ada', room: 'vault' }, 'ada', 'REPLACED']);
  }
});

test('a page whose origin is not listed is kept out, and told where to look', options, async (context) => {
  const { page, to } = await setUp(context, ['--origin', 'https://game.example']);
  const { code, message } = await page.evaluate(async ({ address, fingerprint }) => {
    const client = new RelayClient(address, { fingerprint });
    const { code, message } = (await next(client, 'reconnecting')).reason;
    client.close();
    return { code, message };
  }, to);
  assert.equal(code, 'TRANSPORT');
  assert.match(message, /https:.*ws:.*origin/);
});
