// What `set`, `snapshot` and `launch` take, and how it crosses to ../wasm/src/entities.rs.

import { copyData } from './data.js';
import { MotionSyncError, wrongType } from './error.js';
import { idText, type Id, type Pose } from './message.js';
import { animationOf, pushPose } from './pose.js';

/**
 * What a server says of one entity. Other keys are ignored, so a server's own object often fits as it
 * is. A key that is left out keeps its last value.
 */
export interface EntityState<Data = unknown> extends Omit<Pose, 'state'> {
  /** Phaser's name for an angle in radians. It is used in place of `angle`. */
  rotation?: number;
  /** An integer, held until it changes. A string is the same as `animation`. */
  state?: number | string;
  /** The key of an animation, held until it changes. */
  animation?: string;
  /** The game's own, such as a name, a skin and health. Plain objects and arrays are copied. */
  data?: Data;
  /** The entity was put here, and is moved at once. */
  teleport?: boolean;
}

/** A list of states that have an `id`, or else a map or a plain object from ids to states. */
export type Entities<Data = unknown> =
  | readonly (EntityState<Data> & { id: Id })[]
  | { forEach(visit: (state: EntityState<Data>, id: Id) => void): void }
  | Readonly<Record<string, EntityState<Data>>>;

export interface SetOptions {
  /** The sender's time or tick, in any unit. */
  t?: number | null;
  /** The entity was put here, and is moved at once. */
  teleport?: boolean;
}

export interface SnapshotOptions {
  /** The server's time or tick, in any unit. */
  t?: number | null;
  /** `true` by default. With `false`, an entity that is left out stands still and is not removed. */
  removeMissing?: boolean;
  /** Names the series, if the server sends several. Each has its own timeline, and removes only its own. */
  group?: string;
}

/** A bullet, an arrow or a grenade. Other keys are ignored. */
export interface Projectile<Data = unknown> {
  /** The muzzle. */
  x: number;
  y: number;
  /** In px/s. */
  vx: number;
  vy: number;
  /** An acceleration, such as gravity, in px/s². */
  ax?: number;
  ay?: number;
  /** Who fired it. It starts when their drawn position reaches the shot. */
  by?: Id | null;
  /** When it was fired, on the clock of the shooter's `t`. */
  t?: number | null;
  /** How long it flies if it hits nothing. 5,000 by default. */
  durationMs?: number;
  data?: Data;
}

function forEachEntity(entities: Entities, visit: (id: Id, state: EntityState) => void): void {
  type Listed = EntityState & { id: Id };
  const { forEach, get } = entities as Partial<Map<Id, unknown>>;
  if (typeof forEach !== 'function') {
    for (const [id, state] of Object.entries(entities)) visit(id, state as EntityState);
  } else if (typeof get === 'function') {
    (entities as Map<Id, EntityState>).forEach((state, id) => visit(id, state));
  } else {
    (entities as Listed[]).forEach((state) => visit(state?.id, state));
  }
}

/** @internal Adds to an error which entity of a snapshot it is about. */
export function blameEntity(error: unknown, entities: Entities, index: number): unknown {
  if (!(error instanceof MotionSyncError)) return error;
  const ids: unknown[] = [];
  forEachEntity(entities, (id) => ids.push(id));
  const id = ids[index];
  const hasId = typeof id === 'string' || typeof id === 'bigint' || Number.isInteger(id);
  const entity = hasId ? idText(id as Id) : undefined;
  const name = entity === undefined ? `at index ${index}` : JSON.stringify(entity.slice(0, 128));
  const message = `entity ${name} of the snapshot: ${error.message}`;
  return Object.assign(new MotionSyncError(error.code, message), { entity });
}

/** @internal */
export class EntityWriter {
  /** A separator follows each string, so that two halves of a surrogate pair cannot join. */
  text = '';
  readonly numbers: number[] = [];
  readonly data: unknown[] = [];
  count = 0;

  addAll(entities: Entities): void {
    // A promise or a buffer has no keys, and would pass for an empty world.
    const isObject = Object.prototype.toString.call(entities) === '[object Object]';
    if (!isObject && typeof entities?.forEach !== 'function')
      throw wrongType('entities', 'a list, a map or an object');
    try {
      forEachEntity(entities, this.add);
    } catch (error) {
      throw blameEntity(error, entities, this.count);
    }
  }

  readonly add = (id: Id, state: EntityState, teleport?: boolean): void => {
    if (typeof state !== 'object' || !state) throw wrongType('state', 'an object with `x` and `y`');
    const [name, animation, { data, rotation }] = [idText(id), animationOf(state), state];
    const isTeleport = teleport ?? state.teleport ?? false;
    if (typeof isTeleport !== 'boolean') throw wrongType('teleport', 'true or false');
    if (typeof (rotation ?? 0) !== 'number' || Number.isNaN(rotation))
      throw wrongType('rotation', 'a number');
    const dataIndex = data === undefined ? -1 : this.data.push(copyData(data)) - 1;
    this.numbers.push(name.length, animation?.length ?? -1, dataIndex, Number(isTeleport));
    pushPose(
      this.numbers,
      state,
      rotation ?? state.angle,
      typeof state.state === 'string' ? null : state.state,
    );
    this.text += animation === undefined ? `${name} ` : `${name} ${animation} `;
    this.count++;
  };
}
