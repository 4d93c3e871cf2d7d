import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { RemotePlayers, toMsgpack } from 'motionsync';
import { Authority, isPredictionPacket, Predictor } from 'motionsync/prediction';

import { near, random, refuses } from './rig.mjs';

const RULES = {
  state: { x: 0, y: 0, angle: 0, timers: { steps: 0 } },
  neutral: { run: 0, jump: false },
  stepHz: 50,
  step(state, { run }, { dt }) {
    state.x += run * 200 * dt;
    state.timers.steps++;
  },
};
const golden = (name) => readFileSync(new URL(`../../../sync-core/tests/golden/${name}`, import.meta.url));

/** Both ends, 60 ms apart. Each packet is lost with the chance `loss`. */
function pair({ client = {}, server = {}, loss = 0 } = {}) {
  const [keys, chance, inFlight] = [{ run: 1 }, random(1), []];
  const me = new Predictor({ ...RULES, input: () => keys, onWarning: assert.fail, ...client });
  const [player, watcher] = [new Authority({ ...RULES, ...server }), new RemotePlayers()];
  let now = 0;
  const send = (to) => (packet) => chance() >= loss && inFlight.push([now + 60, to, packet]);
  function play(millis) {
    let pose;
    for (const end = now + millis; now < end; now += 20) {
      while (inFlight[0]?.[0] <= now) inFlight[0][1].receive(inFlight.shift()[2]);
      pose = me.advance(now);
      me.poll().forEach(send(player));
      player.advance(now);
      player.poll().forEach(send(me));
      for (const movement of player.movements()) watcher.ingest({ momoId: 'me', ...movement }, now);
      watcher.advance(now);
    }
    return pose;
  }
  return { me, player, watcher, keys, play };
}

/** A packet with one input, of any shape. */
function packetOf(input) {
  const bytes = toMsgpack(input);
  return Uint8Array.from([0xc1, 1, 0, 0, 0, 0, 0, 0, 1, bytes.length, ...bytes]);
}

test('the player moves at once, and the server and a watcher follow over a lossy link', () => {
  const { me, player, watcher, keys, play } = pair({ loss: 0.2 });
  assert.ok(play(20).x > 0 && player.state.x === 0);
  play(980);
  const { corrections } = me.stats();
  play(2000);
  keys.run = 0;
  assert.deepEqual(play(2000), { x: 600, y: 0, angle: 0 });
  assert.deepEqual([player.state.x, me.serverState.x, me.stats().corrections], [600, 600, corrections]);
  near(watcher.get('me').x, 600, 0.01);
  assert.equal(RULES.state.timers.steps, 0);
});

test('an edit is blended, a teleport is not, and a stop holds the player', () => {
  const { me, player, keys, play } = pair();
  keys.run = 0;
  play(500);
  player.edit((state) => (state.y += 90));
  const blended = play(140).y;
  assert.ok(blended > 0 && blended < 60 && me.state.y === 90 && me.stats().error > 30);
  player.teleport({ y: 900 });
  assert.equal(play(80).y, 900);
  player.stop();
  keys.run = 1;
  assert.equal(play(1000).x, 0);
  player.resume();
  assert.ok(play(1000).x > 190);
});

test('a step is told whether it is a replay, and has a time only on the server', () => {
  const ticks = { client: [], server: [] };
  const noting = (list) => ({
    step: (state, input, tick) => (list.push(tick), RULES.step(state, input, tick)),
  });
  const { me, player, play } = pair({ client: noting(ticks.client), server: noting(ticks.server) });
  play(500);
  player.edit({ y: 5 });
  play(500);
  assert.equal(ticks.client.filter(({ isReplay }) => !isReplay).length, 50);
  assert.equal(ticks.client.length, 50 + me.stats().replayedSteps);
  assert.ok(ticks.client.every(({ serverTime, dt }) => serverTime === undefined && dt === 0.02));
  assert.deepEqual(
    ticks.server.slice(2, 5).map(({ isNeutral, serverTime }) => [isNeutral, serverTime]),
    [
      [true, 40],
      [false, 60],
      [false, 80],
    ],
  );
});

test('a step that is not deterministic is warned of by its field, except in production', (context) => {
  let hidden = 0;
  const step = (state) => (state.timers.steps = hidden++);
  const warn = context.mock.method(console, 'warn', () => {});
  for (const mode of ['production', 'development']) {
    process.env.NODE_ENV = mode;
    pair({ client: { step, onWarning: undefined }, server: { step } }).play(3000);
  }
  assert.equal(warn.mock.callCount(), 1);
  assert.match(
    warn.mock.calls[0].arguments[0],
    /not deterministic.*`state.timers.steps` is \d+ on the client/,
  );
});

test('an input of the wrong shape never reaches the step', () => {
  const player = new Authority(RULES);
  refuses(() => player.receive(packetOf({ run: '9' })), 'BAD_INPUT', /`input.run` must be a number/);
  refuses(() => player.receive(packetOf({ run: NaN })), 'BAD_INPUT', /not finite/);
  refuses(
    () => player.receive(packetOf({ 'fly\n': 1 })),
    'BAD_INPUT',
    /`input.fly\\n` is not in the neutral/,
  );
  refuses(() => player.receive(packetOf(JSON.parse('{"__proto__": {}}'))), 'BAD_INPUT');
  refuses(() => player.receive(packetOf([1])), 'BAD_INPUT', /`input` must be an object/);
  refuses(() => player.receive(Uint8Array.of(0xc1, 1, 0)), 'MALFORMED', /ends too early/);
  refuses(() => player.receive(new ArrayBuffer(2000)), 'TOO_MANY_BYTES');
  refuses(() => player.receive('text'), 'MALFORMED');
  player.receive(packetOf({ run: 1 }));
  assert.equal(player.stats().backlog, 1);
  refuses(() => pair({ client: { input: () => ({ jump: 1 }) } }).play(20), 'BAD_INPUT', /`input.jump`/);
});

test("an error in the game's step comes out of advance, and the player can go on", () => {
  let failure = new Error('the level is missing');
  const step = (...args) => {
    if (failure) throw failure;
    RULES.step(...args);
  };
  const { play } = pair({ client: { step } });
  assert.throws(() => play(20), failure);
  failure = undefined;
  assert.ok(play(500).x > 90);
});

test('a step may push another player, and its own', () => {
  const victim = new Authority(RULES);
  const step = (state) => {
    victim.edit({ y: shooter.state.x + 7 });
    shooter.teleport({ x: state.x + 1 });
    refuses(() => shooter.advance(), 'BAD_ARGUMENT', /same player/);
  };
  const shooter = new Authority({ ...RULES, step });
  shooter.advance(0);
  assert.deepEqual([victim.state.y, shooter.state.x], [7, 1]);
});

test('wrong options are named', () => {
  refuses(() => new Authority({ ...RULES, stepHz: 5 }), 'BAD_CONFIG', /`stepHz` is 5, but must be from 10/);
  refuses(() => new Authority({ ...RULES, stepHz: 30.5 }), 'BAD_CONFIG', /whole number/);
  refuses(() => new Authority({ ...RULES, sendHz: 0 }), 'BAD_CONFIG', /`sendHz`/);
  refuses(() => new Authority({ ...RULES, neutral: undefined }), 'BAD_CONFIG', /`neutral`/);
  refuses(() => new Authority({ ...RULES, state: { x: 0, y: 0, jump() {} } }), 'BAD_CONFIG', /plain data/);
  refuses(() => new Authority({ ...RULES, state: { y: 0 } }), 'WRONG_TYPE', /`state.x`/);
  refuses(() => new Predictor(RULES), 'BAD_CONFIG', /`input`/);
  refuses(() => pair({ server: { stepHz: 25 } }).play(200), 'BAD_CONFIG', /server runs 25 steps/);
  const huge = { state: { x: 0, y: 0, log: 'x'.repeat(1000) }, step() {} };
  refuses(() => new Authority({ ...RULES, ...huge }).advance(), 'TOO_MANY_BYTES', /the state has/);
  const player = new Authority(RULES);
  player.dispose();
  refuses(() => player.advance(), 'DISPOSED');
});

test("it reads Rust's packets, and tells them from messages", () => {
  const rules = {
    ...RULES,
    stepHz: 30,
    neutral: { run: 0, id: 0, padding: '' },
    pose: ({ x }) => ({ x, y: 0 }),
  };
  const [player, me] = [new Authority(rules), new Predictor({ ...rules, input: () => ({}) })];
  player.receive(golden('prediction-inputs.bin'));
  player.advance(0);
  me.receive(golden('prediction-state.bin'));
  assert.deepEqual([player.state.x, me.serverState], [10, { x: 10, push: 0, steps: 3 }]);
  const kinds = [golden('prediction-state.bin'), golden('v2.msgpack'), '{}', undefined];
  assert.deepEqual(kinds.map(isPredictionPacket), [true, false, false, false]);
});
