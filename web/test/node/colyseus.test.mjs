// `followColyseus` on Colyseus's own schema, in virtual time. browser/office.test.mjs has a real server.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Encoder, Reflection, schema, t } from '@colyseus/schema';
import { RemotePlayers } from 'motionsync';
import { followColyseus } from 'motionsync/colyseus';

import { refuses } from './rig.mjs';

const Player = schema({ name: t.string(), x: t.number(), y: t.number(), anim: t.string() }, 'Player');
const Coin = schema({ id: t.string(), left: t.number(), top: t.number() }, 'Coin');
const State = schema({ players: t.map(Player), coins: t.array(Coin), round: t.number() }, 'State');

let now = 0;
performance.now = () => now;

function rig() {
  const [players, state, patches, leaves] = [new RemotePlayers(), new State({ round: 1 }), [], []];
  const listen = (list) => (listener) => list.push(listener);
  const room = { state, sessionId: 'me', onStateChange: listen(patches), onLeave: listen(leaves) };
  for (const id of ['me', 'ada']) state.players.set(id, new Player({ name: id, x: 1, y: 2, anim: 'idle' }));
  /** Tells the listeners, plays a second, and gives who is drawn where. */
  function settle(listeners = patches) {
    listeners.forEach((listener) => listener());
    for (const end = now + 1000; now < end; now += 20) players.advance();
    return players.all.map(({ id, x }) => `${id} ${Math.round(x)}`).sort();
  }
  return { players, state, room, settle, leave: () => settle(leaves) };
}

test('shows those who are already there, follows patches, and ends with the room', () => {
  const { players, state, room, settle, leave } = rig();
  followColyseus(players, room, 'players');
  assert.deepEqual(settle([]), ['ada 1']);
  assert.deepEqual([players.get('ada').data, players.get('ada').animation], [{ name: 'ada' }, 'idle']);
  state.players.set('bo', new Player({ x: 7, y: 7 }));
  state.players.set('unplaced', new Player({ name: 'soon' }));
  state.players.delete('ada');
  assert.deepEqual(settle(), ['bo 7']);
  assert.deepEqual(leave(), []);
});

test('can be called before the first state has come, and waits for fields that have no value', () => {
  const { players, state, room, settle } = rig();
  state.players.set('unplaced', new Player({ name: 'soon' }));
  const encoder = new Encoder(state);
  // This is how a client learns the schema, before it gets any values.
  const decoder = Reflection.decode(Reflection.encode(encoder));
  room.state = decoder.state;
  refuses(() => followColyseus(players, room, 'player'), 'BAD_ARGUMENT', /has no "player"/);
  followColyseus(players, room, 'players');
  decoder.decode(encoder.encodeAll());
  assert.deepEqual(settle(), ['ada 1']);
});

test('follows several collections, and stops following one', () => {
  const { players, state, room, settle } = rig();
  state.coins.push(new Coin({ id: 'a', left: 5, top: 0 }), new Coin({ id: 'b', left: 9, top: 0 }));
  const stop = followColyseus(players, room, 'players', { includeSelf: true });
  followColyseus(players, room, 'coins', { prefix: 'coin-', read: ({ left, top }) => ({ x: left, y: top }) });
  assert.deepEqual(settle(), ['ada 1', 'coin-a 5', 'coin-b 9', 'me 1']);
  state.coins.shift();
  stop();
  assert.deepEqual(settle(), ['coin-b 9']);
});

test("one player's bad value is reported once, and freezes nobody else", (context) => {
  const { players, state, room, settle } = rig();
  const { mock } = context.mock.method(console, 'error', () => {});
  followColyseus(players, room, 'players');
  state.players.set('eve', new Player({ x: 1e30, y: 0 }));
  for (const x of [10, 20]) {
    state.players.get('ada').x = x;
    assert.deepEqual(settle(), [`ada ${x}`]);
  }
  assert.deepEqual(
    mock.calls.map((call) => call.arguments[0].entity),
    ['eve'],
  );
});

test('a wrong argument is named, and changes nothing', () => {
  const { players, state, room, settle } = rig();
  state.coins.push(new Coin({ id: 'a', left: 5, top: 0 }));
  followColyseus(players, room, 'players');
  refuses(() => followColyseus({}, room, 'players'), 'WRONG_TYPE', /`motion`/);
  refuses(() => followColyseus(players, Promise.resolve(room), 'players'), 'WRONG_TYPE', /`room`/);
  refuses(() => followColyseus(players, room, state.players), 'WRONG_TYPE', /`path`/);
  refuses(() => followColyseus(players, room, 'player'), 'BAD_ARGUMENT', /has no "player"/);
  refuses(() => followColyseus(players, room, 'round'), 'WRONG_TYPE', /`path`/);
  refuses(() => followColyseus(players, room, 'coins'), 'WRONG_TYPE', /`read`/);
  refuses(() => followColyseus(players, room, 'players', { raed() {} }), 'BAD_CONFIG', /`raed`/);
  assert.deepEqual(settle(), ['ada 1']);
});

test("has less lag and less judder than Colyseus's Predict", (context) => {
  const bench = fileURLToPath(new URL('../../bench/colyseus.mjs', import.meta.url));
  context.diagnostic(execFileSync(process.execPath, [bench, 'wifi'], { encoding: 'utf8' }));
});
