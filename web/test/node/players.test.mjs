import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { encode, ExtData } from '@msgpack/msgpack';
import { RemotePlayers, toMsgpack } from 'motionsync';

import { at, east, near, play, random, refuses } from './rig.mjs';

test('every form of a message draws the same', () => {
  const forms = [
    (message) => message,
    (message) => JSON.stringify(message),
    (message) => `\ufeff ${JSON.stringify(message)}\r\n`,
    (message) => Buffer.from(JSON.stringify(message)),
    (message) => encode(message),
    (message) => encode(message, { forceIntegerToFloat: false, sortKeys: true }).slice().buffer,
    (message) => new DataView(Uint8Array.of(1, 2, ...toMsgpack(message)).buffer, 2),
    (message) => ({ ...message, game: undefined, other: [null, { deep: new Date(0) }, 'x'.repeat(3000)] }),
    (message) => ({ ...message, send() {}, tag: Symbol() }),
    (message) => ({
      ...message,
      moveList: message.moveList.map((point) => ({ ...point, values: Float32Array.from(point.values) })),
    }),
  ];
  const drawn = forms.map((form) => {
    const players = new RemotePlayers();
    const extra = { angle: 0.1, values: [1.5, -70000], state: -3 };
    play(players, 0, 2000, (tick, now) => players.ingest(form(east('Ада😀', tick, extra)), now));
    return players.get('Ада😀').toJSON();
  });
  for (const other of drawn) assert.deepEqual(other, drawn[0]);
  const { x, vx, lastKnownX, dataTime, ...rest } = drawn[0];
  near(x, 378, 5);
  near(vx, 200, 10);
  near(lastKnownX, x, 1);
  near(dataTime, 5 * x, 5);
  assert.deepEqual(rest, {
    ...{ id: 'Ада😀', y: 7, lastKnownY: 7, vy: 0, moving: true, facing: 'right', blendWeight: 1 },
    ...{ angle: 0.1, values: [1.5, -70000], state: -3, snapped: undefined, motionState: 'onPath' },
    ...{ animation: undefined, data: undefined },
  });
});

test('an integer id is its decimal text', () => {
  const players = new RemotePlayers();
  for (const id of [7, 2 ** 40, -5, 2n ** 63n + 1n, 2n ** 64n]) players.ingest(at(id, 1), 0);
  const ids = players.advance(0).map((player) => player.id);
  assert.deepEqual(ids, ['7', '1099511627776', '-5', '9223372036854775809', '18446744073709551616']);
  assert.equal(players.get(7), players.get('7'));
});

test('outcomes say why a message was not used', () => {
  const players = new RemotePlayers({ localId: 1, game: 'arena' });
  players.leave('gone', 0);
  const messages = [east('a', 1), east('a', 1), { momoId: 'a', moveList: [] }, at(1, 0)];
  messages.push({ ...at('b', 0), game: 'other' }, at('gone', 0));
  assert.deepEqual(
    messages.map((message) => players.ingest(message, 0)),
    ['accepted', 'stale', 'empty', 'localPlayer', 'otherGame', 'absent'],
  );
});

test('a join, a cue and a leave each come out once, in step with the picture', () => {
  const players = new RemotePlayers();
  const shot = { weapon: 'bow' };
  const changes = play(players, 0, 1000, (tick, now) => players.ingest(east('a', tick), now));
  const player = players.get('a');
  players.cue('a', shot, 1000, 1000);
  assert.deepEqual(play(players, 1020, 1060), []);
  players.leave('a', 1060);
  changes.push(...play(players, 1080, 2000));
  const { lateMs } = changes[1];
  near(lateMs, 10, 10);
  assert.deepEqual(changes, [
    { type: 'joined', id: 'a' },
    { type: 'cue', id: 'a', cue: shot, lateMs },
    { type: 'left', id: 'a' },
  ]);
  assert.equal(changes[1].cue, shot);
  players.ingest(at('b', -50), 2000);
  players.advance(2020);
  near(player.x, 200, 15);
});

test('each object stays its own player through any joins and leaves', () => {
  const [players, next, objects] = [new RemotePlayers(), random(1), new Map()];
  let most = 0;
  for (let now = 0; now < 60_000; now += 50) {
    for (let calls = Math.floor(next() * 6); calls > 0; calls--) {
      const [id, choice] = [Math.floor(next() * 40), next()];
      if (choice < 0.3) players.leave(id, now);
      else if (choice < 0.6) players.join(id, now);
      else players.ingest(at(id, id, 0, id % 3 ? {} : { state: id }), now);
    }
    const drawn = players.advance(now);
    for (const { type, id } of players.changes) {
      assert.equal(objects.has(id), type === 'left');
      if (type === 'left') objects.delete(id);
      else objects.set(id, players.get(id));
    }
    assert.equal(drawn.length, objects.size);
    for (const player of drawn) {
      assert.equal(player, objects.get(player.id));
      assert.deepEqual([player.x, player.state], [+player.id, player.id % 3 ? undefined : +player.id]);
    }
    most = Math.max(most, drawn.length);
  }
  assert.ok(most > 15);
});

test('players can be read while the memory grows', () => {
  const players = new RemotePlayers();
  players.ingest(at('a', 5), 0);
  const [first] = players.advance(0);
  for (let id = 0; id < 5000; id++) players.ingest(at(id, id), 0);
  assert.equal(first.x, 5);
  assert.equal(players.advance(20).at(-1).x, 4999);
});

test('a frame makes no garbage', () => {
  const script = fileURLToPath(new URL('garbage.mjs', import.meta.url));
  // With so much room, no collection hides what was allocated.
  const bytesPerFrame = Number(execFileSync(process.execPath, ['--min-semi-space-size=64', script]));
  assert.ok(bytesPerFrame >= 0 && bytesPerFrame < 1, `${bytesPerFrame} bytes a frame`);
});

test('bad input is an error with a code, and all goes on', () => {
  const players = new RemotePlayers({ limits: { maxPlayers: 1 } });
  const loop = at('a', 0);
  loop.self = loop;
  const long = { ...east('a', 1), moveInfo: { version: 2, seq: 1, durationMs: 1e9 } };
  const bad = [
    ['{not json', 'SYNTAX', /JSON/],
    [encode(at('a', 0)).subarray(0, 9), 'SYNTAX', /MessagePack/],
    [new Uint8Array(0), 'SYNTAX'],
    [encode(at('a', 0, 0, { angle: new ExtData(0x72, Uint8Array.of(0x40)) })), 'SYNTAX', /extension.*114/],
    [Uint8Array.of(0xd4, 0x72, 0x40, 0x91, 0xa1, 0x78, 1), 'SYNTAX', /extension/],
    [undefined, 'WRONG_TYPE'],
    [new Blob([]), 'WRONG_TYPE', /binaryType/],
    [{ moveList: [] }, 'MISSING_FIELD', /momoId/],
    [at('a', '1'), 'WRONG_TYPE', /`x`/],
    [at('a', NaN), 'OUT_OF_RANGE', /`x` is NaN/],
    [at('a', 0, 2.5e9), 'OUT_OF_RANGE', /`y` is 2500000000/],
    [long, 'BAD_DURATION', /1000000000.*600000/],
    [at('a'.repeat(129), 0), 'ID_TOO_LONG', /128/],
    [at('a', 0, 0, { values: Array(9).fill(0) }), 'TOO_MANY_VALUES'],
    [{ momoId: 'a', moveList: Array(1025).fill({ x: 0, y: 0 }) }, 'TOO_MANY_POINTS', /1024/],
    [{ ...at('a', 0), other: 'x'.repeat(70_000) }, 'TOO_MANY_BYTES', /65536/],
    [' '.repeat(70_000), 'TOO_MANY_BYTES'],
    [`{"other":${'['.repeat(20_000)}${']'.repeat(20_000)}}`, 'TOO_DEEP'],
    [loop, 'TOO_DEEP'],
    [at('b', 0), 'TOO_MANY_PLAYERS'],
  ];
  play(players, 0, 2000, (tick, now) => {
    players.ingest(east('a', tick), now);
    for (const [message, code, text] of bad) refuses(() => players.ingest(message, now), code, text);
    refuses(() => players.ingest(east('a', 99), NaN), 'BAD_TIME');
    refuses(() => players.advance(new Date()), 'BAD_TIME');
    refuses(() => players.leave({}), 'WRONG_TYPE');
  });
  near(players.get('a').x, 378, 5);
  players.dispose();
  players.dispose();
  refuses(() => players.advance(), 'DISPOSED');
});

test('an uncaught error prints a few lines, and not the whole package', () => {
  const calls = [
    "new RemotePlayers().ingest('{')",
    'new RemotePlayers().ingest({})',
    'new Emitter({ sendHz: 0 })',
    "new (await import('motionsync/phaser')).MotionSyncPlugin()",
    "new (await import('motionsync/relay')).RelayClient('127.0.0.1:1', { secret: new Uint8Array(1) })",
  ];
  for (const call of calls) {
    const script = `import { Emitter, RemotePlayers } from 'motionsync'; ${call}`;
    const cwd = new URL('.', import.meta.url);
    const { stderr } = spawnSync(process.execPath, ['--input-type=module', '--eval', script], { cwd });
    assert.ok(stderr.length < 3000, `${stderr.length} bytes for ${call}`);
    assert.match(String(stderr), /MotionSyncError/);
  }
});

test('damaged bytes never stop the module', () => {
  const [players, next] = [new RemotePlayers(), random(2)];
  const outcomes = new Set();
  for (let round = 1; round < 20_000; round++) {
    const bytes = toMsgpack(east('a', round, { angle: 0.3, values: [1, 2.2], state: 4 }));
    for (let damage = 0; damage < 2; damage++) bytes[Math.floor(next() * bytes.length)] = next() * 256;
    try {
      outcomes.add(players.ingest(bytes, round * 100));
    } catch (error) {
      assert.equal(error.name, 'MotionSyncError', String(error));
      outcomes.add(error.code);
    }
    if (round % 10 === 0) assert.ok(players.advance(round * 100).every(({ x }) => Number.isFinite(x)));
  }
  assert.ok(outcomes.has('accepted') && outcomes.has('SYNTAX'));
});

test('statistics and the overlay show what came', () => {
  const players = new RemotePlayers({ delay: 150 });
  play(players, 0, 2000, (tick, now) => players.ingest(east('a', tick === 5 ? 4 : tick), now));
  const { extrapolatingMs, ...stats } = players.stats();
  assert.ok(extrapolatingMs > 0);
  const counts = { messages: 19, lostMessages: 1, staleMessages: 1, loss: 0.05, snaps: 0 };
  assert.deepEqual(stats, { delayMs: 150, jitterMs: 0, ...counts });
  assert.deepEqual(players.statsFor('a'), players.stats());
  const { shown, scheduled } = players.inspect('a');
  assert.ok(shown.at(-1).x <= players.get('a').x && players.get('a').x < scheduled[0].x);
  assert.deepEqual(scheduled.at(-1), { x: 400, y: 7 });
  assert.deepEqual([players.statsFor('b'), players.inspect('b')], [undefined, undefined]);
});
