// Reports a game object of ours to the others.

import { Emitter, EMITTER_SETTINGS, type EmitterConfig } from '../emitter.js';
import { wrongType } from '../error.js';
import type { Pose } from '../message.js';
import { checkOptions } from '../options.js';
import type { Outlet } from './outlet.js';

/** The emitter's settings, and what to report. */
export interface ReportOptions<Reported> extends EmitterConfig {
  /** By default `x` and `y`, and `rotation` as the angle once the object has turned. */
  pose?: (object: Reported) => Pose;
}

/** An object that is being reported. */
export interface LocalPlayer {
  /** Says that the object was put somewhere else in this frame, so that others cut there and do not slide. */
  teleport(): void;
  /** Sends a path that the object starts on now, such as a click order, ahead of time. */
  plan(path: readonly (Pose & { offsetMs: number })[]): void;
  /** Ends the reports. So does destroying the object, or stopping the scene. */
  stop(): void;
}

export interface Positioned {
  readonly x: number;
  readonly y: number;
  readonly rotation?: number;
  readonly scene?: unknown;
}

/**
 * Each game's emitters that are not in use. The next scene goes on with them, since others take the
 * first messages of a new emitter for old ones.
 */
const spares = new WeakMap<object, { emitter: Emitter; usual: (object: Positioned) => Pose }[]>();

export class Reporter<Reported extends Positioned> implements LocalPlayer {
  readonly #object: Reported;
  readonly #outlet: Outlet;
  readonly #pose: (object: Reported) => Pose;
  readonly #emitter: Emitter;
  readonly #release: () => void;
  readonly #isGameObject: boolean;
  #next: 'record' | 'teleport' | 'stopped';
  #lastAt = performance.now();

  constructor(game: object, object: Reported, outlet: Outlet, options: ReportOptions<Reported>) {
    checkOptions(options, { ...EMITTER_SETTINGS, pose: 'function' });
    if (typeof object?.x !== 'number') throw wrongType('object', 'a game object, or have `x` and `y`');
    const { pose, ...config } = options;
    const unused = spares.get(game) ?? [];
    const taken = unused[0] ?? { emitter: new Emitter(), usual: usualPose() };
    taken.emitter.setConfig(config);
    this.#next = unused.shift() ? 'teleport' : 'record';
    spares.set(game, unused);
    this.#release = () => unused.push(taken);
    this.#emitter = taken.emitter;
    this.#object = object;
    this.#isGameObject = Boolean(object.scene);
    this.#outlet = outlet;
    this.#pose = pose ?? taken.usual;
  }

  get isStopped(): boolean {
    return this.#next === 'stopped';
  }

  report(now: number): void {
    if (this.#isGameObject && !this.#object.scene) this.stop();
    if (this.#next === 'stopped') return;
    this.#lastAt = now;
    if (!this.#outlet.isOpen()) return;
    this.#emitter[this.#next](this.#pose(this.#object), now);
    this.#next = 'record';
    for (const movement of this.#emitter.poll(now)) this.#outlet.send(movement);
  }

  teleport(): void {
    if (!this.isStopped) this.#next = 'teleport';
  }

  plan(path: readonly (Pose & { offsetMs: number })[]): void {
    // The next frame moves the object from where the last one left it, so the path starts there.
    if (this.#next === 'teleport') this.report(this.#lastAt);
    if (!this.isStopped) this.#emitter.plan(path, this.#lastAt);
  }

  stop(): void {
    if (!this.isStopped) this.#release();
    this.#next = 'stopped';
  }
}

/** An angle costs bytes in each point, so a game that never turns its player sends none. */
function usualPose(): (object: Positioned) => Pose {
  const pose: Pose = { x: 0, y: 0, angle: undefined };
  return ({ x, y, rotation }) => {
    pose.x = x;
    pose.y = y;
    if (rotation || pose.angle !== undefined) pose.angle = rotation;
    return pose;
  };
}
