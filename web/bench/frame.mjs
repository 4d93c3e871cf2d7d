// What 1,000 moving players cost, beside @geckos.io/snapshot-interpolation in the same run.
// It prints a table of CPU time, and fails if a ratio is under its limit.
// A geckos snapshot has one point a player, so that row is the like for like of decoding.

import { SnapshotInterpolation } from '@geckos.io/snapshot-interpolation';

import { RemotePlayers, toMsgpack } from '../dist/index.js';

const PLAYERS = 1000;
const TICK_MS = 100;
const FRAMES_PER_TICK = 6;
const WARM_UP_TICKS = 100;
const ROUNDS = 21;
const TICKS_PER_ROUND = 5;
const EPOCH = 1_700_000_000_000;

const ids = Array.from({ length: PLAYERS }, (_, player) => `player-${player}`);

/** Everybody runs in a circle at 200 px/s. */
function place(player, time) {
  const angle = time / 500 + player;
  return { x: player + 100 * Math.cos(angle), y: 100 * Math.sin(angle) };
}

function snapshotText(tick) {
  const state = ids.map((id, player) => ({ id, ...place(player, tick * TICK_MS) }));
  return JSON.stringify({ id: String(tick), time: EPOCH + tick * TICK_MS, state });
}

/** Reads every position, and gives how many there were. */
function read(players) {
  let [sum, count] = [0, 0];
  for (const player of players) {
    sum += player.x + player.y;
    count++;
  }
  return Number.isFinite(sum) ? count : 0;
}

/** One message for each player and tick, with these offsets. */
function ours(encode, offsets) {
  const players = new RemotePlayers();
  return {
    send: (tick) =>
      ids.map((momoId, player) => {
        const moveList = offsets.map((offsetMs) => {
          const { x, y } = place(player, tick * TICK_MS + offsetMs);
          return { x, y, offsetMs };
        });
        const moveInfo = { version: 2, seq: tick, durationMs: offsets.at(-1) };
        return encode({ momoId, moveList, moveInfo, t: EPOCH + tick * TICK_MS });
      }),
    receive(messages, now) {
      for (const message of messages) players.ingest(message, now);
    },
    frame: (now) => read(players.advance(now)),
  };
}

/** The same text as geckos gets. */
function ourSnapshots() {
  const players = new RemotePlayers();
  return {
    send: snapshotText,
    receive(text, now) {
      const { state, time } = JSON.parse(text);
      players.snapshot(state, { t: time }, now);
    },
    frame: (now) => read(players.advance(now)),
  };
}

/** One snapshot of everybody for each tick, as its documentation has it. */
function geckos() {
  const interpolation = new SnapshotInterpolation(1000 / TICK_MS);
  let clock = 0;
  SnapshotInterpolation.Now = () => EPOCH + clock;
  return {
    send: snapshotText,
    receive(text, now) {
      clock = now;
      interpolation.snapshot.add(JSON.parse(text));
    },
    frame(now) {
      clock = now;
      let [sum, count] = [0, 0];
      for (const player of interpolation.calcInterpolation('x y')?.state ?? []) {
        sum += player.x + player.y;
        count++;
      }
      return Number.isFinite(sum) ? count : 0;
    },
  };
}

function cpuMillis() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Microseconds for one frame, and for one tick's messages. */
function play(contender, ticks) {
  let [drawing, receiving] = [0, 0];
  // The server's work is done first, and is not timed.
  for (const sent of Array.from({ length: ticks }, (_, ahead) => contender.send(contender.tick + ahead))) {
    const tick = contender.tick++;
    const arrival = (tick + 1) * TICK_MS;
    const started = cpuMillis();
    contender.receive(sent, arrival);
    const received = cpuMillis();
    for (let frame = 0; frame < FRAMES_PER_TICK; frame++) {
      const drawn = contender.frame(arrival + (frame * TICK_MS) / FRAMES_PER_TICK);
      if (drawn !== PLAYERS && tick > 10) throw new Error(`${contender.name} drew ${drawn} players`);
    }
    drawing += cpuMillis() - received;
    receiving += received - started;
  }
  return { frame: (1000 * drawing) / ticks / FRAMES_PER_TICK, messages: (1000 * receiving) / ticks };
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const FIVE = [0, 25, 50, 75, 100];
const contenders = [
  { name: 'geckos, 1 point, JSON', ...geckos() },
  { name: 'ours, snapshot, JSON', limits: [0, 8], ...ourSnapshots() },
  { name: 'ours, 1 point, MessagePack', limits: [25, 5], ...ours(toMsgpack, [0]) },
  { name: 'ours, 2 points, MessagePack', limits: [25], ...ours(toMsgpack, [0, 100]) },
  { name: 'ours, 5 points, MessagePack', limits: [25], ...ours(toMsgpack, FIVE) },
  { name: 'ours, 1 point, JSON', ...ours(JSON.stringify, [0]) },
  { name: 'ours, 5 points, JSON', ...ours(JSON.stringify, FIVE) },
].map((contender) => ({ ...contender, tick: 0, rounds: [] }));

for (const contender of contenders) play(contender, WARM_UP_TICKS);
// By turns, so that a busy spell slows all alike.
for (let round = 0; round < ROUNDS; round++) {
  for (const contender of contenders) contender.rounds.push(play(contender, TICKS_PER_ROUND));
}

const results = contenders.map(({ name, limits, rounds }) => {
  const [frame, messages] = ['frame', 'messages'].map((part) => median(rounds.map((round) => round[part])));
  return { name, limits, frame, messages, all: messages + FRAMES_PER_TICK * frame };
});
const row = (name, ...cells) =>
  console.log(name.padEnd(28) + cells.map((cell) => cell.padStart(14)).join(''));
row('', 'frame, µs', 'messages, µs', 'frame, times', 'all, times');
for (const { name, limits = [], frame, messages, all } of results) {
  const ratios = [results[0].frame / frame, results[0].all / all];
  const isUnder = limits.some((limit, index) => !(ratios[index] >= limit));
  const verdict = isUnder ? [`UNDER ${limits.join(' or ')}`] : [];
  row(name, frame.toFixed(0), messages.toFixed(0), ...ratios.map((ratio) => ratio.toFixed(1)), ...verdict);
  if (isUnder) process.exitCode = 1;
}
