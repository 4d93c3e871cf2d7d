// The relay client in each browser, against real relays on loopback.

/* global Emitter, RelayClient, RemotePlayers, block, next, reasonOf, sleep */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';

import { buildPrograms, startRelay } from '../../example/servers.mjs';
import { near } from '../node/rig.mjs';
import { BROWSERS, launch, open, serve, until, WEB } from './rig.mjs';
import { startStore } from './store.mjs';

const TRANSPORTS = ['webtransport', 'websocket'];
const LOOPBACK = ['--listen', '127.0.0.1:0'];
const programs = buildPrograms('motionsync', 'motionsync-native-player');
const server = await serve(WEB);
after(server.close);
let browser;

async function setUp(context, flags = [], env = process.env) {
  const relay = await startRelay(programs, [...LOOPBACK, ...flags], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const { page, errors } = await open(browser, `${server.url}/test/browser/client.html`);
  context.after(() => Promise.all([page.close(), relay.stop()]));
  return { page, errors, relay, to: { address: relay.address, fingerprint: relay.fingerprint } };
}

const options = { timeout: 90_000 };

for (const name of BROWSERS) {
  describe(`the relay client in ${name}`, () => {
    before(async () => (browser = await launch(name)));
    after(() => browser.close());
    defineTests();
  });
}

function defineTests() {
  test('messages, cues and entities cross from one transport to the other', options, async (context) => {
    const { page, to, errors } = await setUp(context);
    const seen = await page.evaluate(async ({ address, fingerprint }) => {
      const ada = new RelayClient(address, { fingerprint, transport: 'webtransport', room: 7, name: 'ada' });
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
        await sleep(10);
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
      moved: {
        momoId: `${ada}/pet`,
        game: '7',
        moveList: [{ x: 1.5, y: -300, values: [0.5], state: -70000 }],
      },
      text: 'привет',
      cue: [1, 2, true],
      from: bob,
      left: `${ada}/pet`,
      last: [ada, 'gone', 'closed', 'CLOSED'],
    });
    assert.deepEqual(new Set(errors), new Set(['the game has a bug']));
  });

  test('names, properties and the host reach a late joiner', options, async (context) => {
    const { page, to } = await setUp(context);
    const seen = await page.evaluate(async ({ address, fingerprint }) => {
      const ada = new RelayClient(address, { fingerprint, transport: 'webtransport', name: 'ada' });
      ada.setProperties({ skin: 'elf', level: 3, ready: false, ['__proto__']: 'text' });
      ada.setRoomProperties({ map: 'ice', bots: 2 });
      while (!ada.roomProperties().map) await next(ada, 'propertiesChanged');
      const bob = new RelayClient(address, { transport: 'websocket', name: '<b>ob' });
      const joined = next(bob, 'joined');
      await bob.ready();
      const found = { names: bob.roster().map(({ name }) => name), joined: (await joined).name };
      Object.assign(found, { ada: Object.entries(bob.properties(ada.id)), adaHosts: bob.host === ada.id });
      ada.setRoomProperties({ bots: null });
      found.changes = (await next(bob, 'propertiesChanged')).changes;
      ada.close();
      found.bobHosts = (await next(bob, 'hostChanged')).id === bob.id;
      return { ...found, room: bob.roomProperties() };
    }, to);
    assert.deepEqual(seen, {
      names: ['ada', '<b>ob'],
      joined: 'ada',
      ada: Object.entries({ ['__proto__']: 'text', level: 3, ready: false, skin: 'elf' }),
      adaHosts: true,
      changes: { bots: null },
      bobHosts: true,
      room: { map: 'ice' },
    });
  });

  test("a player's name and properties are their `data`, whenever they are set", options, async (context) => {
    const { page, to } = await setUp(context);
    await page.evaluate(async ({ address }) => {
      const [ada, bob] = ['ada', 'bob'].map(
        (name) => new RelayClient(address, { transport: 'websocket', name }),
      );
      const [early, late] = [new RemotePlayers(), new RemotePlayers()];
      bob.attach(early);
      await Promise.all([ada.ready(), bob.ready()]);
      ada.setProperties({ skin: 'elf', level: 3 });
      await next(bob, 'propertiesChanged');
      ada.send({ moveList: [{ x: 1, y: 2 }] });
      await next(bob, 'moved');
      bob.attach(late);
      window.ada = ada;
      window.look = () => [early, late].map((players) => players.advance()[0]?.data);
    }, to);
    const sees = (data) => until(async () => isDeepStrictEqual(await page.evaluate('look()'), [data, data]));
    await sees({ name: 'ada', skin: 'elf', level: 3 });
    await page.evaluate("ada.setProperties({ name: 'Ada the Bold', level: null })");
    await sees({ name: 'Ada the Bold', skin: 'elf' });
  });

  test('it is redirected to its room in a cluster, and again when that moves', options, async (context) => {
    const flags = ['--directory', await startStore(context)];
    const { page, relay, to } = await setUp(context, flags);
    const other = await startRelay(programs, [...LOOPBACK, ...flags]);
    context.after(() => other.stop());
    const ids = await page.evaluate(
      async (first, { address, fingerprint }, transports) => {
        const opener = new RelayClient(first.address, { fingerprint: first.fingerprint });
        await opener.ready();
        window.clients = transports.map((transport) => new RelayClient(address, { fingerprint, transport }));
        window.clients.forEach((client) => client.setProperties({ skin: 'elf' }));
        const ids = await Promise.all(window.clients.map((client) => client.ready()));
        while (opener.roster().length < 3) await sleep(10);
        opener.close();
        window.back = Promise.all(window.clients.map((client) => next(client, 'connected')));
        return ids;
      },
      to,
      { address: other.address, fingerprint: other.fingerprint },
      TRANSPORTS,
    );
    await relay.stop();
    const back = await page.evaluate(async () => {
      const [back, [first, second]] = [await window.back, window.clients];
      while (first.properties(second.id).skin !== 'elf') await sleep(10);
      return { ids: back.map(({ id }) => id), transports: [first.transport, second.transport] };
    });
    assert.deepEqual(back, { ids, transports: TRANSPORTS });
  });

  test('players that are attached late pick up a path where it is by now', options, async (context) => {
    const { page, to } = await setUp(context);
    const { x, elapsed, remaining } = await page.evaluate(async ({ address, fingerprint }) => {
      const [ada, bob] = [0, 1].map(() => new RelayClient(address, { fingerprint }));
      await Promise.all([ada.ready(), bob.ready()]);
      const [emitter, players, start] = [new Emitter(), new RemotePlayers(), performance.now()];
      emitter.plan([0, 60_000].map((offsetMs) => ({ x: offsetMs / 10, y: 0, offsetMs })));
      emitter.poll().forEach((movement) => ada.send(movement));
      await sleep(1500);
      const detach = bob.attach(players);
      const found = { x: players.advance()[0].x, elapsed: performance.now() - start };
      detach();
      // A player who has left is gone in the frame after their last moment was drawn.
      players.advance(performance.now() + 500);
      return { ...found, remaining: players.advance(performance.now() + 1000).length };
    }, to);
    near(x, elapsed / 10, 40);
    assert.equal(remaining, 0);
  });

  test('players that are attached late get the whole present state', options, async (context) => {
    const { page, to } = await setUp(context);
    const seen = await page.evaluate(async ({ address, fingerprint }) => {
      const [ada, bob] = [0, 1].map(() => new RelayClient(address, { fingerprint }));
      await Promise.all([ada.ready(), bob.ready()]);
      const path = [0, 800].map((offsetMs) => ({ x: offsetMs, y: 0, offsetMs }));
      for (const movement of [
        { moveList: [{ x: 0, y: 0, angle: 0.5, state: 3, values: [7] }] },
        { moveList: path, moveInfo: { version: 2, seq: 1, durationMs: 800, planned: true }, t: 0 },
      ]) {
        ada.send(movement);
        await next(bob, 'moved');
      }
      await sleep(1000);
      // These players have been in use, as those of a running game have.
      const players = new RemotePlayers();
      players.ingest({ momoId: 'npc', moveList: [{ x: 1, y: 1 }] });
      bob.attach(players);
      players.advance();
      const { x, angle, state, values } = players.get(ada.id);
      return { x, angle, state, values: [...values] };
    }, to);
    assert.deepEqual(seen, { x: 800, angle: 0.5, state: 3, values: [7] });
  });

  test(
    'a client that is replaced learns why, even if it was busy, and stays away',
    options,
    async (context) => {
      const { page, to } = await setUp(context);
      // The relay closes the whole connection a second after it has sent the reason on the stream.
      for (const [transport, busyMs] of TRANSPORTS.flatMap((name) => [0, 2500].map((ms) => [name, ms]))) {
        const secret = Array(16).fill(1);
        const config = { ...to, transport, secret, busyMs };
        await page.evaluate(async ({ address, secret, busyMs, ...config }) => {
          const client = new RelayClient(address, { ...config, secret: Uint8Array.from(secret) });
          await client.ready();
          const timer = setInterval(() => client.send({ moveList: [{ x: 1, y: 2 }] }), 10);
          window.ended = Promise.race([next(client, 'reconnecting'), next(client, 'disconnected')]);
          window.ended.then(() => (clearInterval(timer), client.close()));
          // A worker connects while this thread is blocked.
          const source = `import { RelayClient } from '${new URL('../../dist/relay.js', location)}';
        const config = { ...${JSON.stringify(config)}, transport: 'websocket', secret: new Uint8Array([${secret}]) };
        onmessage = () => new RelayClient('${address}', config);
        postMessage('loaded');`;
          const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
          window.rival = new Worker(url, { type: 'module' });
          await new Promise((resolve) => (window.rival.onmessage = resolve));
          window.rival.postMessage('connect');
          block(busyMs);
        }, config);
        const code = await page.evaluate(() =>
          window.ended.then(({ reason }) => (window.rival.terminate(), reason.code)),
        );
        assert.equal(code, 'REPLACED', `${transport}, busy for ${busyMs} ms`);
      }
    },
  );

  test('a long task is no timeout, while connected or while connecting', options, async (context) => {
    const { page, to } = await setUp(context);
    const losses = await page.evaluate(
      async ({ address, fingerprint }, transports) => {
        const losses = [];
        const connect = (transport) => {
          const client = new RelayClient(address, { fingerprint, transport, connectForMs: 6000 });
          for (const name of ['reconnecting', 'disconnected'])
            client.on(name, ({ reason }) => losses.push(`${transport}: ${reason.code}`));
          return client;
        };
        const connected = transports.map(connect);
        await Promise.all(connected.map((client) => client.ready()));
        // After 2 s a ping is due, and `send` makes it go just before the rest of the task.
        const clients = [...connected, ...transports.map(connect)];
        for (const millis of [2100, 6000]) {
          block(millis);
          connected.forEach((client) => client.send({ moveList: [{ x: 1, y: 2 }] }));
        }
        await Promise.allSettled(clients.map((client) => client.ready()));
        await sleep(500);
        return losses;
      },
      to,
      TRANSPORTS,
    );
    assert.deepEqual(losses, []);
  });

  test('no datagram is larger than the transport allows, in either direction', options, async (context) => {
    const { page, to } = await setUp(context);
    const { sent, received, heard } = await page.evaluate(async ({ address, fingerprint }) => {
      const [sent, received, heard] = [[], [], new Set()];
      const measured = (sizes) =>
        new TransformStream({
          transform: (bytes, stream) => (sizes.push(bytes.length), stream.enqueue(bytes)),
        });
      window.WebTransport = class extends WebTransport {
        get datagrams() {
          const [real, outgoing] = [super.datagrams, measured(sent)];
          outgoing.readable.pipeTo(real.createWritable?.() ?? real.writable).catch(() => {});
          const readable = real.readable.pipeThrough(measured(received));
          return { maxDatagramSize: 200, readable, writable: outgoing.writable };
        }
      };
      const clients = ['webtransport', 'websocket'].map(
        (transport) => new RelayClient(address, { fingerprint, transport }),
      );
      await Promise.all(clients.map((client) => client.ready()));
      for (const [seq, count] of [2, 2, 60, 2].entries()) {
        const moveList = Array.from({ length: count }, (_, at) => ({ x: 900 * at, y: seq, offsetMs: at }));
        const moves = clients.map((client) => next(client, 'moved'));
        for (const client of clients)
          client.send({ moveList, moveInfo: { version: 2, seq, durationMs: 100, planned: false } });
        for (const { message } of await Promise.all(moves)) heard.add(message.moveList.length);
      }
      return { sent, received, heard: [...heard] };
    }, to);
    assert.deepEqual(heard, [2, 60]);
    for (const sizes of [sent, received])
      assert.ok(sizes.length > 0 && Math.max(...sizes) <= 200, `${sizes}`);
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
        window.back = Promise.all(
          window.clients.map(async (client) => (await next(client, 'moved')).message),
        );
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
}
