// What a game gives to both its `Predictor` and its `Authority`.

import type { Pose } from '../message.js';

/** What a step is told about itself. */
export interface Tick {
  /** The length of every step, in seconds. */
  readonly dt: number;
  /** Whether the client has run this input before. Play sounds and effects only when it has not. */
  readonly isReplay: boolean;
  /** Whether the input is the neutral one, because the player is silent or stopped. */
  readonly isNeutral: boolean;
  /** On the server, this step's time in the movements that others are sent. Absent on the client. */
  readonly serverTime: number | undefined;
  /** Says that this step put the player somewhere else, as a portal does, so that nobody sees them slide. */
  teleport(): void;
}

/**
 * Moves `state` on by one fixed step, in place. The same state and input must always give the same result.
 * A cheater can send any finite number in an input, so clamp them here.
 */
export type Step<State, Input> = (state: State, input: Readonly<Input>, tick: Tick) => void;

export interface Rules<State extends object, Input extends object> {
  /** Where the player starts. It is plain data of at most 960 bytes as MessagePack, and is copied. */
  state: State;
  /** The input with no key held. Every input must have the same fields, of the same types. */
  neutral: Input;
  step: Step<State, Input>;
  /** What is drawn of a state, and what others are sent. By default its `x`, `y` and `angle`. */
  pose?: (state: Readonly<State>) => Pose;
  /** Steps a second, a whole number from 10 to 240. 60 by default. */
  stepHz?: number;
  /** How many states a second the server sends to the player, from 2 to 240. 20 by default. */
  stateHz?: number;
  /** How much unused time a player may save up, from 400 to 1,500 ms. 800 by default. */
  maxCreditMs?: number;
  /** How long the client takes to blend a misprediction away, from 1 to 2,000 ms. 300 by default. */
  correctionMs?: number;
}
