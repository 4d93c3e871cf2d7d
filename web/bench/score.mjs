// What a watching player would notice, from the drawn positions alone. The figures are defined as in
// tests/yardstick/score.py.

export const SPEED = 200;
const WARM_UP_MS = 5000;
const WINDOW_MS = 500;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
const range = (from, to, step) => Array.from({ length: (to - from) / step + 1 }, (_, n) => from + n * step);
const ROUGH_LAGS_MS = range(-100, 1500, 20);
const SLACK_MS = range(-60, 60, 5);

/** Blends the two of `knots` that surround `time`. */
export function interpolate(knots, time, key) {
  let [low, high] = [0, knots.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (knots[middle].time <= time) low = middle;
    else high = middle;
  }
  const [from, to] = [knots[low], knots[high]];
  const share = Math.min(Math.max((time - from.time) / (to.time - from.time), 0), 1);
  return from[key] + (to[key] - from[key]) * share;
}

/** The lag that fits best in each window that has movement. */
function fitLags(truth, frames) {
  const lags = [];
  for (const inside of Map.groupBy(frames, ({ time }) => Math.floor(time / WINDOW_MS)).values()) {
    const some = inside.filter((_, index) => index % 2 === 0);
    const travel = some.reduce((sum, frame, index) => sum + distance(frame, some[index - 1] ?? frame), 0);
    if (travel < (0.4 * SPEED * WINDOW_MS) / 1000) continue;
    // A retraced stretch fits twice, so the nearer lag is preferred.
    const cost = (lag) =>
      mean(some.map((frame) => distance(frame, truth(frame.time - lag)))) +
      0.005 * Math.abs(lag - (lags.at(-1)?.lag ?? lag));
    const best = (candidates) => {
      const costs = candidates.map(cost);
      return candidates[costs.indexOf(Math.min(...costs))];
    };
    const rough = best(ROUGH_LAGS_MS);
    lags.push({ time: inside[0].time + WINDOW_MS / 2, lag: best(range(rough - 20, rough + 20, 2)) });
  }
  return lags;
}

/** `truth(time)` gives a position, and each frame has a `time`, `x` and `y`. */
export function score(truth, allFrames) {
  const frames = allFrames.filter(({ time }) => time >= WARM_UP_MS);
  const lags = fitLags(truth, frames);
  const velocity = (from, to, span) => ({ x: (to.x - from.x) / span, y: (to.y - from.y) / span });
  const [misses, errors] = [[], []];
  frames.slice(1).forEach((frame, index) => {
    const [shown, elapsed] = [
      frame.time - interpolate(lags, frame.time, 'lag'),
      frame.time - frames[index].time,
    ];
    const drawn = velocity(frames[index], frame, elapsed);
    // A velocity is right if the player had it nearby in time, over a frame or over a tick.
    const miss = (middle, span) =>
      distance(drawn, velocity(truth(middle - span / 2), truth(middle + span / 2), span));
    const middles = SLACK_MS.map((slack) => shown - elapsed / 2 + slack);
    misses.push(1000 * Math.min(...middles.flatMap((middle) => [miss(middle, elapsed), miss(middle, 100)])));
    errors.push(distance(frame, truth(shown)));
  });
  return {
    lag: mean(lags.map(({ lag }) => lag)),
    judder: (100 * Math.sqrt(mean(misses.map((miss) => miss ** 2)))) / SPEED,
    error: errors.sort((a, b) => a - b)[Math.floor(0.99 * errors.length)],
  };
}
