// The game objects of remote players: pooled, placed, turned and animated.

import { MotionSyncError, wrongType } from '../error.js';
import { checkOptions } from '../options.js';
import type { Player } from '../player.js';
import type { Change } from '../player-list.js';
import type { RemotePlayers } from '../players.js';
import { flip, playAnimation, setInUse, suspendPhysics, type Placeable } from './game-object.js';

/** How remote players' objects behave. Objects are reused, so set a name or a skin in `onData` or `onJoin`. */
export interface ShowOptions<Shown, Cue = unknown, Data = unknown> {
  /**
   * `'angle'`, the default, rotates an object to its player's angle if they have one. `'heading'`
   * rotates it the way they go. `'flip'` mirrors it while they face left.
   */
  turn?: 'angle' | 'heading' | 'flip' | 'none';
  /** The key of the animation to play, asked each frame. Nothing stops it. By default it is `player.animation`. */
  animation?: (player: Player<Data>) => string | null | undefined;
  /**
   * Sorts players into kinds as they join. Each kind has its own pool, and is passed to `make`. By default
   * it is `'projectile'` for a projectile, and otherwise empty.
   */
  kind?: (player: Player<Data>) => string;
  /** A player appears, with an object that is new or reused. It is already in place. */
  onJoin?: (object: Shown, player: Player<Data>) => void;
  /** A player's `data` is new. It is called after `onJoin` too, if they have any. */
  onData?: (object: Shown, data: Data, player: Player<Data>) => void;
  /** Keeps guessed positions out of walls, as `RemotePlayers.constrain` does. */
  constrain?: (player: Player<Data>) => { x: number; y: number } | null | undefined;
  /** Each frame, after the object is placed and before the scene's `update`. */
  onUpdate?: (object: Shown, player: Player<Data>) => void;
  /** The player's rendered position has reached a cue, `lateMs` ago. After a hidden tab, that is long. */
  onCue?: (object: Shown, cue: Cue, player: Player<Data>, lateMs: number) => void;
  /** A player disappears. The object is then hidden and kept for another, unless this destroys it. */
  onLeave?: (object: Shown, player: Player<Data>) => void;
}

const OPTIONS = {
  turn: ['angle', 'heading', 'flip', 'none'],
  animation: 'function',
  kind: 'function',
  onJoin: 'function',
  onData: 'function',
  constrain: 'function',
  onUpdate: 'function',
  onCue: 'function',
  onLeave: 'function',
} as const satisfies Record<keyof ShowOptions<unknown>, unknown>;

interface Entry<Shown> {
  readonly player: Player;
  readonly object: Shown;
  readonly kind: string;
  animation: string | undefined;
  data?: unknown;
  /** The side that the player faced last, which they keep while they go up or down. */
  side?: 'left' | 'right';
  knownX: number;
  knownY: number;
}

export class RemoteObjects<Shown extends Placeable, Cue> {
  readonly #make: (kind: string) => Shown;
  readonly #options: ShowOptions<Shown, Cue>;
  readonly #entries = new Map<string, Entry<Shown>>();
  readonly #pools = new Map<string, Shown[]>();
  readonly #initialRotations = new WeakMap<Shown, number>();
  #lastDrawn: readonly Player[] = [];

  constructor(make: (kind: string) => Shown, options: ShowOptions<Shown, Cue>) {
    if (typeof make !== 'function') throw wrongType('make', 'a function that makes a game object');
    checkOptions(options, OPTIONS);
    this.#make = make;
    this.#options = options;
  }

  get(id: string): Shown | undefined {
    return this.#entries.get(id)?.object;
  }

  draw(players: RemotePlayers<Cue>, drawn: readonly Player[]): void {
    if (this.#options.constrain) players.constrain(this.#options.constrain);
    for (const change of players.changes) this.#apply(change, players.get(change.id));
    // Changes are missed while the scene sleeps and before it starts. Each join or leave makes a new list.
    if (drawn !== this.#lastDrawn) {
      this.#lastDrawn = drawn;
      for (const [id, entry] of this.#entries) if (players.get(id) !== entry.player) this.#remove(entry);
      for (const player of drawn) this.#add(player);
    }
    for (const entry of this.#entries.values()) {
      if (!entry.object.scene) continue;
      this.#place(entry);
      this.#giveData(entry);
      this.#options.onUpdate?.(entry.object, entry.player);
      // The game may add a body at any time, such as in `onJoin`.
      suspendPhysics(entry.object);
    }
  }

  /** Destroys every object, also those that are in no display list. */
  destroy(): void {
    for (const { object } of this.#entries.values()) object.destroy();
    for (const pool of this.#pools.values()) pool.forEach((object) => object.destroy());
    this.#entries.clear();
    this.#pools.clear();
  }

  #apply(change: Change<Cue>, player: Player | undefined): void {
    const entry = this.#entries.get(change.id);
    if (change.type === 'joined' && player) {
      this.#add(player);
    } else if (change.type === 'cue' && entry?.object.scene) {
      this.#place(entry);
      this.#giveData(entry);
      this.#options.onCue?.(entry.object, change.cue, entry.player, change.lateMs);
    } else if (change.type === 'left' && entry) {
      this.#remove(entry);
    }
  }

  #remove({ object, player, kind }: Entry<Shown>): void {
    this.#entries.delete(player.id);
    this.#options.onLeave?.(object, player);
    if (!object.scene) return;
    setInUse(object, false);
    this.#pool(kind).push(object);
  }

  #pool(kind: string): Shown[] {
    if (!this.#pools.has(kind)) this.#pools.set(kind, []);
    return this.#pools.get(kind)!;
  }

  #add(player: Player): void {
    if (this.#entries.has(player.id)) return;
    const kind = this.#options.kind?.(player) ?? (player.motionState === 'flying' ? 'projectile' : '');
    const entry = { player, object: this.#take(kind), kind, animation: undefined, knownX: NaN, knownY: NaN };
    this.#entries.set(player.id, entry);
    this.#place(entry);
    this.#options.onJoin?.(entry.object, player);
  }

  #giveData(entry: Entry<Shown>): void {
    const { object, player } = entry;
    if (player.data !== entry.data) this.#options.onData?.(object, (entry.data = player.data), player);
  }

  #take(kind: string): Shown {
    for (let object; (object = this.#pool(kind).pop());) {
      if (!object.scene) continue;
      setInUse(object, true);
      const turn = this.#options.turn ?? 'angle';
      if (turn === 'flip') flip(object, false);
      else if (turn !== 'none') object.rotation = this.#initialRotations.get(object) ?? 0;
      return object;
    }
    const object = this.#make(kind);
    if (!object?.scene) throw new MotionSyncError('BAD_ARGUMENT', '`make` must return a game object');
    this.#initialRotations.set(object, object.rotation);
    return object;
  }

  #place(entry: Entry<Shown>): void {
    const { object, player } = entry;
    const { turn = 'angle', animation } = this.#options;
    object.x = player.x;
    object.y = player.y;
    if (player.motionState === 'flying') {
      // The game's `animation` and `turn` are meant for its players.
      if (turn !== 'none') object.rotation = Math.atan2(player.vy, player.vx);
      return;
    } else if (turn === 'angle') {
      const { angle } = player;
      if (angle !== undefined) object.rotation = angle;
    } else if (turn === 'heading') {
      turnToHeading(entry);
    } else if (turn === 'flip') {
      const { facing } = player;
      if (facing !== 'up' && facing !== 'down')
        entry.side = facing === 'left' || facing.endsWith('Left') ? 'left' : 'right';
      if (entry.side) flip(object, entry.side === 'left');
    }
    const key = (animation ? animation(player) : 'anims' in object ? player.animation : null) ?? undefined;
    if (key !== entry.animation) playAnimation(object, (entry.animation = key));
  }
}

/** Uses received positions, so that the object does not spin while a wrong extrapolation is corrected. */
function turnToHeading(entry: Entry<Placeable>): void {
  const { lastKnownX, lastKnownY, snapped } = entry.player;
  const dx = lastKnownX - entry.knownX;
  const dy = lastKnownY - entry.knownY;
  const { vx, vy } = entry.player;
  // A step against the rendered motion is a gap in the data, or the edge of a world that wraps.
  if (!snapped && dx * vx + dy * vy > 0) entry.object.rotation = Math.atan2(dy, dx);
  entry.knownX = lastKnownX;
  entry.knownY = lastKnownY;
}
