import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Emitter, PoseHistory, RemotePlayers } from 'motionsync';

import { near, refuses } from './rig.mjs';

test('a server that passes movements on finds where a shooter saw the target', () => {
  const [emitter, history, shooter] = [new Emitter(), new PoseHistory(), new RemotePlayers()];
  for (let now = 0; now <= 2000; now += 10) {
    emitter.record({ x: now * 0.2, y: 3 }, now);
    for (const movement of emitter.poll(now)) {
      history.recordMovement(JSON.stringify(movement), now + 9000);
      shooter.ingest({ momoId: 'target', ...movement }, now);
    }
    shooter.advance(now);
  }
  const { x, dataTime } = shooter.get('target');
  near(history.at(dataTime, 11_000).x, x, 0.5);
});

test('a server that counts ticks rewinds by ticks, and no further than the limit', () => {
  const history = new PoseHistory({ maxRewindMs: 10 });
  for (let tick = 0; tick <= 50; tick++) history.record({ x: tick, y: 0, angle: 1, state: 2 }, tick);
  assert.deepEqual(history.at(45.5), { x: 45.5, y: 0, angle: 1, state: 2 });
  assert.equal(history.at(0).x, 40);
  history.teleport({ x: 900, y: 0 }, 51);
  assert.deepEqual([history.at(50.9).x, history.at(51).x], [50, 900]);
});

test("a client's bad time gives no pose, and the server's bad argument is named", () => {
  const history = new PoseHistory();
  assert.equal(history.at(0), undefined);
  history.record({ x: 1, y: 2 }, 0);
  for (const time of [undefined, null, '5', NaN, Infinity, {}]) assert.equal(history.at(time), undefined);
  refuses(() => history.record({ x: 1 }, 5), 'WRONG_TYPE', /`y`/);
  refuses(() => history.record({ x: 1, y: 1 }, 'now'), 'WRONG_TYPE', /`t`/);
  refuses(() => history.recordMovement({ moveList: [{ x: 1, y: 1 }] }), 'MISSING_FIELD', /`t`/);
  refuses(() => new PoseHistory({ maxRewindMs: -1 }), 'BAD_CONFIG', /`maxRewindMs`/);
  assert.deepEqual(history.at(5), { x: 1, y: 2 });
});
