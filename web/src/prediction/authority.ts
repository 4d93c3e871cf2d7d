// The server's side: runs one player's inputs, and reports the result.

import { decode } from '@msgpack/msgpack';

import { checkTime, wrongType } from '../error.js';
import { ServerSide } from '../generated/prediction.js';
import type { Movement } from '../message.js';
import { Core } from './core.js';
import { packetBytes, type Packet } from './packet.js';
import type { Rules } from './rules.js';

export interface AuthorityOptions<State extends object, Input extends object> extends Rules<State, Input> {
  /** Movements a second for the other players, from 1 to 240. 10 by default. */
  sendHz?: number;
  /** How far a point that the movements drop may be from what is shown. 0.25 px by default. */
  tolerance?: number;
}

export interface AuthorityStats {
  /** The client's inputs that were run. */
  readonly inputsRun: number;
  /** Inputs that came too late or too fast to be run. A client with a fast clock has many. */
  readonly inputsDropped: number;
  /** Steps that were run without an input, because the client was silent. */
  readonly neutralSteps: number;
  /** The inputs that wait to be run. */
  readonly backlog: number;
}

/** New values for some of a state's fields, or a function that changes it in place. */
type Change<State> = Partial<State> | ((state: State) => void);

/**
 * The true state of one player, on the server. It runs each of the client's inputs at most once and in order,
 * and never faster than real time allows.
 *
 * Call `receive` for each packet and `advance` on each tick. Then send what `poll` gives to the player, and
 * the `movements` to everybody else. If the player's own step calls `edit`, `teleport`, `stop` or `resume`,
 * that takes effect at the end of `advance`.
 */
export class Authority<State extends object, Input extends object> {
  readonly #core: Core<ServerSide>;
  #state!: State;

  constructor(options: AuthorityOptions<State, Input>) {
    this.#core = new Core(options, { sendHz: 'number', tolerance: 'number' }, (state, timing) => {
      this.#state = state as State;
      return new ServerSide(state, timing, options.sendHz, options.tolerance);
    });
  }

  /** The state after the last step. Change it with `edit`. */
  get state(): Readonly<State> {
    return this.#state;
  }

  /**
   * Takes a packet from the player's `Predictor`. Its inputs run in the next `advance`.
   * It throws if the client is broken, cheats or runs another game, so a server may disconnect it.
   */
  receive(packet: Packet): void {
    this.#core.call((side) => side.receive(packetBytes(packet)));
  }

  /**
   * Runs the inputs that have arrived, as far as the time up to `now` pays for them. If the client has been
   * silent for long, it runs neutral inputs, so that the player does not hang in mid-air.
   */
  advance(now: number = performance.now()): void {
    this.#core.call((side) => side.advance(checkTime(now)));
  }

  /** The packets that are due for the player's own client: one or none. */
  poll(): Uint8Array<ArrayBuffer>[] {
    const packet = this.#core.call((side) => side.poll());
    return packet ? [packet as Uint8Array<ArrayBuffer>] : [];
  }

  /** The movements that are due for the other players. Send each as `{ momoId, ...movement }`. */
  movements(): Movement[] {
    return this.#core.call((side) => {
      const due: Movement[] = [];
      for (let bytes; (bytes = side.movement());) due.push(decode(bytes) as Movement);
      return due;
    });
  }

  /** Changes the state from outside the step, as a knock-back does. The client blends to the result. */
  edit(change: Change<State>): void {
    this.#apply('edit', change);
  }

  /** Like `edit`, but the player and those who watch snap to the result. */
  teleport(change: Change<State>): void {
    this.#apply('teleport', change);
  }

  /** Takes control from the player, as in a stun. Both ends run the neutral input until `resume`. */
  stop(): void {
    this.#apply('stop', {});
  }

  /** Gives control back after `stop`. */
  resume(): void {
    this.#apply('resume', {});
  }

  stats(): AuthorityStats {
    const [inputsRun, inputsDropped, neutralSteps, backlog] = this.#core.call((side) => side.stats());
    return { inputsRun, inputsDropped, neutralSteps, backlog } as AuthorityStats;
  }

  /** Frees the memory now. Without this call, the garbage collector does. */
  dispose(): void {
    this.#core.dispose();
  }

  #apply(method: 'edit' | 'teleport' | 'stop' | 'resume', change: Change<State>): void {
    if (Object(change) !== change) throw wrongType('change', 'an object or a function');
    this.#core.whenIdle(() => {
      this.#core.call((side) => side[method]());
      if (typeof change === 'function') change(this.#state);
      else Object.assign(this.#state, change);
    });
  }
}
