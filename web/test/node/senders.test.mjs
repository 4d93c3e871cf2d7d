import assert from 'node:assert/strict';
import { test } from 'node:test';

import { RemotePlayers } from 'motionsync';

import { at, east, near, play } from './rig.mjs';

test('`silence` says whether a player whose stream ends is extrapolated', () => {
  const furthest = (silence) => {
    const players = new RemotePlayers({ silence });
    let x = 0;
    for (let now = 0; now <= 4000; now += 20) {
      play(players, now, now, (tick) => tick <= 20 && players.ingest(east('a', tick), now));
      x = Math.max(x, players.get('a')?.x ?? 0);
    }
    assert.equal(players.inspect('a').sender.silence, silence);
    return x;
  };
  near(furthest('stop'), 400, 0.01);
  assert.ok(furthest('stall') > 410);
});

test('a step beyond `teleportDistance` is a teleport', () => {
  const snaps = (teleportDistance) => {
    const players = new RemotePlayers({ teleportDistance });
    play(players, 0, 3000, (tick, now) => players.ingest(at('a', tick * 20 + (tick > 20 ? 100 : 0)), now));
    return players.stats().snaps;
  };
  assert.deepEqual([snaps(80), snaps(null)], [1, 0]);
});

test('`inspect` tells how a sender was classified', () => {
  const players = new RemotePlayers();
  players.join('silent', 0);
  play(players, 0, 2000, (tick, now) => {
    players.ingest(east('a', tick), now);
    players.ingest(at('b', tick * 20), now);
  });
  const { kind, timeSource, msPerT, intervalMs, topSpeed } = players.inspect('a').sender;
  assert.deepEqual([kind, timeSource, msPerT], ['streamedPath', 'timestamp', 1]);
  near(intervalMs, 100, 1);
  near(topSpeed, 200, 5);
  assert.deepEqual(
    [players.inspect('b').sender.kind, players.inspect('silent').sender],
    ['snapshots', undefined],
  );
});
