// Growing WebAssembly memory detaches every view of it, and any call may make it grow.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Emitter, RemotePlayers, toMsgpack } from 'motionsync';

import { at, east, random } from './rig.mjs';

/** The package keeps its memory private, so the test catches it as the module starts. */
let memory;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    ({ memory } = this.exports);
  }
};

test('a lobby where nobody is drawn yet survives the growth of memory', () => {
  const players = new RemotePlayers();
  const before = memory.buffer;
  for (let id = 0; id < 2000; id++) {
    players.join(id, id);
    assert.deepEqual(players.advance(id), []);
  }
  assert.notEqual(memory.buffer, before);
});

/** Makes random calls, and gives all that they returned. `betweenCalls` runs before each. */
function playRandomly(seed, betweenCalls) {
  const next = random(seed);
  const pick = (list) => list[Math.floor(next() * list.length)];
  const rooms = [new RemotePlayers(), new RemotePlayers({ spawn: 'onJoin' })];
  const emitter = new Emitter();
  const [log, held] = [[], []];
  let now = 0;
  const pose = () => ({
    x: next() * 50,
    y: 0,
    ...pick([{}, { angle: next() }, { state: 2, values: [next()] }]),
  });
  const form = (message) => pick([(same) => same, JSON.stringify, toMsgpack])(message);
  const calls = [
    (players) => players.advance(now).map((player) => (held.push(player), player.toJSON())),
    (players) => [players.advance(now).length, players.changes],
    (players, id) => players.ingest(form(east(id, Math.ceil(now / 100), pose())), now),
    (players, id) => players.ingest(form({ ...at(id, 1), padding: 'x'.repeat(next() * 70_000) }), now),
    (players, id) => players.ingest(form(at(id, 'not a number')), now),
    (players, id) => emitter.poll(now).map((sent) => [sent, players.ingest({ momoId: id, ...sent }, now)]),
    (players, id) => players.join(id, now),
    (players, id) => players.leave(id, now),
    (players) => [0, 1, 2].forEach((id) => players.leave(id, now)),
    (players, id) => players.cue(id, { now }, undefined, now),
    (players, id) => [players.get(id)?.toJSON(), players.inspect(id), players.statsFor(id), players.stats()],
    (players, id) => players.setConfigFor(id, pick([null, { delay: 50 }])),
    (players) => players.setConfig({ ...players.config, rejoinGuardMs: pick([0, 500]) }),
    () => emitter[pick(['record', 'teleport'])](pose(), now),
    () => emitter.plan([{ ...pose(), offsetMs: 300 }], now),
    () => pick(held)?.toJSON(),
  ];
  for (let call = 0; call < 500; call++) {
    betweenCalls();
    now += next() * 80;
    try {
      log.push(pick(calls)(pick(rooms), pick([0, 1, 2])));
    } catch (error) {
      if (error.name !== 'MotionSyncError') throw error;
      log.push(error.message);
    }
  }
  for (const disposable of [...rooms, emitter]) disposable.dispose();
  return log;
}

test('random calls give the same results when memory grows between them', () => {
  for (let seed = 1; seed <= 6; seed++) {
    const expected = playRandomly(seed, () => {});
    assert.ok(expected.includes('accepted') && expected.some((result) => result?.[0]?.id));
    assert.deepEqual(
      playRandomly(seed, () => memory.grow(1)),
      expected,
      `seed ${seed}`,
    );
  }
});
