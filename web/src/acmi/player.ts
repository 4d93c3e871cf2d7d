// The controls and the queries that a file and a live source share.

import { checkTime, MotionSyncError, wrongType } from '../error.js';
import { checkOptions, type Expected } from '../options.js';
import { checkNumber } from '../pose.js';
import type { Channel } from './channel.js';
import { decodeTrails, FrameDecoder } from './frames.js';
import type { Command } from './protocol.js';
import type {
  AcmiEvent,
  Debrief,
  Episode,
  Frame,
  LiveState,
  LogEntry,
  PlaybackState,
  Separation,
  Shot,
  TrailPoint,
} from './types.js';

/** How a recording is read. */
export interface ReadOptions {
  /** The encoding of text that has no byte order mark, such as `windows-1251`. Default: UTF-8. */
  readonly encoding?: string;
  /** The longest line. Default: 1 MiB. */
  readonly maxLineBytes?: number;
  /** The most objects alive at once. Default: 1,000,000. */
  readonly maxObjects?: number;
  /** How much of the timeline stays in memory. The rest goes to a temporary file. Default: 64 MiB. */
  readonly memoryBytes?: number;
}

/** In seconds. Both ends are included, and each defaults to that end of the timeline. */
export interface Span {
  readonly from?: number;
  readonly to?: number;
}

const READ_OPTIONS = {
  encoding: 'string',
  maxLineBytes: 'number',
  maxObjects: 'number',
  memoryBytes: 'number',
} as const;

/** Returns the settings for the worker. It checks them together with the `others` that the caller knows. */
export function settingsOf(options: unknown, others: Record<string, Expected>): string {
  const given = checkOptions(options, { ...READ_OPTIONS, ...others });
  const numbers = given.filter(([, value]) => typeof value === 'number') as [string, number][];
  const [bad] = numbers.find(([, value]) => !Number.isSafeInteger(value) || value < 0) ?? [];
  if (bad) throw wrongType(bad, 'a whole number that is not negative', 'BAD_CONFIG');
  // The module counts these in 32 bits.
  const [large] = numbers.find(([name, value]) => name in READ_OPTIONS && value >= 2 ** 32) ?? [];
  if (large) throw wrongType(large, `less than ${2 ** 32}`, 'BAD_CONFIG');
  return JSON.stringify(Object.fromEntries([...numbers, ...given.filter(([name]) => name === 'encoding')]));
}

export function checkedNow(now: number): number {
  if (!(Math.abs(checkTime(now)) <= 1e15)) throw wrongType('now', 'from -1e15 to 1e15', 'BAD_TIME');
  return now;
}

function checkedLife(life: number): number {
  if (!Number.isSafeInteger(life) || life < 0) throw wrongType('life', 'the `life` of an object');
  return life;
}

/** `others` are the further options that the caller knows. */
function ends(span: Span, others: Record<string, Expected> = {}): [number, number] {
  checkOptions(span, { from: 'number', to: 'number', ...others });
  const [from, to] = [span.from ?? -Infinity, span.to ?? Infinity];
  if (checkNumber('from', from) > checkNumber('to', to))
    throw new MotionSyncError('OUT_OF_RANGE', '`from` is after `to`');
  return [from, to];
}

/**
 * A `Playback` or a `Live`. The work is done in a worker, so every method returns a promise. Calls take
 * effect in the order in which they are made.
 */
export abstract class Player<State extends string = PlaybackState | LiveState> {
  /** @internal */
  protected readonly channel: Channel;
  readonly #decoder = new FrameDecoder<State>();
  #frame!: Frame<State>;
  #debrief: { revision: number; result: Debrief } | undefined;
  #debriefing: Promise<Debrief> | undefined;

  /** @internal */
  protected constructor(channel: Channel) {
    this.channel = channel;
  }

  /** The frame that the last control returned. */
  get frame(): Frame<State> {
    return this.#frame;
  }

  /** @internal */
  protected async control(command: Command, value = 0): Promise<Frame<State>> {
    return (this.#frame = this.#decoder.decode(await this.channel.call('control', command, value)));
  }

  /** Call it once for each frame that you draw. `now` is in milliseconds, on any clock of yours. */
  async advance(now: number = performance.now()): Promise<Frame<State>> {
    return this.control('advance', checkedNow(now));
  }

  /** A file plays to its end. A live source follows again if it is near the live edge, or else timeshifts. */
  play(): Promise<Frame<State>> {
    return this.control('play');
  }

  pause(): Promise<Frame<State>> {
    return this.control('pause');
  }

  /** From 0.125 to 64. A live source that is being followed keeps its own pace. */
  async setSpeed(speed: number): Promise<Frame<State>> {
    return this.control('speed', checkNumber('speed', speed));
  }

  /** Goes to the nearest time that the timeline has. It fires no event, and reports only what differs. */
  async seek(seconds: number): Promise<Frame<State>> {
    return this.control('seek', checkNumber('seconds', seconds));
  }

  /** Plays to the next recorded frame, and pauses. */
  stepForward(): Promise<Frame<State>> {
    return this.control('stepForward');
  }

  /** Seeks to the previous recorded frame, and pauses. */
  stepBack(): Promise<Frame<State>> {
    return this.control('stepBack');
  }

  /** Seeks to the start of the next episode. In the last one it stays where it is. */
  nextEpisode(): Promise<Frame<State>> {
    return this.control('nextEpisode');
  }

  /** Seeks to the start of the previous episode, or of the first one. */
  previousEpisode(): Promise<Frame<State>> {
    return this.control('previousEpisode');
  }

  /** The last value of each global property, such as `Title`. */
  async properties(): Promise<Readonly<Record<string, string>>> {
    return JSON.parse(await this.channel.call('properties')) as Record<string, string>;
  }

  /** There is always at least one. */
  async episodes(): Promise<Episode[]> {
    return JSON.parse(await this.channel.call('episodes')) as Episode[];
  }

  async events(span: Span = {}): Promise<AcmiEvent[]> {
    return JSON.parse(await this.channel.call('events', ...ends(span))) as AcmiEvent[];
  }

  /** The recorded positions of every object, by `life`. Those of one object are at least `spacing` seconds apart. */
  async trails(span: Span & { readonly spacing?: number } = {}): Promise<Map<number, TrailPoint[]>> {
    return decodeTrails(
      await this.channel.call(
        'trails',
        ...ends(span, { spacing: 'number' }),
        checkNumber('spacing', span.spacing ?? 0),
      ),
    );
  }

  /** Measures between two objects at the shown time, by their `life`. It is null if either has no position. */
  async separation(from: number, to: number): Promise<Separation | null> {
    return JSON.parse(
      await this.channel.call('separation', checkedLife(from), checkedLife(to)),
    ) as Separation | null;
  }

  /** An object's speed over the ground at the shown time, in metres a second. */
  async groundSpeed(life: number): Promise<number | null> {
    return (await this.channel.call('groundSpeed', checkedLife(life))) ?? null;
  }

  /**
   * Who shot whom, and the log. The first call reads the whole timeline, in slices between which playing goes
   * on. Later calls read only what is new, and return the same object if nothing has changed.
   */
  debrief(): Promise<Debrief> {
    // Calls that overlap share one reading, so that the lists do not change between their pages.
    return (this.#debriefing ??= this.#readDebrief().finally(() => (this.#debriefing = undefined)));
  }

  async #readDebrief(): Promise<Debrief> {
    let revision: number | undefined;
    while (revision === undefined) revision = await this.channel.call('readDebrief');
    if (this.#debrief?.revision !== revision) {
      const result = { shots: await this.#list<Shot>('shots'), log: await this.#list<LogEntry>('log') };
      this.#debrief = { revision, result };
    }
    return this.#debrief.result;
  }

  async #list<Item>(name: 'shots' | 'log'): Promise<Item[]> {
    for (const items: Item[] = []; ;) {
      const page = JSON.parse(await this.channel.call(name, items.length)) as Item[];
      if (page.length === 0) return items;
      items.push(...page);
    }
  }

  /** Writes a span as ACMI text, with all objects or with those that have these `lives`. */
  async clip(choice: Span & { readonly lives?: Iterable<number> } = {}): Promise<Blob> {
    const lives = choice.lives && Float64Array.from(choice.lives, checkedLife).sort();
    return this.channel.call('clip', ...ends(choice, { lives: 'any' }), lives);
  }

  /** Ends the worker, and deletes its temporary file. */
  dispose(): Promise<void> {
    return this.channel.close();
  }
}
