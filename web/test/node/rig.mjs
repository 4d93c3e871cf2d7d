import assert from 'node:assert/strict';

import { MotionSyncError } from 'motionsync';

/** The 100 ms that end at `tick` times 100, of a player who runs east at 200 px/s. */
export function east(momoId, tick, extra = {}) {
  const t = (tick - 1) * 100;
  return {
    momoId,
    moveList: [0, 100].map((offsetMs) => ({ x: (t + offsetMs) * 0.2, y: 7, offsetMs, ...extra })),
    moveInfo: { version: 2, seq: tick, durationMs: 100 },
    t,
  };
}

export const at = (momoId, x, y = 0, extra = {}) => ({ momoId, moveList: [{ x, y, ...extra }] });

/** Plays frames of 20 ms, and hands `send` each tick as it falls due. Gives the changes. */
export function play(players, from, to, send = () => {}) {
  const changes = [];
  for (let now = from; now <= to; now += 20) {
    if (now % 100 === 0 && now > 0) send(now / 100, now);
    players.advance(now);
    changes.push(...players.changes);
  }
  return changes;
}

export function near(got, wanted, within) {
  assert.ok(Math.abs(got - wanted) <= within, `${got} is not within ${within} of ${wanted}`);
}

export function refuses(call, code, text = /./) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof MotionSyncError && error instanceof Error, String(error));
    assert.equal(error.code, code, error.message);
    assert.match(error.message, text);
    return true;
  });
}

/** Seeded, from 0 to 1. */
export function random(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
