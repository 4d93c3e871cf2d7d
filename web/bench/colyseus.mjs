// `followColyseus` beside Colyseus's own `Predict`, on the same patches, in virtual time.
// The patches are Colyseus's own encoding, 20 a second and only on change, over a WebSocket's ordered link.
// It prints a table, and fails on a row where we have more judder, or more lag, than Predict by default.

import { Decoder, Encoder, schema, t } from '@colyseus/schema';

import { followColyseus } from '../dist/colyseus.js';
import { RemotePlayers } from '../dist/index.js';
import { Predict } from '../node_modules/@colyseus/sdk/build/predict.mjs';
import { RoomClockImpl } from '../node_modules/@colyseus/sdk/build/RoomClock.mjs';
import { Carrier, LINKS } from '../src/debug/carrier.ts';
import { random } from '../test/node/rig.mjs';
import { interpolate, score, SPEED } from './score.mjs';

const LENGTH_MS = 60_000;
const PATCH_MS = 50;
const FRAME_MS = 1000 / 60;
/** One run for each. A lone player's room falls silent at each stop, and a crowd's never does. */
const CROWDS = [1, 1, 2, 4, 4];

const Player = schema({ x: t.float64(), y: t.float64() }, 'Player');
const State = schema({ players: t.map(Player) }, 'State');

let now = 0;
performance.now = () => now;

/** Eight-way keyboard runs with dead stops. */
function keys(next) {
  const knots = [{ time: 0, x: 0, y: 0 }];
  for (let last = knots[0]; last.time < LENGTH_MS; last = knots.at(-1)) {
    const [speed, angle] = [next() < 0.2 ? 0 : SPEED / 1000, (Math.floor(next() * 8) * Math.PI) / 4];
    const span = speed === 0 ? 500 + 2000 * next() : 300 + 1500 * next();
    const [x, y] = [last.x + Math.cos(angle) * speed * span, last.y + Math.sin(angle) * speed * span];
    knots.push({ time: last.time + span, x, y });
  }
  return (time) => ({ x: interpolate(knots, time, 'x'), y: interpolate(knots, time, 'y') });
}

/** A room that defines an input stamps its patches, and sends one even when nothing has changed. */
function serve(truths, carrier, isStamped) {
  const [state, patches] = [new State(), []];
  const encoder = new Encoder(state);
  truths.forEach((_, index) => state.players.set(`p${index}`, new Player({ x: 0, y: 0 })));
  for (let sent = PATCH_MS; sent < LENGTH_MS; sent += PATCH_MS) {
    truths.forEach((truth, index) => Object.assign(state.players.get(`p${index}`), truth(sent)));
    if (!encoder.hasChanges && !isStamped) continue;
    const bytes = Uint8Array.from(patches.length === 0 ? encoder.encodeAll() : encoder.encode());
    encoder.discardChanges();
    patches.push({ sent, bytes, arrival: carrier.carry(sent, true) });
  }
  return patches;
}

function ours(room) {
  const players = new RemotePlayers();
  followColyseus(players, room, 'players');
  return () => (players.advance(), players.get('p0'));
}

const theirs = (options) => (room, decoder) => {
  const predict = Predict.get(decoder, { mode: 'lerp', clock: room.clock, ...options });
  const player = room.state.players.get('p0');
  predict.attach(player, { x: 'lerp', y: 'lerp' });
  return () => (predict.tick(now), { x: predict.value(player, 'x'), y: predict.value(player, 'y') });
};

function watch(contender, patches, isStamped) {
  const [state, listeners, frames] = [new State(), [], []];
  const [decoder, clock] = [new Decoder(state), new RoomClockImpl()];
  if (isStamped) clock.setPatchInterval(PATCH_MS);
  const room = { state, clock, sessionId: 'me', onStateChange: (it) => listeners.push(it), onLeave() {} };
  let [draw, next] = [undefined, 0];
  for (let time = 7; time < LENGTH_MS; time += FRAME_MS) {
    for (; patches[next]?.arrival <= time; next++) {
      const { sent, bytes, arrival } = patches[next];
      now = arrival;
      // The round trip is that of a symmetric link.
      if (isStamped) clock.sample(sent, 2 * (arrival - sent));
      if (bytes.length > 0) decoder.decode(bytes);
      listeners.forEach((listener) => listener());
      draw ??= contender(room, decoder);
    }
    now = time;
    const drawn = draw?.();
    if (drawn) frames.push({ time, x: drawn.x, y: drawn.y });
  }
  return frames;
}

/** Gives the mean figures of a contender. */
function measure(contender, runs, isStamped) {
  const scores = runs.map(({ truth, patches }) => score(truth, watch(contender, patches, isStamped)));
  const mean = (key) => scores.reduce((sum, it) => sum + it[key], 0) / scores.length;
  return { lag: mean('lag'), judder: mean('judder'), error: mean('error') };
}

const cell = ({ lag, judder, error }) => `${lag.toFixed(0)} / ${judder.toFixed(1)} / ${error.toFixed(1)}`;
console.log('Lag in ms / judder in % / path error in px\n');
console.log('| Link | Patches | Motion Sync | Predict, by default | Predict, with our lag |');
console.log('| --- | --- | --- | --- | --- |');
for (const name of process.argv.length > 2 ? process.argv.slice(2) : ['fibre', 'wifi', 'tcp', 'mobile']) {
  for (const isStamped of [false, true]) {
    const runs = CROWDS.map((size, seed) => {
      const next = random(7919 * (seed + 1));
      const truths = Array.from({ length: size }, () => keys(next));
      return { truth: truths[0], patches: serve(truths, new Carrier(LINKS[name], next), isStamped) };
    });
    const [us, them] = [ours, theirs({})].map((contender) => measure(contender, runs, isStamped));
    const matched = measure(theirs({ delay: 100 + us.lag - them.lag }), runs, isStamped);
    const patches = isStamped ? 'stamped' : 'plain';
    console.log(`| ${name} | ${patches} | ${[us, them, matched].map(cell).join(' | ')} |`);
    if (!(us.lag < them.lag && us.judder < them.judder)) process.exitCode = 1;
  }
}
