// `set`, `snapshot`, data, projectiles and `constrain`. sync-core's own tests judge the motion.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Emitter, RemotePlayers } from 'motionsync';

import { near, play, random, refuses } from './rig.mjs';

const look = (players) => players.all.map(({ id, x, y }) => `${id} ${x} ${y}`).sort();

test("takes a server's own objects as they are", () => {
  const players = new RemotePlayers();
  const message = {
    playerId: 'ada',
    x: 1,
    y: 2,
    rotation: 0.5,
    angle: 28.6,
    team: 'red',
    state: 'adam_idle',
  };
  assert.equal(players.set(message.playerId, message, {}, 0), 'accepted');
  const [{ x, y, angle, animation, state }] = players.advance(0);
  assert.deepEqual([x, y, angle, animation, state], [1, 2, 0.5, 'adam_idle', undefined]);
});

test('a snapshot is a list, a map or an object, with ids in any script', () => {
  const states = { 7: { x: 1, y: 2 }, '玩家😀': { x: 3, y: 4, animation: '走😀' }, '': { x: 5, y: 6 } };
  const list = Object.entries(states).map(([id, state]) => ({ id: id === '7' ? 7 : id, ...state }));
  for (const entities of [states, new Map(Object.entries(states)), list, new Set(list)]) {
    const players = new RemotePlayers();
    players.snapshot(entities, {}, 0);
    play(players, 0, 300);
    assert.deepEqual(look(players), [' 5 6', '7 1 2', '玩家😀 3 4']);
    assert.equal(players.get('玩家😀').animation, '走😀');
    players.snapshot([], {}, 300);
    play(players, 320, 900);
    assert.deepEqual(look(players), []);
  }
});

test('data is copied, is shown in step, and is news only when it differs', () => {
  const [players, data] = [new RemotePlayers(), { name: 'Ada', bag: [] }];
  const changes = play(players, 0, 2000, (tick, now) => {
    if (tick === 10) data.bag.push('key');
    players.snapshot({ ada: { x: tick, y: 0, data } }, { t: tick * 100 }, now);
    const ada = players.get('ada');
    if (ada) assert.deepEqual(ada.data, { name: 'Ada', bag: ada.x < 10 ? [] : ['key'] });
  });
  assert.deepEqual(
    changes.map(({ type }) => type),
    ['joined', 'data', 'data'],
  );
});

test('a wrong argument is named, and changes nothing', () => {
  const [players, ok, loop] = [new RemotePlayers(), { x: 9, y: 9 }, {}];
  loop.self = loop;
  players.snapshot({ ada: { x: 1, y: 2 } }, {}, 0);
  play(players, 0, 300);
  const before = JSON.stringify([players.all, players.inspect('ada')]);
  const shot = { ...ok, vx: 1, vy: 1 };
  for (const [call, code, text] of [
    [() => players.set(undefined, ok), 'WRONG_TYPE', /`id`/],
    [() => players.set('ada', null), 'WRONG_TYPE', /`state`/],
    [() => players.set('ada', { x: '9', y: 9 }), 'WRONG_TYPE', /`x`/],
    [() => players.set('ada', { x: 9, y: Infinity }), 'OUT_OF_RANGE', /`y`/],
    [() => players.set('ada', { ...ok, rotation: 'left' }), 'WRONG_TYPE', /`rotation`/],
    [() => players.set('ada', { ...ok, animation: 3 }), 'WRONG_TYPE', /`animation`/],
    [() => players.set('ada', { ...ok, animation: 'a'.repeat(200) }), 'ID_TOO_LONG', /`animation`/],
    [() => players.set('ada', { ...ok, data: loop }), 'TOO_DEEP', /`data`/],
    [() => players.set('ada', ok, { t: '12:00' }), 'WRONG_TYPE', /`t`/],
    [() => players.set('ada', ok, { telport: true }), 'BAD_CONFIG', /`telport`.*`teleport`/],
    [() => players.set('ada', ok, 1234), 'BAD_CONFIG', /`options`/],
    [() => players.set('ada', ok, {}, NaN), 'BAD_TIME', /time/],
    [() => players.snapshot('text'), 'WRONG_TYPE', /`entities`/],
    [() => players.snapshot(Promise.resolve([])), 'WRONG_TYPE', /`entities`/],
    [() => players.snapshot(new ArrayBuffer(8)), 'WRONG_TYPE', /`entities`/],
    [() => players.snapshot([{ id: 'bo', ...ok }, ok]), 'WRONG_TYPE', /at index 1 .*`id`/],
    [() => players.snapshot({ bo: ok, cy: { x: 9 } }), 'WRONG_TYPE', /"cy".*`y`/],
    [() => players.snapshot({ bo: ok, cy: { x: 1e30, y: 0 } }), 'OUT_OF_RANGE', /"cy".*`x`/],
    [() => players.snapshot([], { removeMissing: 'no' }), 'BAD_CONFIG', /`removeMissing`/],
    [() => players.setData('ada', loop), 'TOO_DEEP', /`data`/],
    [() => players.launch('b', ok), 'WRONG_TYPE', /`vx`/],
    [() => players.launch('b', { ...shot, durationMs: -1 }), 'BAD_DURATION', /`durationMs`/],
    [() => players.launch('b', { ...shot, by: {} }), 'WRONG_TYPE', /`by`/],
    [() => players.launch('ada', shot), 'BAD_ARGUMENT', /`id`/],
    [() => players.hit('b'), 'WRONG_TYPE', /`x`/],
    [() => players.constrain(), 'WRONG_TYPE', /`allowed`/],
    [() => players.ingest({ playerId: 'ada', ...ok }), 'MISSING_FIELD', /call `set` or `snapshot`/],
  ]) {
    refuses(call, code, text);
  }
  assert.deepEqual(play(players, 320, 1000), []);
  assert.equal(JSON.stringify([players.all, players.inspect('ada')]), before);
});

test('no value in any field gets past the checks', () => {
  const [players, next] = [new RemotePlayers(), random(5)];
  const odd = [
    undefined,
    null,
    NaN,
    Infinity,
    1e300,
    0.5,
    2n ** 70n,
    '',
    '\ud83d',
    '\ude00',
    true,
    [],
    ['a'],
    {},
  ];
  const values = [...odd, { length: -1 }, { length: 1.5 }, { length: NaN }, Symbol(), () => {}];
  const pick = (list) => list[Math.floor(next() * list.length)];
  const spoil = (good) => ({ ...good, [pick(Object.keys(good))]: pick(values) });
  const state = {
    id: 'a',
    x: 1,
    y: 2,
    angle: 1,
    rotation: null,
    values: [1],
    state: 1,
    animation: 'b',
    data: 1,
  };
  const shot = { x: 1, y: 2, vx: 3, vy: 4, ax: 0, ay: 0, by: 'a', t: 1, durationMs: 50, data: 1 };
  const calls = [
    (now) => players.set('a', spoil({ ...state, teleport: false }), spoil({ t: now }), now),
    (now) =>
      players.snapshot([spoil(state), spoil({ ...state, id: 'c' })], spoil({ t: now, group: '' }), now),
    (now) => players.launch('shot', spoil(shot), now),
    (now) => players.hit('shot', spoil({ x: 1, y: 2 }), now),
  ];
  for (let now = 0; now < 100_000; now += 10) {
    try {
      pick(calls)(now);
    } catch (error) {
      assert.equal(error.name, 'MotionSyncError', error.stack);
    }
    for (const { x, y } of players.advance(now)) assert.ok(Number.isFinite(x + y));
  }
});

test('a projectile flies from the muzzle to its hit', () => {
  const [players, ys] = [new RemotePlayers(), []];
  for (let now = 0; now <= 2000; now += 20) {
    if (now % 100 === 0) players.set('ada', { x: now / 5, y: 0 }, {}, now);
    if (now === 1000) players.launch('b', { x: 200, y: 0, vx: 0, vy: 500, by: 'ada', data: 'rifle' }, now);
    if (now === 1200) players.hit('b', { x: 200, y: 100 }, now);
    players.advance(now);
    const bullet = players.get('b');
    if (!bullet) continue;
    if (ys.length === 0) near(bullet.x, players.get('ada').x, 0.01);
    assert.deepEqual([bullet.motionState, bullet.data], ['flying', 'rifle']);
    ys.push(Math.round(bullet.y));
  }
  assert.deepEqual(ys, [0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100]);
});

test('a cue tells how late it is', () => {
  const players = new RemotePlayers();
  for (let now = 0; now <= 4000; now += 100) {
    players.set('ada', { x: now / 5, y: 0 }, {}, now);
    if (now === 2000) players.cue('ada', 'shot', null, now);
    if (now <= 1000 || now === 4000) players.advance(now);
  }
  near(players.changes[0].lateMs, 1850, 100);
});

test('`constrain` holds an extrapolated player, and only asks about those', () => {
  const [players, asked] = [new RemotePlayers({ silence: 'stall' }), new Set()];
  players.set('standing', { x: 500, y: 0 }, {}, 0);
  for (let now = 0; now <= 2000; now += 20) {
    if (now % 100 === 0 && now <= 1000) players.set('ada', { x: now / 5, y: 0 }, {}, now);
    players.advance(now);
    players.constrain(({ id, x, y }) => (asked.add(id), x > 205 ? { x: 205, y } : undefined));
    assert.ok(players.get('ada').x <= 205);
  }
  assert.deepEqual([[...asked], players.get('standing').x], [['ada'], 500]);
  assert.ok(players.get('ada').x >= 200);
});

test("an emitter sends an animation's key, and `flush` gives the end of the path", () => {
  const [emitter, players] = [new Emitter({ pacing: 'steady' }), new RemotePlayers()];
  players.addAnimations(['idle', 'roll']);
  for (let now = 0; now <= 260; now += 20) {
    emitter.record({ x: now, y: 0, animation: now < 250 ? 'idle' : 'roll' }, now);
    const due = now < 260 ? emitter.poll(now) : emitter.flush(now);
    for (const movement of due) players.ingest({ momoId: 'ada', ...movement }, now);
    players.advance(now);
  }
  assert.equal(players.get('ada').animation, 'idle');
  play(players, 280, 9000);
  near(players.get('ada').x, 260, 0.5);
  assert.equal(players.get('ada').animation, 'roll');
});
