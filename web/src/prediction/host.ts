// The calls from WebAssembly back into the game. ../../wasm/src/prediction.rs imports these functions.

import { Decoder, Encoder } from '@msgpack/msgpack';

import { checkNumber, poseNumbers } from '../pose.js';
import type { Pose } from '../message.js';
import { conform } from './input.js';
import type { Rules } from './rules.js';

export interface Game extends Rules<object, object> {
  input?: () => object;
}

/** The call into WebAssembly that is running. A step may call another player's, so they nest. */
let current: { readonly game: Game; readonly errors: unknown[] };

const encoder = /* @__PURE__ */ new Encoder({ ignoreUndefined: true });
const decoder = /* @__PURE__ */ new Decoder();

/** Makes a call that may come back to `game`, and then throws the first error that the game threw. */
export function callWith<T>(game: Game, call: () => T): T {
  const [outer, errors] = [current, [] as unknown[]];
  current = { game, errors };
  let result: T | undefined;
  try {
    result = call();
  } catch (error) {
    errors.push(error);
  }
  current = outer;
  if (errors.length > 0) throw errors[0];
  return result as T;
}

/** An error that unwound through WebAssembly would leave its object locked for good. */
function guard<T>(fallback: T, call: (game: Game) => T): T {
  try {
    return call(current.game);
  } catch (error) {
    current.errors.push(error);
    return fallback;
  }
}

/** Gives whether the step teleported. */
export function step(
  state: object,
  input: object,
  dt: number,
  isReplay: boolean,
  isNeutral: boolean,
  serverTime: number | undefined,
): boolean {
  let hasTeleported = false;
  const teleport = (): void => void (hasTeleported = true);
  guard(undefined, (game) => game.step(state, input, { dt, isReplay, isNeutral, serverTime, teleport }));
  return hasTeleported;
}

export function pose(state: object): number[] {
  return guard([], (game) => poseNumbers((game.pose ?? defaultPose)(state)));
}

function defaultPose({ x, y, angle }: Partial<Pose>): Pose {
  return { x: checkNumber('state.x', x), y: checkNumber('state.y', y), angle };
}

export function sample(): object {
  return guard(neutral(), (game) => game.input!());
}

export function neutral(): object {
  return current.game.neutral;
}

export function pack(value: unknown, isInput: boolean): Uint8Array {
  return throwingText(() => encoder.encode(isInput ? conform(value, neutral()) : value));
}

export function unpack(bytes: Uint8Array, isInput: boolean): unknown {
  // `bytes` is a view of WebAssembly's memory, and a decoded binary field would be one too.
  const decode = (): unknown => decoder.decode(bytes.slice());
  return throwingText(() => (isInput ? conform(decode(), neutral()) : decode()));
}

function throwingText<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    // eslint-disable-next-line @typescript-eslint/only-throw-error -- WebAssembly reads it as a string.
    throw (error as Error).message;
  }
}
