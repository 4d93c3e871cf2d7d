// Keeps one object for each player, in the order of the core's rows.

import { ROW, Row, Table, type Player } from './player.js';

/** Something that happens in a frame. Each comes out once. Later versions may add types. */
export type Change<Cue = unknown> =
  | { readonly type: 'joined'; readonly id: string }
  | { readonly type: 'left'; readonly id: string }
  | { readonly type: 'data' | 'animation'; readonly id: string }
  | {
      readonly type: 'cue';
      readonly id: string;
      readonly cue: Cue;
      /** How far the player is drawn past it. That is under a frame unless time was skipped, as in a hidden tab. */
      readonly lateMs: number;
    };

const NO_CHANGES: readonly never[] = Object.freeze([]);

export class PlayerList<Cue> {
  /** A new array replaces this one when a player joins or leaves. */
  players: readonly Row[] = [];
  changes: readonly Change<Cue>[] = NO_CHANGES;
  /** The keys that an emitter's states may stand for. */
  readonly animations = new Map<number, string>();
  readonly #byId = new Map<string, Row>();
  readonly #table = new Table(0);
  /** A view of the core's table. */
  #source: Float64Array = new Float64Array(0);
  #arriving: Change<Cue>[] | undefined;
  readonly #newcomers = new Map<Row, number>();

  get(id: string): Player | undefined {
    return this.#byId.get(id);
  }

  // The core calls these five during `advance`.

  joined(id: string, row: number | undefined): void {
    (this.#arriving ??= []).push({ type: 'joined', id });
    if (row === undefined) return;
    const player = new Row(id, this.#table, this.animations);
    this.#byId.set(id, player);
    this.#newcomers.set(player, row);
  }

  left(id: string): void {
    (this.#arriving ??= []).push({ type: 'left', id });
    const player = this.#byId.get(id);
    this.#byId.delete(id);
    if (player && !this.#newcomers.delete(player)) Row.detach(player);
  }

  cued(id: string, cue: Cue, lateMs: number): void {
    (this.#arriving ??= []).push({ type: 'cue', id, cue, lateMs });
  }

  gotData(id: string, data: unknown): void {
    (this.#arriving ??= []).push({ type: 'data', id });
    const player = this.#byId.get(id);
    if (player) Row.setData(player, data);
  }

  gotAnimation(id: string, key: string): void {
    (this.#arriving ??= []).push({ type: 'animation', id });
    const player = this.#byId.get(id);
    if (player) Row.setAnimation(player, key);
  }

  /** The table is copied so that the game can read players while it calls the core. */
  copyTable(memory: WebAssembly.Memory, at: number, length: number): void {
    // Growing the core's memory detaches its buffer, and a detached view throws even when it is empty.
    const { buffer } = memory;
    if (this.#source.buffer !== buffer || this.#source.byteOffset !== at || this.#source.length !== length) {
      this.#source = new Float64Array(buffer, at, length);
    }
    if (this.#table.numbers.length < length) this.#table.numbers = new Float64Array(2 * length);
    this.#table.numbers.set(this.#source);
  }

  finishFrame(): void {
    this.changes = this.#arriving ?? NO_CHANGES;
    this.#arriving = undefined;
    if (this.#newcomers.size > 0 || this.#byId.size !== this.players.length) this.#reorder();
  }

  /** The players who stay keep their order, and take the rows that no newcomer has. */
  #reorder(): void {
    const newcomerAt = new Map(Array.from(this.#newcomers, ([player, row]) => [row, player]));
    const staying = this.players.filter((player) => this.#byId.get(player.id) === player);
    const list: Row[] = [];
    for (let row = 0, next = 0; row < this.#byId.size; row++) {
      const player = newcomerAt.get(row) ?? staying[next++]!;
      Row.place(player, row);
      list.push(player);
    }
    this.players = list;
    this.#table.channelsAt = list.length * ROW;
    this.#newcomers.clear();
  }
}
