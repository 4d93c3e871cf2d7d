// Reports a local game object to the other players.

import type Phaser from 'phaser';

import { Emitter, EMITTER_SETTINGS, type EmitterConfig } from '../emitter.js';
import { wrongType } from '../error.js';
import type { Movement, Pose } from '../message.js';
import { checkOptions } from '../options.js';
import type { AnimatedPose } from '../pose.js';
import type { Sink } from './destination.js';

/** The emitter's settings, and what to report. */
export interface ReportOptions<Reported> extends EmitterConfig {
  /** By default `x` and `y`, and `rotation` as the angle once the object has turned. */
  pose?: (object: Reported) => AnimatedPose;
}

/** An object that is being reported. */
export interface LocalPlayer {
  /** Says that the object was put somewhere else in this frame, so that others snap there and do not slide. */
  teleport(): void;
  /** Sends a path that the object starts on now, such as a click order, ahead of time. */
  plan(path: readonly (Pose & { offsetMs: number })[]): void;
  /** Sends the rest of the path, and ends the reports. So does destroying the object. */
  stop(): void;
}

export interface Positioned {
  readonly x: number;
  readonly y: number;
  readonly rotation?: number;
  readonly scene?: unknown;
}

/**
 * What a game has sent so far. To receivers, the heroes of different scenes are one player, so a
 * reporter that takes over must continue past these counts or be dropped as stale.
 */
interface GameHistory {
  readonly reporters: Set<Reporter<Positioned>>;
  seq: number;
  teleports: number;
  hasSentAngle: boolean;
}

const histories = new WeakMap<Phaser.Game, GameHistory>();

export class Reporter<Reported extends Positioned> implements LocalPlayer {
  readonly sink: Sink;
  readonly #scene: Phaser.Scene;
  readonly #history: GameHistory;
  readonly #object: Reported;
  readonly #isGameObject: boolean;
  readonly #pose: (object: Reported) => AnimatedPose;
  readonly #config: EmitterConfig;
  #emitter: Emitter;
  /** What the history held when this reporter last took over. The emitter's own counts are added to it. */
  #base = { seq: 0, teleports: 0, hasSentAngle: false };
  #next: 'record' | 'teleport' | 'takeOver' | 'stopped';
  #lastAt = performance.now();

  constructor(scene: Phaser.Scene, object: Reported, sink: Sink, options: ReportOptions<Reported>) {
    checkOptions(options, { ...EMITTER_SETTINGS, pose: 'function' });
    if (typeof object?.x !== 'number') throw wrongType('object', 'a game object, or have `x` and `y`');
    const { pose, ...config } = options;
    this.#emitter = new Emitter(config);
    this.#config = config;
    this.#pose = pose ?? this.#defaultPose;
    this.#object = object;
    this.#isGameObject = Boolean(object.scene);
    this.#scene = scene;
    this.sink = sink;
    const { game } = scene.sys;
    this.#history = histories.get(game) ?? { reporters: new Set(), ...this.#base };
    histories.set(game, this.#history);
    this.#history.reporters.add(this as unknown as Reporter<Positioned>);
    this.#next = this.#history.seq > 0 ? 'takeOver' : 'record';
  }

  get isStopped(): boolean {
    return this.#next === 'stopped';
  }

  get #isSceneActive(): boolean {
    return this.#scene.sys.settings.active;
  }

  report(now: number): void {
    if (this.#isGameObject && !this.#object.scene) this.stop();
    if (this.#next === 'stopped') return;
    this.#lastAt = now;
    if (this.sink.state() !== 'open') return;
    if (this.#next === 'takeOver') {
      if (!this.#isSceneActive) return;
      this.#takeOver();
    }
    this.#emitter[this.#next === 'teleport' ? 'teleport' : 'record'](this.#pose(this.#object), now);
    this.#next = 'record';
    for (const movement of this.#emitter.poll(now)) this.#send(movement);
  }

  /** This reporter's scene has stopped running, so those of other scenes say again where they are. */
  handOver(): void {
    if (this.#next === 'stopped' || this.#next === 'takeOver') return;
    for (const other of this.#history.reporters) if (other.#scene !== this.#scene) other.#next = 'takeOver';
  }

  #takeOver(): void {
    const { reporters, seq, teleports, hasSentAngle } = this.#history;
    // A sleeping or paused scene must not go on to report that its own hero has stopped.
    for (const other of reporters) if (!other.#isSceneActive) other.#next = 'takeOver';
    this.#base = { seq, teleports: teleports + 1, hasSentAngle };
    this.#emitter.dispose();
    this.#emitter = new Emitter(this.#config);
  }

  #send(movement: Movement): void {
    const [info, history] = [movement.moveInfo, this.#history];
    if (info) info.seq += this.#base.seq;
    if (info && this.#base.teleports > 0) info.teleports = (info.teleports ?? 0) + this.#base.teleports;
    history.seq = Math.max(history.seq, info?.seq ?? 1);
    history.teleports = Math.max(history.teleports, info?.teleports ?? 0);
    this.sink.send(movement);
  }

  /** An angle costs bytes in each point, so a game that never turns its player sends none. */
  readonly #defaultPose = ({ x, y, rotation }: Reported): Pose => {
    if (rotation) this.#base.hasSentAngle = this.#history.hasSentAngle = true;
    return { x, y, angle: this.#base.hasSentAngle ? rotation : undefined };
  };

  teleport(): void {
    if (this.#next === 'record') this.#next = 'teleport';
  }

  plan(path: readonly (Pose & { offsetMs: number })[]): void {
    // The next frame moves the object from where the last one left it, so the path starts there.
    if (this.#next !== 'record') this.report(this.#lastAt);
    if (!this.isStopped) this.#emitter.plan(path, this.#lastAt);
  }

  stop(): void {
    if (this.#next === 'record' && this.sink.state() === 'open') {
      // A bullet is moved to where it hit and destroyed in one frame, before that frame is reported.
      const now = Math.max(this.#lastAt + 1, performance.now());
      const { x, y } = this.#object;
      if (this.#pose === this.#defaultPose && Number.isFinite(x + y)) this.#emitter.record({ x, y }, now);
      for (const movement of this.#emitter.flush(now)) this.#send(movement);
    }
    this.release();
  }

  release(): void {
    this.#history.reporters.delete(this as unknown as Reporter<Positioned>);
    this.#emitter.dispose();
    this.#next = 'stopped';
  }
}
