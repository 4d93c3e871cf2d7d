// Turns one player's poses into messages.

import { decode } from '@msgpack/msgpack';

import { motionMemory } from './core.js';
import { checkTime, disposed, wrongType } from './error.js';
import { Sender } from './generated/motion.js';
import type { Movement, Point, Pose } from './message.js';
import { checkOptions, type Expected } from './options.js';
import { checkNumber, poseNumbers, type AnimatedPose } from './pose.js';

export interface EmitterConfig {
  /** Messages a second while the player moves, from 1 to 240. 10 by default. */
  sendHz?: number;
  /**
   * With `'forecast'`, the default, a message is sent as soon as the player leaves the last forecast, and
   * `sendHz` limits the average. With `'steady'`, messages are sent at `sendHz`, without a forecast.
   */
  pacing?: 'forecast' | 'steady';
  /** How far a dropped point may be from what is shown. 0.25 px by default. */
  tolerance?: number;
  /** The same for the angle. 0.02 radians by default. */
  angleTolerance?: number;
  /** The same for each of the values. 0.01 by default. */
  valueTolerance?: number;
  /** A player this far from their plan is streamed again. 8 px by default. */
  planTolerance?: number;
  /** 2 by default. V1, for old clients, has one position a message and no teleports. */
  version?: 1 | 2;
}

export const EMITTER_SETTINGS: Record<keyof EmitterConfig, Expected> = {
  sendHz: 'number',
  pacing: ['forecast', 'steady'],
  tolerance: 'number',
  angleTolerance: 'number',
  valueTolerance: 'number',
  planTolerance: 'number',
  version: [1, 2],
};

/**
 * Turns one player's poses into messages, on a server or a client: call `record` as the game
 * simulates and `poll` on each network tick or frame.
 *
 * `now` is in milliseconds, and is `performance.now()` unless given. It becomes the messages' `t`.
 */
export class Emitter {
  #core: Sender | undefined;

  constructor(config: EmitterConfig = {}) {
    motionMemory();
    this.#core = new Sender();
    this.setConfig(config);
  }

  /** Replaces all the settings while running. */
  setConfig(config: EmitterConfig): void {
    checkOptions(config, EMITTER_SETTINGS, 'config');
    const { sendHz, pacing, tolerance, angleTolerance, valueTolerance, planTolerance, version } = config;
    this.#sender.set_config(
      sendHz,
      pacing,
      tolerance,
      angleTolerance,
      valueTolerance,
      planTolerance,
      version === 1,
    );
  }

  get #sender(): Sender {
    return this.#core ?? disposed();
  }

  /** Notes where the player is at `now`. With a fixed physics step, it may still be called every frame. */
  record(pose: AnimatedPose, now: number = performance.now()): void {
    this.#sender.record(poseNumbers(pose), checkTime(now));
  }

  /** Notes that the player was put at `pose`, so that others snap there and do not slide. */
  teleport(pose: AnimatedPose, now: number = performance.now()): void {
    this.#sender.teleport(poseNumbers(pose), checkTime(now));
  }

  /**
   * Sends a path that the player starts on at `now`, such as a click order, ahead of time. Go on
   * recording: nothing more is sent while they keep to it.
   */
  plan(path: readonly (Pose & { offsetMs: number })[], now: number = performance.now()): void {
    if (!Array.isArray(path)) throw wrongType('path', 'a list of points');
    const numbers = path.flatMap((point: Point) => [
      checkNumber('offsetMs', point?.offsetMs),
      ...poseNumbers(point),
    ]);
    this.#sender.plan(numbers, checkTime(now));
  }

  /** The movements that are due: usually one or none. A server sends `{ momoId, ...movement }`. */
  poll(now: number = performance.now()): Movement[] {
    return this.#collect(this.#sender.poll(checkTime(now)), now);
  }

  /** Like `poll`, and also gives what is not due yet. Call it before an entity is removed. */
  flush(now: number = performance.now()): Movement[] {
    return this.#collect(this.#sender.flush(checkTime(now)), now);
  }

  #collect(first: Uint8Array | undefined, now: number): Movement[] {
    const due: Movement[] = [];
    for (let bytes = first; bytes; bytes = this.#sender.poll(now)) due.push(decode(bytes) as Movement);
    return due;
  }

  /** Frees the memory now. Without this call, the garbage collector does. */
  dispose(): void {
    this.#core?.free();
    this.#core = undefined;
  }
}
