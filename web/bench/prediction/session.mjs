// One client and its server over a link, in virtual time.

import { keyPresses, STEP_HZ } from './game.mjs';
import { seeded, wire } from './links.mjs';

export const FRAME_MS = 1000 / 60;
export const WARM_UP_MS = 5000;

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)];
}

/**
 * Plays `lengthMs` after a warm-up. The client has 60 frames a second, and the server one tick for each step.
 * `hooks` is given the peer, and may return `afterFrame` and `afterTick`.
 */
export function play(makePeer, link, { seed, lengthMs, clockRate = 1, hooks = () => ({}) }) {
  const end = WARM_UP_MS + lengthMs;
  const [up, down, presses] = [
    wire(link, seed + 100, end),
    wire(link, seed + 200, end),
    keyPresses(seed, end),
  ];
  const [sampledAt, inputDelays, frames] = [[undefined], [], []];
  let [now, press, serverSteps, earlyCorrections] = [0, 0, 0, 0];

  const peer = makePeer({
    sendUp: (packet, { isReliable } = {}) => up.send(packet, now, isReliable),
    sendDown: (packet, { isReliable } = {}) => down.send(packet, now, isReliable),
    input() {
      while (presses[press + 1]?.at <= now) press++;
      return { dx: presses[press].dx, dy: presses[press].dy, id: sampledAt.push(now) - 1 };
    },
    onServerStep({ id }) {
      if (now < WARM_UP_MS) return;
      serverSteps++;
      if (id > 0) inputDelays.push(now - sampledAt[id]);
    },
  });
  const { afterFrame, afterTick } = hooks(peer, end);

  // The two clocks differ by 200 ppm, as in the yardstick, so that the ticks pass through every phase.
  let [frameAt, tickAt] = [seeded(seed)() * FRAME_MS, 0];
  while ((now = Math.min(frameAt, tickAt)) < end) {
    if (now === frameAt) {
      down.deliver(now, (packet) => peer.clientReceive(packet));
      frames.push({ at: now, ...peer.frame(now * clockRate * 1.0002) });
      afterFrame?.(frames.at(-1));
      if (now < WARM_UP_MS) earlyCorrections = peer.corrections();
      frameAt += FRAME_MS / 1.0002;
    } else {
      up.deliver(now, (packet) => peer.serverReceive(packet));
      peer.tick(now);
      afterTick?.(now);
      tickAt += 1000 / STEP_HZ;
    }
  }
  return {
    frames,
    presses,
    inputDelays,
    corrections: peer.corrections() - earlyCorrections,
    speed: serverSteps / ((lengthMs / 1000) * STEP_HZ),
  };
}
