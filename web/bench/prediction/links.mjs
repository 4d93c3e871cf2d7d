// Packets in flight on a simulated link.

import { Carrier } from '../../src/debug/carrier.ts';

/** Mulberry32, from 0 to 1. */
export function seeded(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** One direction of a link. Stalls are drawn first, so the same seed gives every sender the same ones. */
export function wire({ stallsPerMin, stallMs = 400, ...link }, seed, lengthMs) {
  const [random, stalls] = [seeded(seed), []];
  for (let at = 0; stallsPerMin && at < lengthMs;) {
    at -= (60_000 / stallsPerMin) * Math.log(1 - random());
    stalls.push([at, at + (stallMs * (3 + 5 * random())) / 8]);
  }
  const carrier = new Carrier(link, random);
  let inFlight = [];
  return {
    send(packet, now, isReliable = false) {
      let at = carrier.carry(now, isReliable);
      for (const [start, end] of stalls) if (start <= at && at < end) at = end + (at - start) / 1000;
      if (at !== undefined) inFlight.push({ at, packet });
    },
    /** Hands over what has arrived by `now`, with each arrival's time. */
    deliver(now, receive) {
      const arrived = inFlight.filter(({ at }) => at <= now).sort((a, b) => a.at - b.at);
      inFlight = inFlight.filter(({ at }) => at > now);
      for (const { packet, at } of arrived) receive(packet, at);
    },
  };
}
