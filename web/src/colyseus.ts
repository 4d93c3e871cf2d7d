// `motionsync/colyseus`: follows a map of a Colyseus room's state. It imports nothing of Colyseus.

import type { Entities, EntityState, SnapshotOptions } from './entities.js';
import { MotionSyncError, wrongType } from './error.js';
import type { Id } from './message.js';
import { checkOptions } from './options.js';
import type { Outcome } from './players.js';

/** The Phaser plugin, or a `RemotePlayers`. */
export interface SnapshotReceiver<Data = unknown> {
  snapshot(entities: Entities<Data>, options?: SnapshotOptions): Outcome;
}

type Signal = (listener: () => void) => unknown;

/** What is needed of a room of `@colyseus/sdk` or `colyseus.js`. */
export interface ColyseusRoom {
  readonly roomId?: string;
  readonly sessionId: string;
  readonly state: unknown;
  readonly onStateChange: Signal;
  readonly onLeave: Signal;
  readonly clock?: { lastServerTime(): number };
}

export interface FollowOptions<Entity, Data = unknown> {
  /**
   * What to show of an entry, or nothing to leave it out. By default that is its `x`, `y`, and `rotation`
   * or `angle` in radians. Its `animation` or `anim` is the animation key, and the other fields are `data`.
   */
  read?: (entity: Entity, key: string) => EntityState<Data> | null | undefined;
  /** Goes before each key, so that the ids of two maps differ. */
  prefix?: string;
  /** Also shows the entry whose key is the room's `sessionId`. */
  includeSelf?: boolean;
}

type Collection = { forEach(visit: (entity: unknown, key: string | number) => void): void };

const OPTIONS = { read: 'function', prefix: 'string', includeSelf: 'boolean' } as const;
const followers = new WeakMap<SnapshotReceiver, WeakMap<ColyseusRoom, Follower>>();

/**
 * Shows the entries of `room.state[path]`, such as `'players'` or `'world.enemies'`, until the room is
 * left, the scene stops, or the returned function is called. All maps of a room share one timeline.
 */
export function followColyseus<Entity = Record<string, unknown>, Data = unknown>(
  motion: SnapshotReceiver<Data>,
  room: ColyseusRoom,
  path: string,
  options: FollowOptions<Entity, Data> = {},
): () => void {
  if (typeof motion?.snapshot !== 'function')
    throw wrongType('motion', 'the Phaser plugin or a RemotePlayers');
  if (typeof room?.onStateChange !== 'function')
    throw wrongType('room', 'a Colyseus room that has been joined');
  if (typeof path !== 'string') throw wrongType('path', "the name of a map in the room's state");
  const given = Object.fromEntries(checkOptions(options, OPTIONS));
  const ofMotion = followers.get(motion) ?? new WeakMap<ColyseusRoom, Follower>();
  const follower = ofMotion.get(room) ?? new Follower(motion, room);
  followers.set(motion, ofMotion.set(room, follower));
  return follower.follow(path, given);
}

/** Makes one snapshot of each patch, for all the maps that are followed. */
class Follower {
  readonly #motion: SnapshotReceiver;
  readonly #room: ColyseusRoom;
  #maps = new Map<string, FollowOptions<unknown>>();
  /** The entries that the last patch left out, which have already been reported. */
  #refused = new Set<string>();

  constructor(motion: SnapshotReceiver, room: ColyseusRoom) {
    this.#motion = motion;
    this.#room = room;
    // These stay until the room is left: to remove a listener while Colyseus calls them would skip another.
    room.onStateChange(this.#onPatch);
    room.onLeave(() => this.#show(new Map()));
  }

  follow(path: string, options: FollowOptions<unknown>): () => void {
    this.#show(new Map(this.#maps).set(path, options));
    return () => {
      if (this.#maps.get(path) === options)
        this.#show(new Map([...this.#maps].filter(([it]) => it !== path)));
    };
  }

  readonly #onPatch = (): void => {
    try {
      if (this.#maps.size > 0) this.#show(this.#maps);
    } catch (error) {
      // An exception here would keep the patch from the game's own listeners.
      console.error(error);
    }
  };

  #show(maps: Map<string, FollowOptions<unknown>>): void {
    const [room, entities] = [this.#room, new Map<string, EntityState>()];
    for (const [path, { read = readFields, prefix = '', includeSelf }] of maps) {
      findCollection(room.state, path)?.forEach((entity, place) => {
        // An entry's place in an array changes when an earlier one is removed.
        const key = String(typeof place === 'number' ? ((entity as { id?: Id })?.id ?? place) : place);
        if (key === room.sessionId && !includeSelf) return;
        const [id, state] = [prefix + key, read(entity, key)];
        if (!state) return;
        if (entities.has(id)) throw wrongType('prefix', `given, since two maps have ${JSON.stringify(id)}`);
        entities.set(id, state);
      });
    }
    // The outcome is 'absent' once the plugin's scene has stopped.
    this.#maps = this.#snapshot(entities) === 'absent' ? new Map<string, never>() : maps;
  }

  /** Servers copy what clients send into the state, and one client's bad value must not freeze the rest. */
  #snapshot(entities: Map<string, EntityState>): Outcome {
    // Only a room that defines an input stamps its patches.
    const [t, refused] = [this.#room.clock?.lastServerTime() || undefined, new Set<string>()];
    for (;;) {
      try {
        const outcome = this.#motion.snapshot(entities, { t, group: `colyseus ${this.#room.roomId}` });
        this.#refused = refused;
        return outcome;
      } catch (error) {
        const { entity } = error as MotionSyncError;
        if (entity === undefined || !entities.delete(entity)) throw error;
        if (!this.#refused.has(entity)) console.error(error);
        refused.add(entity);
      }
    }
  }
}

/** On a client, a field exists only in its schema's metadata until the server has sent a value for it. */
function hasField(schema: unknown, name: string): boolean {
  const { metadata } = Symbol as { metadata?: symbol };
  const type = (Object(schema) as object).constructor as unknown as Record<symbol, unknown> | undefined;
  return [schema, metadata && type?.[metadata]].some((fields) => name in Object(fields));
}

/** Gives nothing until the room's first state has come. */
function findCollection(state: unknown, path: string): Collection | undefined {
  let found = state;
  for (const name of path.split('.')) {
    if (found === undefined || found === null) return undefined;
    if (!hasField(found, name))
      throw new MotionSyncError(
        'BAD_ARGUMENT',
        `\`path\` is "${path}", but the room's state has no "${name}"`,
      );
    found = (found as Record<string, unknown>)[name];
  }
  if (found === undefined || found === null) return undefined;
  if (typeof (found as Collection).forEach !== 'function') throw wrongType('path', 'the name of a map');
  return found as Collection;
}

function readFields(entity: unknown): EntityState | undefined {
  const fields = (entity as { toJSON?(): unknown })?.toJSON?.() ?? entity;
  const { x, y, rotation, angle, animation, anim, ...data } = (fields ?? {}) as Record<string, unknown>;
  if (!hasField(entity, 'x')) throw wrongType('read', 'given, since the entries have no `x` and `y`');
  // A field that the server has not set yet is undefined.
  if (x === undefined || y === undefined) return undefined;
  const key = animation ?? anim;
  // An animation that is a number stays in the data.
  if (typeof key !== 'string' && key !== undefined)
    data[animation === undefined ? 'anim' : 'animation'] = key;
  return { x, y, rotation, angle, animation: typeof key === 'string' ? key : undefined, data } as EntityState;
}
