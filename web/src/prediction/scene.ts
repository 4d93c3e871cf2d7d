// Runs a predictor on each frame of a Phaser scene, for `motion.predict`.

import type Phaser from 'phaser';

import { wrongType } from '../error.js';
import { openChannel, type Channel } from './channel.js';
import type { Predictor } from './predictor.js';

/** Phaser's frame time is steadier than the real clock, unless it is further from it than this. */
const MAX_FRAME_TIME_ERROR_MS = 100;

export interface Driven {
  readonly scene: Phaser.Scene;
  readonly object: { x: number; y: number; rotation?: number };
  readonly to: Channel;
}

/** Gives the function that ends it. So does stopping the scene, or destroying the object. */
export function driveFromScene(
  predictor: Pick<Predictor<object, object>, 'receive' | 'advance' | 'poll'>,
  { scene, object, to }: Driven,
): () => void {
  if (typeof object?.x !== 'number') throw wrongType('object', 'a game object, or have `x` and `y`');
  const channel = openChannel(to, (packet) => predictor.receive(packet));
  let [isRunning, frameAt] = [true, 0];

  // Before the scene's `update`, so that the game and its cameras see this frame's position.
  const frame = (time: number): void => {
    if (!isRunning) return;
    const now = performance.now();
    frameAt = Math.max(frameAt, Math.abs(now - time) <= MAX_FRAME_TIME_ERROR_MS ? time : now);
    const { x, y, angle } = predictor.advance(frameAt);
    Object.assign(object, angle === undefined ? { x, y } : { x, y, rotation: angle });
    // The step may have ended this, and disposed of the predictor.
    if (isRunning) predictor.poll().forEach((packet) => channel.send(packet));
  };
  const stop = (): void => {
    isRunning = false;
    listen('off');
    channel.close();
  };
  const listen = (method: 'on' | 'off'): void => {
    scene.sys.events[method]('preupdate', frame)[method]('shutdown', stop)[method]('destroy', stop);
    (object as Partial<Phaser.Events.EventEmitter>)[method]?.('destroy', stop);
  };
  listen('on');
  return stop;
}
