// Lag compensation: where an entity was at the moment that a client was looking at.

import { motionMemory } from './core.js';
import { messageBytes } from './encode.js';
import { checkTime, disposed } from './error.js';
import { History } from './generated/motion.js';
import type { Movement, Pose } from './message.js';
import { checkOptions } from './options.js';
import { checkNumber, poseFromNumbers, poseNumbers } from './pose.js';

const MAX_MESSAGE_BYTES = 64 * 1024;

export interface PoseHistoryConfig {
  /** How far back a client may ask, in the unit of `t`. 1,000 by default, and 60,000 at most. */
  maxRewindMs?: number;
}

/**
 * One entity's recent poses, for a server that judges a hit as the shooter saw it. The shooter sends
 * the `dataTime` of their target, and the server asks where the target was `at` that moment.
 */
export class PoseHistory {
  #core: History | undefined;
  /** A server that records on each tick has thereby said what time it is, on whichever clock it uses. */
  #recordedAt: number | undefined;

  constructor(config: PoseHistoryConfig = {}) {
    checkOptions(config, { maxRewindMs: 'number' }, 'config');
    motionMemory();
    this.#core = new History(config.maxRewindMs);
  }

  get #history(): History {
    return this.#core ?? disposed();
  }

  /** Notes where the entity is, on each tick. `t` is the time or the tick that clients get as `t`. */
  record(pose: Pose, t: number = performance.now()): void {
    this.#history.record(poseNumbers(pose), false, checkNumber('t', t));
    this.#recordedAt = t;
  }

  /** Like `record`, for an entity that was put at `pose` and was nowhere in between. */
  teleport(pose: Pose, t: number = performance.now()): void {
    this.#history.record(poseNumbers(pose), true, checkNumber('t', t));
    this.#recordedAt = t;
  }

  /** Notes a movement from a client's emitter, which the server passes on. It may be encoded. */
  recordMovement(
    movement: Movement | string | ArrayBufferView | ArrayBufferLike,
    now: number = performance.now(),
  ): void {
    this.#history.record_movement(messageBytes(movement, MAX_MESSAGE_BYTES), checkTime(now));
    this.#recordedAt = undefined;
  }

  /**
   * The pose that clients drew at `dataTime`. It is absent if nothing has been recorded, or if `dataTime`
   * is not a finite number. A time that is more than `maxRewindMs` ago counts as that long ago.
   */
  at(dataTime: number | undefined, now: number = this.#recordedAt ?? performance.now()): Pose | undefined {
    // It comes from a client, who must not be able to make the server throw.
    const t = typeof dataTime === 'number' ? dataTime : NaN;
    return poseFromNumbers(this.#history.at(t, checkTime(now)));
  }

  /** Frees the memory now. Without this call, the garbage collector does. */
  dispose(): void {
    this.#core?.free();
    this.#core = undefined;
  }
}
