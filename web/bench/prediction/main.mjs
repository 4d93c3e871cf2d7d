// Prediction over the yardstick's links, in virtual time, beside Colyseus 0.18 in the same run.
// It prints tables, and fails if one of our figures is over its limit.

import { Emitter, RemotePlayers } from '../../dist/index.js';
import { LINKS } from '../../src/debug/carrier.ts';
import { score, SPEED } from '../score.mjs';
import { colyseus } from './colyseus.mjs';
import { KNOCK_BACK, STEP_HZ } from './game.mjs';
import { wire } from './links.mjs';
import { ours } from './ours.mjs';
import { FRAME_MS, play, quantile, WARM_UP_MS } from './session.mjs';

/** A few stalls decide a run's judder, which varies by a fifth from seed to seed on `tcp`. */
const SEEDS = Array.from({ length: 12 }, (_, index) => index + 1);
/** One round of the two clocks' phases takes 167 s. */
const LENGTH_MS = 167_000;
const PUSH_EVERY_MS = 3000;

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const runs = (peer, link, options) =>
  SEEDS.map((seed) => play(peer, link, { seed, lengthMs: LENGTH_MS, ...options }));
const perMinute = (played) => mean(played.map(({ corrections }) => corrections)) / (LENGTH_MS / 60_000);
const medianDelay = (played) =>
  quantile(
    played.flatMap(({ inputDelays }) => inputDelays),
    0.5,
  );
const round = (value) => Number(value.toPrecision(3));

function limit(name, value, most) {
  if (!(value <= most)) {
    console.error(`FAILED: ${name} is ${round(value)}, over the limit of ${round(most)}`);
    process.exitCode = 1;
  }
  return round(value);
}

/** The same peer on a WebSocket, where a lost packet holds up all that follows. */
function reliably(peer) {
  const stream = (send) => (packet) => send(packet, { isReliable: true });
  return (ends) => peer({ ...ends, sendUp: stream(ends.sendUp), sendDown: stream(ends.sendDown) });
}

function compare(peer) {
  const played = runs(peer, LINKS.mobile);
  const speed = mean(runs(peer, LINKS.mobile, { clockRate: 2 }).map((run) => run.speed));
  const figures = [
    ['corrections a minute', perMinute(played), 0],
    ['input to server, median ms', medianDelay(played), 105],
    ['speed with a 2x clock', speed, 1.02],
  ];
  const judge = peer === ours ? limit : (_, value) => round(value);
  return Object.fromEntries(figures.map((figure) => [figure[0], judge(...figure)]));
}

/** The longest time from a key press at rest to the first frame that shows it. */
function worstResponseMs({ frames, presses }) {
  const starts = presses.filter(
    ({ dx, dy }, index) => (dx || dy) && !presses[index - 1].dx && !presses[index - 1].dy,
  );
  const waits = starts.map(({ at }) => {
    const last = frames.findLastIndex((frame) => frame.at < at);
    const moved = frames.find(
      (it, index) => index > last && (it.x !== frames[last].x || it.y !== frames[last].y),
    );
    return moved ? moved.at - at : 0;
  });
  return Math.max(...waits);
}

/** Pushes the player every three seconds, and times how long the drawn position stays wrong. */
function knockBacks(link, seed) {
  const pushes = [];
  const hooks = ({ me, player }, end) => ({
    afterTick(now) {
      if (now < WARM_UP_MS + pushes.length * PUSH_EVERY_MS || now > end - PUSH_EVERY_MS) return;
      pushes.push({ at: now, corrections: me.stats().corrections });
      player.edit({ push: pushes.length % 2 ? KNOCK_BACK : -KNOCK_BACK });
    },
    afterFrame({ at }) {
      const [push, { corrections, error }] = [pushes.at(-1), me.stats()];
      if (push && corrections > push.corrections) push.heardAt ??= at;
      if (push && error > 0) push.goneAt = at + FRAME_MS;
    },
  });
  const { frames } = play(ours, link, { seed, lengthMs: LENGTH_MS, hooks });
  // As in the yardstick, a jump is a frame that moves over twice as far as the top speed allows.
  const farthest = (2 * (SPEED + KNOCK_BACK) * FRAME_MS) / 1000;
  const isJump = ({ x, y }, index) => Math.hypot(x - frames[index].x, y - frames[index].y) > farthest;
  return { pushes, jumps: frames.slice(1).filter(isJump).length };
}

/** The position at any time, from evenly spaced frames. */
function pathOf(frames) {
  const [start, frameMs] = [frames[0].at, frames[1].at - frames[0].at];
  return (time) => {
    const place = Math.min(Math.max((time - start) / frameMs, 0), frames.length - 1.001);
    const [from, to, share] = [frames[Math.floor(place)], frames[Math.floor(place) + 1], place % 1];
    return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  };
}

/** A third player watches through the authority's movements, and through a plain emitter on either end. */
function watched(link, seed) {
  const drawn = { authority: [], client: [], server: [] };
  const hooks = ({ player }, end) => {
    const [onClient, onServer, up] = [new Emitter(), new Emitter(), wire(link, seed + 100, end)];
    const watcher = () => ({ down: wire(link, seed + 300, end), players: new RemotePlayers() });
    const watchers = { authority: watcher(), client: watcher(), server: watcher() };
    return {
      afterTick(now) {
        for (const movement of player.movements()) watchers.authority.down.send(movement, now);
        up.deliver(now, (movement) => watchers.client.down.send(movement, now));
        onServer.record(player.state, now);
        for (const movement of onServer.poll(now)) watchers.server.down.send(movement, now);
      },
      afterFrame({ at, x, y }) {
        onClient.record({ x, y }, at);
        for (const movement of onClient.poll(at)) up.send(movement, at);
        for (const [name, { down, players }] of Object.entries(watchers)) {
          down.deliver(at, (movement, arrival) => players.ingest({ momoId: 'me', ...movement }, arrival));
          const [shown] = players.advance(at);
          drawn[name].push({ time: at, x: shown?.x ?? 0, y: shown?.y ?? 0 });
        }
      },
    };
  };
  const run = play(ours, link, { seed, lengthMs: LENGTH_MS, hooks });
  const judders = Object.entries(drawn).map(([name, frames]) => [
    name,
    score(pathOf(run.frames), frames).judder,
  ]);
  return { ...run, ...Object.fromEntries(judders) };
}

console.log(`On the mobile link, at ${STEP_HZ} steps a second:`);
console.table({
  'Colyseus, reliable, one input a tick': compare(colyseus('reliable', 'next')),
  'Colyseus, reliable, all inputs': compare(colyseus('reliable', 'drain')),
  'Colyseus, datagrams, all inputs': compare(colyseus('unreliable', 'drain')),
  'Motion Sync, reliable': compare(reliably(ours)),
  'Motion Sync, datagrams': compare(ours),
});

const [local, pushed, watching] = [{}, {}, {}];
for (const name of ['fibre', 'wifi', 'mobile', 'awful', 'reroute', 'tcp']) {
  const link = LINKS[name];
  const played = SEEDS.map((seed) => watched(link, seed));
  local[name] = {
    'corrections a minute': round(perMinute(played)),
    'input to server, median ms': round(medianDelay(played)),
    'key to motion, worst ms': limit(
      `${name}: key to motion`,
      Math.max(...played.map(worstResponseMs)),
      1000 / STEP_HZ,
    ),
  };

  const [authority, client, server] = ['authority', 'client', 'server'].map((it) =>
    mean(played.map((run) => run[it])),
  );
  watching[name] = {
    'through the authority': limit(`${name}: judder`, authority, Math.min(client, server)),
    'plain emitter on the client': round(client),
    'plain emitter on the server': round(server),
  };

  const knocked = SEEDS.map((seed) => knockBacks(link, seed));
  const pushes = knocked.flatMap((run) => run.pushes);
  const sincePush = pushes.map(({ at, goneAt }) => goneAt - at);
  pushed[name] = {
    jumps: limit(
      `${name}: jumps`,
      knocked.reduce((sum, run) => sum + run.jumps, 0),
      0,
    ),
    'from the news, worst ms': limit(
      `${name}: the error's life`,
      Math.max(...pushes.map((it) => it.goneAt - it.heardAt)),
      500,
    ),
    'from the push, median ms': round(quantile(sincePush, 0.5)),
    'from the push, 90% ms': limit(
      `${name}: push to no error`,
      quantile(sincePush, 0.9),
      name === 'mobile' ? 500 : Infinity,
    ),
  };
}
console.log('Motion Sync on every link:');
console.table(local);
console.log('After a knock-back, the frames that jump, and the time until the error is gone:');
console.table(pushed);
console.log("A third player's judder, in %:");
console.table(watching);
