// The yardstick's judder (tests/yardstick/score.py): the RMS velocity error, as a share of the top speed.

import { SPEED } from './game.mjs';
import { FRAME_MS, WARM_UP_MS } from './session.mjs';

const WINDOW_FRAMES = 30;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const range = (from, to, by) => Array.from({ length: (to - from) / by + 1 }, (_, index) => from + index * by);
const [LAGS_MS, SLACKS_MS] = [range(-100, 1500, 4), range(-60, 60, 5)];

/** Both are lists of `{ at, x, y }`, with one entry for each of the same evenly spaced frames. */
export function judderPercent(truth, drawn) {
  const frameMs = (truth.at(-1).at - truth[0].at) / (truth.length - 1);
  const trueAt = (time) => {
    const place = Math.min(Math.max((time - truth[0].at) / frameMs, 0), truth.length - 1.001);
    const [from, to, share] = [truth[Math.floor(place)], truth[Math.floor(place) + 1], place % 1];
    return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  };
  const velocity = (from, to, ms) => ({ x: ((to.x - from.x) / ms) * 1000, y: ((to.y - from.y) / ms) * 1000 });
  const frames = drawn.filter(({ at }) => at >= WARM_UP_MS);
  let [lag, sum, count] = [undefined, 0, 0];

  for (let start = 0; start + WINDOW_FRAMES < frames.length; start += WINDOW_FRAMES) {
    const window = frames.slice(start, start + WINDOW_FRAMES + 1);
    const samples = window.filter((_, index) => index % 3 === 0);
    const travel = samples.slice(1).reduce((all, frame, index) => all + distance(frame, samples[index]), 0);
    // A player who stands fits any lag, and a retraced stretch fits twice, so the last lag is preferred.
    if (travel >= (0.4 * SPEED * WINDOW_FRAMES * FRAME_MS) / 1000) {
      const miss = (it) => samples.reduce((all, frame) => all + distance(frame, trueAt(frame.at - it)), 0);
      const costs = LAGS_MS.map((it) => miss(it) / samples.length + 0.005 * Math.abs(it - (lag ?? it)));
      lag = LAGS_MS[costs.indexOf(Math.min(...costs))];
    }
    for (let index = 1; lag !== undefined && index < window.length; index++) {
      const shown = velocity(window[index - 1], window[index], frameMs);
      const middle = window[index].at - lag - frameMs / 2;
      const miss = (at, span) =>
        distance(shown, velocity(trueAt(at - span / 2), trueAt(at + span / 2), span));
      sum +=
        Math.min(...SLACKS_MS.flatMap((by) => [miss(middle + by, frameMs), miss(middle + by, 100)])) ** 2;
      count++;
    }
  }
  return (Math.sqrt(sum / count) / SPEED) * 100;
}
