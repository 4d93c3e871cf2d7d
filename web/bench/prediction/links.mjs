// The yardstick's links (tests/yardstick/links.py), one packet at a time.

export const LINKS = {
  fibre: { baseMs: 10, jitterMs: 1 },
  wifi: { baseMs: 25, jitterMs: 10, loss: 0.01, stallsPerMinute: 4, stallMs: [80, 220] },
  mobile: { baseMs: 60, jitterMs: 25, loss: 0.03, stallsPerMinute: 4, stallMs: [150, 400] },
  awful: { baseMs: 140, jitterMs: 50, loss: 0.1 },
  reroute: { baseMs: 30, jitterMs: 6, loss: 0.005, detourMs: 150 },
  tcp: { baseMs: 40, jitterMs: 12, loss: 0.01, isOrdered: true },
};

const LOSS_AFTER_LOSS = 0.3;

/** Mulberry32, from 0 to 1. */
export function seeded(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

const exponential = (random, mean) => -mean * Math.log(1 - random());

/** One direction of a link. The same seed gives the same stalls, whatever is sent. */
export function carrier(link, seed, lengthMs) {
  const { baseMs, jitterMs, loss = 0, stallsPerMinute, stallMs, detourMs = 0, isOrdered } = link;
  const [random, stalls] = [seeded(seed), []];
  for (let at = 0; stallsPerMinute && at < lengthMs;) {
    at += exponential(random, 60_000 / stallsPerMinute);
    stalls.push([at, at + stallMs[0] + random() * (stallMs[1] - stallMs[0])]);
  }
  let [inFlight, isLost, latest] = [[], false, 0];
  return {
    send(packet, now) {
      isLost = random() < (isLost ? LOSS_AFTER_LOSS : (loss * (1 - LOSS_AFTER_LOSS)) / (1 - loss));
      let at = now + baseMs + exponential(random, jitterMs) + detourMs * (Math.floor(now / 20_000) % 2);
      for (const [start, end] of stalls) if (start <= at && at < end) at = end + (at - start) / 1000;
      if (isOrdered) at = latest = Math.max(at + (isLost ? 200 + 2 * baseMs : 0), latest + 0.01);
      if (isOrdered || !isLost) inFlight.push({ at, packet });
    },
    /** Hands over what has arrived by `now`, with each arrival's time. */
    deliver(now, receive) {
      const arrived = inFlight.filter(({ at }) => at <= now).sort((a, b) => a.at - b.at);
      inFlight = inFlight.filter(({ at }) => at > now);
      for (const { packet, at } of arrived) receive(packet, at);
    },
  };
}
