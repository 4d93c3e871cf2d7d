// The remote players: messages go in, and frames come out.

import { toSettings, type Config } from './config.js';
import { motionMemory } from './core.js';
import { messageBytes } from './encode.js';
import { checkTime, disposed, wrongType } from './error.js';
import { Players } from './generated/motion.js';
import { toInspection, type Inspection } from './inspection.js';
import { idText, type Id, type Message } from './message.js';
import type { Player } from './player.js';
import { PlayerList, type Change } from './player-list.js';

export type { Change, Inspection };

const OUTCOMES = ['accepted', 'stale', 'empty', 'localPlayer', 'otherGame', 'absent'] as const;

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
 * Every player except the local one: call `ingest` for each message and `advance` for each frame.
 *
 * `now` is in milliseconds, and is `performance.now()` unless given. `Cue` is the game's own type.
 */
export class RemotePlayers<Cue = unknown> {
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
    return OUTCOMES[players.ingest(bytes, checkTime(now), options?.allowHardSnap !== false)]!;
  }

  /**
   * Moves everyone on to `now`, and gives the players to draw. Their order does not change from frame
   * to frame. It allocates only in a frame that has `changes`.
   */
  advance(now: number = performance.now()): readonly Player[] {
    const players = this.#players;
    const length = players.advance(checkTime(now), this.#list);
    this.#list.finishFrame(this.#memory, players.table(), length);
    return this.#list.players;
  }

  /** The joins, cues and leaves of the last `advance`. Those of one player are in order. */
  get changes(): readonly Change<Cue>[] {
    return this.#list.changes;
  }

  /** One player, as the last `advance` drew them. */
  get(id: Id): Player | undefined {
    return this.#list.get(idText(id));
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
    if (typeof (t ?? 0) !== 'number') throw wrongType('t', 'a number');
    return OUTCOMES[this.#players.cue(idText(id), cue, t, checkTime(now))]!;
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

function toStats(numbers: Iterable<number> & { length: number }): Stats | undefined {
  if (numbers.length === 0) return undefined;
  const [delayMs, jitterMs, messages, lostMessages, staleMessages, loss, extrapolatingMs, snaps] = numbers;
  return { delayMs, jitterMs, messages, lostMessages, staleMessages, loss, extrapolatingMs, snaps } as Stats;
}
