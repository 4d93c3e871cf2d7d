// The remote players: messages go in, and frames come out.

import { toSettings, type Config } from './config.js';
import { motionMemory } from './core.js';
import { copyData } from './data.js';
import { messageBytes } from './encode.js';
import { blameEntity, EntityWriter } from './entities.js';
import type { Entities, EntityState, Projectile, SetOptions, SnapshotOptions } from './entities.js';
import { checkTime, disposed, MotionSyncError, wrongType } from './error.js';
import { Players } from './generated/motion.js';
import { toInspection, type Inspection } from './inspection.js';
import { idText, type Id, type Message } from './message.js';
import { checkOptions } from './options.js';
import type { Player } from './player.js';
import { PlayerList, type Change } from './player-list.js';
import { animationState, checkNumber } from './pose.js';

const OUTCOMES = ['accepted', 'stale', 'empty', 'localPlayer', 'otherGame', 'absent'] as const;
const SET_OPTIONS = { t: 'any', teleport: 'boolean' } as const;
const SNAPSHOT_OPTIONS = { t: 'any', removeMissing: 'boolean', group: 'string' } as const;

/**
 * What became of a well-formed message or cue. All but `'accepted'` change nothing: it was repeated or
 * overtaken, had no points, was about the local player or another game, or its player is not there.
 * Later versions may add outcomes.
 */
export type Outcome = (typeof OUTCOMES)[number] | (string & {});

/** How to take one message. */
export interface IngestOptions {
  /** With `false`, the player never snaps to it, but walks there after all that is scheduled. */
  allowHardSnap?: boolean;
}

/** Statistics on one player's messages. For all players together, the counts are totals and the times are means. */
export interface Stats {
  /** How far the rendered position is meant to stay behind the newest data that could have arrived. */
  readonly delayMs: number;
  /** How much later than the quickest the median message comes. */
  readonly jitterMs: number;
  /** Messages accepted. */
  readonly messages: number;
  /** Gaps in `seq`. */
  readonly lostMessages: number;
  /** Messages dropped as repeated or overtaken. */
  readonly staleMessages: number;
  /** The share of messages that were lost, from 0 to 1. */
  readonly loss: number;
  /** Time spent past the newest data, in total. */
  readonly extrapolatingMs: number;
  /** Hard snaps, including teleports. */
  readonly snaps: number;
}

/**
 * Every player except the local one: call `set`, `snapshot` or `ingest` for each message, and `advance` for
 * each frame.
 *
 * `now` is in milliseconds, and is `performance.now()` unless given. `Cue` and `Data` are the game's own types.
 */
export class RemotePlayers<Cue = unknown, Data = unknown> {
  readonly #memory = motionMemory();
  #core: Players | undefined = new Players();
  readonly #list = new PlayerList<Cue>();
  #config: Readonly<Config> = {};
  #maxBytes = 0;

  constructor(config: Config = {}) {
    this.setConfig(config);
  }

  get #players(): Players {
    return this.#core ?? disposed();
  }

  /** Takes in a V1 or V2 message: a plain object, MessagePack bytes, or JSON. */
  ingest(
    message: Message | string | ArrayBufferView | ArrayBufferLike,
    now: number = performance.now(),
    options?: IngestOptions,
  ): Outcome {
    const players = this.#players;
    const bytes = messageBytes(message, this.#maxBytes);
    try {
      return OUTCOMES[players.ingest(bytes, checkTime(now), options?.allowHardSnap !== false)]!;
    } catch (error) {
      if (error instanceof MotionSyncError && (Array.isArray(message) || 'x' in Object(message)))
        error.message += ". For a server's own kind of message, call `set` or `snapshot`";
      throw error;
    }
  }

  /**
   * Takes in one entity's state, from a server's own kind of message. Unless the settings say otherwise,
   * silence means that it has stopped. One that has left is shown again.
   */
  set(id: Id, state: EntityState<Data>, options: SetOptions = {}, now: number = performance.now()): Outcome {
    checkOptions(options, SET_OPTIONS);
    const writer = new EntityWriter();
    writer.add(id, state, options.teleport);
    const { text, numbers, data } = writer;
    return OUTCOMES[this.#players.set(text, numbers, data, checkT(options.t), checkTime(now))]!;
  }

  /**
   * Takes in the state of a whole world, whose entities are shown on one timeline. One that has not moved
   * is standing, one that is missing is removed, and one that comes back is shown again.
   */
  snapshot(
    entities: Entities<Data>,
    options: SnapshotOptions = {},
    now: number = performance.now(),
  ): Outcome {
    checkOptions(options, SNAPSHOT_OPTIONS);
    const [t, removeMissing, group] = [checkT(options.t), options.removeMissing ?? true, options.group ?? ''];
    const writer = new EntityWriter();
    writer.addAll(entities);
    const { count, text, numbers, data } = writer;
    try {
      return OUTCOMES[
        this.#players.snapshot(count, text, numbers, data, t, removeMissing, group, checkTime(now))
      ]!;
    } catch (error) {
      // The core knows an entity by its place in the snapshot.
      const { index } = error as { index?: number };
      throw index === undefined ? error : blameEntity(error, entities, index);
    }
  }

  /** Gives new `data` to an entity that is there, such as one that `ingest` moves. `t` is as for a cue. */
  setData(id: Id, data: Data, t?: number | null, now: number = performance.now()): Outcome {
    return OUTCOMES[this.#players.set_data(idText(id), copyData(data), checkT(t), checkTime(now))]!;
  }

  /** Names the keys that emitters may send as `animation`. The Phaser plugin names those of its game. */
  addAnimations(keys: readonly string[]): void {
    if (!Array.isArray(keys) || keys.some((key) => typeof key !== 'string'))
      throw wrongType('keys', 'a list of strings');
    for (const key of keys as string[]) this.#list.animations.set(animationState(key), key);
  }

  /**
   * Launches a projectile. It is drawn like a player whose `motionState` is `'flying'`, until it has
   * `hit`, is told to `leave` or runs out of time.
   */
  launch(id: Id, projectile: Projectile<Data>, now: number = performance.now()): Outcome {
    if (typeof projectile !== 'object' || !projectile)
      throw wrongType('projectile', 'an object with `x`, `y`, `vx` and `vy`');
    const { by, t, data } = projectile;
    const given = (field: keyof Projectile, absent?: number): number =>
      (projectile[field] ?? null) === null && absent !== undefined
        ? absent
        : checkNumber(field, projectile[field]);
    const motion = [given('x'), given('y'), given('vx'), given('vy'), given('ax', 0), given('ay', 0)];
    const numbers = [...motion, given('durationMs', NaN), checkT(t) ?? NaN];
    const shooter = by === undefined || by === null ? undefined : idText(by, 'by');
    return OUTCOMES[this.#players.launch(idText(id), numbers, shooter, copyData(data), checkTime(now))]!;
  }

  /** Says where a projectile hit. It is drawn all the way there, and leaves in the frame after. */
  hit(id: Id, position: { x: number; y: number }, now: number = performance.now()): Outcome {
    const [x, y] = [checkNumber('x', position?.x), checkNumber('y', position?.y)];
    return OUTCOMES[this.#players.hit(idText(id), x, y, checkTime(now))]!;
  }

  /**
   * Moves everyone on to `now`, and gives the players to draw. Their order does not change from frame
   * to frame. It allocates only in a frame that has `changes`.
   */
  advance(now: number = performance.now()): readonly Player<Data>[] {
    const players = this.#players;
    const length = players.advance(checkTime(now), this.#list);
    this.#list.copyTable(this.#memory, players.table(), length);
    this.#list.finishFrame();
    return this.all;
  }

  /**
   * Keeps guessed positions out of walls and floors. Call it after `advance`.
   *
   * `allowed` is asked about each player who is extrapolated, forecast or being corrected. It gives the
   * nearest place that they can have reached from `lastKnownX` and `lastKnownY`, or nothing if they are fine.
   */
  constrain(allowed: (player: Player<Data>) => { x: number; y: number } | null | undefined): void {
    if (typeof allowed !== 'function') throw wrongType('allowed', 'a function');
    const positions: number[] = [];
    let hasMoved = false;
    for (const player of this.all) {
      if (player.x === player.lastKnownX && player.y === player.lastKnownY) continue;
      const { x, y } = allowed(player) ?? player;
      positions.push(checkNumber('x', x), checkNumber('y', y));
      hasMoved ||= x !== player.x || y !== player.y;
    }
    if (!hasMoved) return;
    const length = this.#players.constrain(this.all.length, positions);
    if (length !== undefined) this.#list.copyTable(this.#memory, this.#players.table(), length);
  }

  /** The joins, changes of data, cues and leaves of the last `advance`. Those of one player are in order. */
  get changes(): readonly Change<Cue>[] {
    return this.#list.changes;
  }

  /** Every player, as the last `advance` drew them. */
  get all(): readonly Player<Data>[] {
    return this.#list.players as readonly Player<Data>[];
  }

  /** One player, as the last `advance` drew them. */
  get(id: Id): Player<Data> | undefined {
    return this.#list.get(idText(id)) as Player<Data> | undefined;
  }

  /** Lets a player in, even one who has just left. They appear with their first position. */
  join(id: Id, now: number = performance.now()): void {
    this.#players.join(idText(id), checkTime(now));
  }

  /**
   * Like `join`, and shows the entity on the shared timeline called `timeline` for as long as its
   * settings name no other.
   */
  joinTimeline(id: Id, timeline: Id, now: number = performance.now()): void {
    this.#players.join_timeline(idText(id), idText(timeline, 'timeline'), checkTime(now));
  }

  /** Says that a player has left. They disappear once what is known of them has been shown. */
  leave(id: Id, now: number = performance.now()): void {
    this.#players.leave(idText(id), checkTime(now));
  }

  /**
   * Schedules a value of the game's own, such as a shot, to come out of `changes` when the player's
   * rendered position reaches it. `t` is when it happened, on the clock of their messages.
   */
  cue(id: Id, cue: Cue, t?: number | null, now: number = performance.now()): Outcome {
    return OUTCOMES[this.#players.cue(idText(id), cue, checkT(t), checkTime(now))]!;
  }

  /** The settings as they were last given. */
  get config(): Readonly<Config> {
    return this.#config;
  }

  /** Replaces all the settings while running. To change one: `setConfig({ ...players.config, delay })`. */
  setConfig(config: Config): void {
    this.#players.set_config(toSettings(config));
    this.#config = Object.freeze({ ...config });
    this.#maxBytes = this.#players.max_message_bytes();
  }

  /**
   * Gives one entity its own settings until it leaves: these, over everyone's as they are now.
   * `null` gives it everyone's again.
   */
  setConfigFor(id: Id, config: Config | null): void {
    this.#players.set_config_for(idText(id), config ? toSettings({ ...this.#config, ...config }) : undefined);
  }

  /** Statistics on the messages of all players. */
  stats(): Stats {
    return toStats(this.#players.stats())!;
  }

  /** Statistics on one player's messages. */
  statsFor(id: Id): Stats | undefined {
    return toStats(this.#players.stats(idText(id)));
  }

  /** One player's points, and how their sender was classified, for a debug overlay. */
  inspect(id: Id): Inspection | undefined {
    const name = idText(id);
    return toInspection(this.#players.inspect(name), this.#players.sender(name));
  }

  /** Frees the memory now. Without this call, the garbage collector does. */
  dispose(): void {
    this.#core?.free();
    this.#core = undefined;
  }
}

function checkT(t: unknown): number | undefined {
  if (t === undefined || t === null) return undefined;
  if (typeof t !== 'number') throw wrongType('t', 'a number');
  if (!Number.isFinite(t)) throw wrongType('t', 'a finite number', 'BAD_TIME');
  return t;
}

function toStats(numbers: Iterable<number> & { length: number }): Stats | undefined {
  if (numbers.length === 0) return undefined;
  const [delayMs, jitterMs, messages, lostMessages, staleMessages, loss, extrapolatingMs, snaps] = numbers;
  return { delayMs, jitterMs, messages, lostMessages, staleMessages, loss, extrapolatingMs, snaps } as Stats;
}
