// Keeps one object for each player, in the order of the core's rows.

import { ROW, Row, Table, type Player } from './player.js';

/** Something that happens in a frame. Each comes out once. Later versions may add types. */
export type Change<Cue = unknown> =
  | { readonly type: 'joined'; readonly id: string }
  | { readonly type: 'left'; readonly id: string }
  | { readonly type: 'cue'; readonly id: string; readonly cue: Cue };

const NO_CHANGES: readonly never[] = Object.freeze([]);

export class Roster<Cue> {
  /** Replaced, and never changed, when someone joins or leaves. */
  list: readonly Row[] = [];
  changes: readonly Change<Cue>[] = NO_CHANGES;
  readonly #byId = new Map<string, Row>();
  readonly #table = new Table(0);
  /** The core's table. Growing the core's memory empties it. */
  #source = new Float64Array(0);
  #sourceAt = 0;
  #arriving: Change<Cue>[] | undefined;
  readonly #newcomers = new Map<Row, number>();

  get(id: string): Player | undefined {
    return this.#byId.get(id);
  }

  // The core calls these three during `advance`.

  joined(id: string, row: number | undefined): void {
    (this.#arriving ??= []).push({ type: 'joined', id });
    if (row === undefined) return;
    const player = new Row(id, this.#table);
    this.#byId.set(id, player);
    this.#newcomers.set(player, row);
  }

  left(id: string): void {
    (this.#arriving ??= []).push({ type: 'left', id });
    const player = this.#byId.get(id);
    this.#byId.delete(id);
    if (player && !this.#newcomers.delete(player)) Row.detach(player);
  }

  cued(id: string, cue: Cue): void {
    (this.#arriving ??= []).push({ type: 'cue', id, cue });
  }

  /** Copies the core's table, so that the game can read players while it calls the core. */
  finishFrame(memory: WebAssembly.Memory, at: number, length: number): void {
    if (this.#source.length !== length || this.#sourceAt !== at) {
      this.#source = new Float64Array(memory.buffer, at, length);
      this.#sourceAt = at;
    }
    if (this.#table.numbers.length < length) this.#table.numbers = new Float64Array(2 * length);
    this.#table.numbers.set(this.#source);
    this.changes = this.#arriving ?? NO_CHANGES;
    this.#arriving = undefined;
    if (this.#newcomers.size > 0 || this.#byId.size !== this.list.length) this.#reorder();
  }

  /** Those who stay keep their order, and fill the rows that no newcomer has. */
  #reorder(): void {
    const newcomerAt = new Map(Array.from(this.#newcomers, ([player, row]) => [row, player]));
    const staying = this.list.filter((player) => this.#byId.get(player.id) === player);
    const list: Row[] = [];
    for (let row = 0, next = 0; row < this.#byId.size; row++) {
      const player = newcomerAt.get(row) ?? staying[next++]!;
      Row.place(player, row);
      list.push(player);
    }
    this.list = list;
    this.#table.channelsAt = list.length * ROW;
    this.#newcomers.clear();
  }
}
