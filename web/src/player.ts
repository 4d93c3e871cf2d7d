// One remote player: a view of their row in the frame's table, which ../wasm/src/table.rs writes.

const FACINGS = ['right', 'left', 'down', 'up', 'downRight', 'downLeft', 'upRight', 'upLeft'] as const;
const MOTION_STATES = ['idle', 'onPath', 'interpolating', 'extrapolating', 'flying'] as const;
const SNAP_REASONS = [undefined, 'teleport', 'staleAndDrifting'] as const;

/** The way a player faces, with y pointing down. */
export type Facing = (typeof FACINGS)[number];
/** What moves a player. Later versions may add states. */
export type MotionState = (typeof MOTION_STATES)[number] | (string & {});
/** Why a player was moved at once. Later versions may add reasons. */
export type SnapReason = 'teleport' | 'staleAndDrifting' | (string & {});

/**
 * A remote player, as the last `advance` drew them.
 *
 * It is the same object from their join to their leave, and each `advance` changes what it reads.
 * `toJSON` gives a copy to keep.
 */
export interface Player<Data = unknown> {
  readonly id: string;
  readonly x: number;
  readonly y: number;
  /** The velocity of the drawn position, in px/s. */
  readonly vx: number;
  readonly vy: number;
  /** Whether to play a walk cycle. It outlasts a short stop, so that the cycle does not flicker. */
  readonly moving: boolean;
  /** Which way they last went. */
  readonly facing: Facing;
  /** Goes from 0 (standing) to 1 (moving) and back, for mixing two animations. */
  readonly blendWeight: number;
  /** Their aim in radians, if their points have one. */
  readonly angle: number | undefined;
  /** Their blended numbers. The array is used again. */
  readonly values: readonly number[];
  /** Their held integer, if their points have one. */
  readonly state: number | undefined;
  /** The key of their animation, if they have one. */
  readonly animation: string | undefined;
  /** The game's own data, as it was at the moment shown. It is a new object whenever it has changed. */
  readonly data: Data | undefined;
  /** Set in the one frame in which they were moved at once. Break a trail or cut a camera then. */
  readonly snapped: SnapReason | undefined;
  readonly motionState: MotionState;
  /** The position without extrapolation or correction. `constrain` keeps `x` and `y` out of walls. */
  readonly lastKnownX: number;
  readonly lastKnownY: number;
  /** The moment shown, on the clock of their `t`, for judging a hit. Absent without a usable `t`. */
  readonly dataTime: number | undefined;
  toJSON(): Omit<Player<Data>, 'toJSON'>;
}

export const ROW = 9;
const FLAGS = 4;
const CHANNELS_ROW = 11;
const CHANNELS_SHIFT = 9;

export class Table {
  numbers: Float64Array;
  /** Where the rows end, and the channels begin. */
  channelsAt = ROW;

  constructor(length: number) {
    this.numbers = new Float64Array(length);
  }
}

function present(number: number): number | undefined {
  return Number.isNaN(number) ? undefined : number;
}

export class Row implements Player {
  readonly id: string;
  readonly #animations: ReadonlyMap<number | undefined, string>;
  #animation: string | undefined;
  #data: unknown;
  #table: Table;
  #at = 0;
  #values: number[] | undefined;

  constructor(id: string, table: Table, animations: ReadonlyMap<number | undefined, string>) {
    this.id = id;
    this.#table = table;
    this.#animations = animations;
  }

  static setData(player: Row, data: unknown): void {
    player.#data = data;
  }

  static setAnimation(player: Row, key: string): void {
    player.#animation = key;
  }

  static place(player: Row, row: number): void {
    player.#at = row * ROW;
  }

  /** Copies the row of a player who has left, so that the object keeps its last values. */
  static detach(player: Row): void {
    const [own, from, channels] = [new Table(ROW + CHANNELS_ROW), player.#table.numbers, player.#channels()];
    own.numbers.set(from.subarray(player.#at, player.#at + ROW));
    if (channels >= 0) {
      own.numbers.set(from.subarray(channels, channels + CHANNELS_ROW), ROW);
      own.numbers[FLAGS] = (player.#flags() % (1 << CHANNELS_SHIFT)) + (1 << CHANNELS_SHIFT);
    }
    player.#table = own;
    player.#at = 0;
  }

  #flags(): number {
    return this.#table.numbers[this.#at + FLAGS]! | 0;
  }

  /** The index of the player's channels, or -1 if they have none. */
  #channels(): number {
    const place = this.#flags() >>> CHANNELS_SHIFT;
    return place === 0 ? -1 : this.#table.channelsAt + (place - 1) * CHANNELS_ROW;
  }

  get x(): number {
    return this.#table.numbers[this.#at]!;
  }

  get y(): number {
    return this.#table.numbers[this.#at + 1]!;
  }

  get vx(): number {
    return this.#table.numbers[this.#at + 2]!;
  }

  get vy(): number {
    return this.#table.numbers[this.#at + 3]!;
  }

  get facing(): Facing {
    return FACINGS[this.#flags() & 7]!;
  }

  get motionState(): MotionState {
    return MOTION_STATES[(this.#flags() >> 3) & 7]!;
  }

  get snapped(): SnapReason | undefined {
    return SNAP_REASONS[(this.#flags() >> 6) & 3];
  }

  get moving(): boolean {
    return (this.#flags() & 256) !== 0;
  }

  get blendWeight(): number {
    return this.#table.numbers[this.#at + 5]!;
  }

  get lastKnownX(): number {
    return this.#table.numbers[this.#at + 6]!;
  }

  get lastKnownY(): number {
    return this.#table.numbers[this.#at + 7]!;
  }

  get dataTime(): number | undefined {
    return present(this.#table.numbers[this.#at + 8]!);
  }

  get angle(): number | undefined {
    const at = this.#channels();
    return at < 0 ? undefined : present(this.#table.numbers[at]!);
  }

  get state(): number | undefined {
    const at = this.#channels();
    return at < 0 ? undefined : present(this.#table.numbers[at + 1]!);
  }

  get animation(): string | undefined {
    return this.#animation ?? this.#animations.get(this.state);
  }

  get data(): unknown {
    return this.#data;
  }

  get values(): readonly number[] {
    const at = this.#channels();
    const numbers = this.#table.numbers;
    const values = (this.#values ??= []);
    const count = at < 0 ? 0 : numbers[at + 2]!;
    for (let index = 0; index < count; index++) values[index] = numbers[at + 3 + index]!;
    if (values.length !== count) values.length = count;
    return values;
  }

  toJSON(): Omit<Player, 'toJSON'> {
    const { id, x, y, vx, vy, moving, facing, blendWeight, angle, state } = this;
    const { snapped, motionState, lastKnownX, lastKnownY, dataTime, animation, data } = this;
    const drawn = { id, x, y, vx, vy, moving, facing, blendWeight, angle, values: [...this.values], state };
    return { ...drawn, animation, data, snapped, motionState, lastKnownX, lastKnownY, dataTime };
  }

  /** Node's `console.log` shows no getters. */
  [Symbol.for('nodejs.util.inspect.custom')](): object {
    return this.toJSON();
  }
}
