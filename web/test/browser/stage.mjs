// A real Phaser game whose frames and clock the test steps, so that it runs in virtual time.

import { RemotePlayers } from '../../dist/index.js';
import { MotionSyncPlugin } from '../../dist/phaser.js';

const folder = new URLSearchParams(location.search).get('phaser');
const Phaser = await import(`../../node_modules/${folder}/dist/phaser.esm.min.js`);

let now = 1000;
const timers = new Map();

/** Starts a game, and gives its scene with ways to play it. */
async function stage(create = () => {}, config = {}) {
  const game = await new Promise((resolve) => {
    const plugins = { scene: [{ key: 'MotionSync', plugin: MotionSyncPlugin, mapping: 'motion' }] };
    const physics = { default: 'arcade', arcade: { gravity: { y: 500 } } };
    const callbacks = { postBoot: (game) => setTimeout(() => resolve(game)) };
    const quiet = { audio: { noAudio: true }, banner: false };
    new Phaser.Game({
      type: Phaser.CANVAS,
      width: 8,
      height: 8,
      ...quiet,
      plugins,
      physics,
      callbacks,
      ...config,
    });
  });
  game.loop.stop();
  performance.now = () => now;
  window.setInterval = (call) => (timers.set(call, call), call);
  window.clearInterval = (call) => timers.delete(call);
  const frames = [{ key: '__WHITE' }];
  for (const key of ['walk', 'idle']) game.anims.create({ key, frames, repeat: -1 });
  const scene = game.scene.add('play', { create }, true);
  const start = now;

  /** Frames come each 20 ms unless `isHidden`. `tick` is called each 100 ms, with the time played. */
  function play(millis, tick = () => {}, { isHidden = false } = {}) {
    for (const end = now + millis; now < end;) {
      now += 20;
      if ((now - start) % 100 === 0) {
        tick(now - start);
        timers.forEach((call) => call());
      }
      // As Phaser's own `delta`, this one falls behind real time.
      if (!isHidden) game.step(now, 16);
    }
  }

  /** Plays frames at a display's rate, and gives Phaser their real length. */
  function playAt(hz, millis, afterFrame) {
    for (const end = now + millis; now < end; afterFrame(now)) game.step((now += 1000 / hz), 1000 / hz);
  }
  return { scene, motion: scene.motion, play, playAt, timers, game };
}

/** The 100 ms that end at `time`, of a player who runs along x at `speed` px/s. */
function run(momoId, time, speed = 200, extra = {}) {
  const t = time - 100;
  const moveList = [0, 100].map((offsetMs) => ({
    x: ((t + offsetMs) * speed) / 1000,
    y: 7,
    offsetMs,
    ...extra,
  }));
  return { momoId, moveList, moveInfo: { version: 2, seq: time / 100, durationMs: 100 }, t };
}

/** Another client: `socket` feeds it, and `look` gives the player whom it draws now. */
function watcher() {
  const players = new RemotePlayers();
  const send = (text) => players.ingest({ momoId: 'hero', ...JSON.parse(text) });
  return { socket: { readyState: WebSocket.OPEN, send }, look: () => players.advance()[0], players };
}

/** The message of a player who stands at `x`. */
const stand = (momoId, x) => ({ momoId, moveList: [{ x, y: 6 }] });

Object.assign(window, { Phaser, MotionSyncPlugin, RemotePlayers, run, stage, stand, watcher });
