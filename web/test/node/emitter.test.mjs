import assert from 'node:assert/strict';
import { test } from 'node:test';

import { decode } from '@msgpack/msgpack';
import { Emitter, RemotePlayers, toMsgpack } from 'motionsync';

import { near, refuses } from './rig.mjs';

/** Sends three seconds of a circle at 20 Hz, which must be drawn `within` px of it. Gives the number of messages. */
function sendCircle(pacing, within) {
  const [emitter, players] = [new Emitter({ sendHz: 20, pacing }), new RemotePlayers()];
  const place = (now) => ({ x: 100 * Math.cos(now / 500), y: 100 * Math.sin(now / 500) });
  let sent = 0;
  for (let now = 0; now < 3000; now += 10) {
    emitter.record({ ...place(now), values: Float32Array.of(now), state: 2 }, now);
    for (const movement of emitter.poll(now)) {
      const message = { momoId: 'ada', ...movement };
      assert.deepEqual(decode(toMsgpack(message)), message);
      players.ingest(JSON.stringify(message), now);
      sent++;
    }
    const [{ x, y, values, state, dataTime }] = players.advance(now);
    if (now < 1000) continue;
    near(Math.hypot(x - place(dataTime).x, y - place(dataTime).y), 0, within);
    near(values[0], dataTime, 1);
    assert.equal(state, 2);
  }
  return sent;
}

test('what a server emits is drawn where the player was', () => {
  near(sendCircle('steady', 0.5), 60, 2);
});

test('a forecast is drawn within a pixel of where the player was, with no more messages', () => {
  assert.ok(sendCircle('forecast', 1) <= 62);
});

test('a teleport and a plan have the form of the protocol', () => {
  const emitter = new Emitter({ pacing: 'steady' });
  emitter.teleport({ x: 1, y: 2, angle: 0 }, 50);
  emitter.plan([{ x: 9, y: 2, offsetMs: 400 }], 50);
  const start = { x: 1, y: 2, offsetMs: 0, angle: 0 };
  assert.deepEqual(emitter.poll(50), [
    {
      moveList: [start],
      moveInfo: { version: 2, seq: 1, durationMs: 0, planned: false, teleports: 1 },
      t: 50,
    },
    {
      moveList: [start, { x: 9, y: 2, offsetMs: 400 }],
      moveInfo: { version: 2, seq: 2, durationMs: 400, planned: true, teleports: 1 },
      t: 50,
    },
  ]);
});

test('V1 is positions alone', () => {
  const emitter = new Emitter({ version: 1 });
  emitter.record({ x: 1, y: 2 }, 0);
  assert.deepEqual(emitter.poll(0), [{ moveList: [{ x: 1, y: 2 }] }]);
  emitter.setConfig({});
  emitter.record({ x: 3, y: 2 }, 100);
  assert.equal(emitter.poll(100)[0].moveInfo.version, 2);
});

test('bad input is refused, and the emitter goes on', () => {
  refuses(() => new Emitter({ sendHz: 0 }), 'BAD_CONFIG', /`sendHz` is 0/);
  refuses(() => new Emitter({ hz: 5 }), 'BAD_CONFIG', /sendHz/);
  const emitter = new Emitter();
  refuses(() => emitter.record({ x: 1 }), 'WRONG_TYPE', /`y`/);
  refuses(() => emitter.record({ x: Infinity, y: 0 }), 'OUT_OF_RANGE');
  refuses(() => emitter.record({ x: 0, y: 0, state: 0.5 }), 'WRONG_TYPE', /state/);
  refuses(() => emitter.plan([{ x: 0, y: 0 }]), 'WRONG_TYPE', /offsetMs/);
  emitter.record({ x: 1, y: 2 });
  assert.equal(emitter.poll().length, 1);
});

test('60 Hz physics that is recorded at 144 Hz is sent as a steady walk', () => {
  const [emitter, sent] = [new Emitter(), []];
  for (let now = 0; now < 3000; now += 1000 / 144) {
    emitter.record({ x: (200 * Math.floor(now * 0.06)) / 60, y: 0 }, now);
    sent.push(...emitter.poll(now));
  }
  assert.ok(sent.length > 25);
  for (const { moveList } of sent.filter(({ t }) => t >= 300)) {
    assert.equal(moveList.length, 2);
    near(((moveList[1].x - moveList[0].x) / moveList[1].offsetMs) * 1000, 200, 4);
  }
});

test('a forecast and a history have the same effect as an object, as JSON and as MessagePack', () => {
  const strip = ({ moveInfo, ...rest }) => ({
    ...rest,
    moveInfo: { ...moveInfo, forecast: null, history: null },
  });
  const forwardAsJson = (message) => JSON.stringify({ ...JSON.parse(JSON.stringify(message)), momoId: 'a' });
  const forms = [(message) => message, forwardAsJson, toMsgpack, strip];
  const [emitter, watchers, keys] = [new Emitter(), forms.map(() => new RemotePlayers()), new Set()];
  for (let now = 0; now <= 4000; now += 20) {
    emitter.record({ x: now * 0.2, y: Math.abs((now % 1600) - 800) * 0.2 }, now);
    for (const movement of emitter.poll(now)) {
      Object.keys(movement.moveInfo).forEach((key) => keys.add(key));
      if (movement.moveInfo.seq % 5 === 0) continue;
      forms.forEach((form, index) => watchers[index].ingest(form({ momoId: 'a', ...movement }), now));
    }
    watchers.forEach((players) => players.advance(now));
  }
  const [object, json, msgpack, stripped] = watchers.map((players) => [
    players.get('a').x,
    players.inspect('a'),
  ]);
  assert.ok(keys.has('forecast') && keys.has('history'));
  assert.deepEqual([json, msgpack], [object, object]);
  assert.ok(object[0] > stripped[0] + 10, `${object[0]} is not ahead of ${stripped[0]}`);
});

test('steady pacing sends no forecast', () => {
  const [emitter, sent] = [new Emitter({ pacing: 'steady' }), []];
  for (let now = 0; now <= 1000; now += 20) {
    emitter.record({ x: now * 0.2, y: 0 }, now);
    sent.push(...emitter.poll(now));
  }
  assert.ok(sent.length >= 10 && sent.every(({ moveInfo }) => !moveInfo.forecast && !moveInfo.history));
});
