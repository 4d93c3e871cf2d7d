// The messages, as plain objects.

import { encodeObject } from './encode.js';
import { wrongType } from './error.js';

/** Names a player or a game. An integer is the same as its decimal text: `7` is `'7'`. */
export type Id = string | number | bigint;

/** Where a player is. A channel that is left out keeps its last value. */
export interface Pose {
  x: number;
  y: number;
  /** An aim in radians, blended the short way round. */
  angle?: number;
  /** Up to 8 numbers, blended. */
  values?: ArrayLike<number>;
  /** An integer, such as an animation, held until it changes. */
  state?: number;
}

/** A pose, some time after its message's start. V1 has no offsets. */
export interface Point extends Pose {
  offsetMs?: number;
}

/** How the player is expected to go on after a message's last point. Rates are per second, and 0 is left out. */
export interface Forecast {
  /** How long it holds if no other message comes. */
  durationMs?: number;
  /** How long the sender has lately had to wait before it could report a change. */
  delayMs?: number;
  vx?: number;
  vy?: number;
  ax?: number;
  ay?: number;
  angleRate?: number;
  valueRates?: ArrayLike<number>;
}

/** How one player moved, or is about to: what a client sends up. It is V1 without `moveInfo`. */
export interface Movement {
  moveList: readonly Point[];
  moveInfo?: {
    version: number;
    seq: number;
    durationMs: number;
    planned?: boolean;
    teleports?: number;
    /** Earlier positions, oldest first and with offsets below 0. They fill the gap that a lost message leaves. */
    history?: readonly { x: number; y: number; offsetMs: number }[];
    forecast?: Forecast;
  };
  /** The sender's clock in milliseconds at offset 0. */
  t?: number;
}

/** What a server sends down: a movement, and whose it is. */
export interface Message extends Movement {
  momoId: Id;
  game?: Id;
}

/** Encodes a message or a movement as a MessagePack map. For JSON, use `JSON.stringify`. */
export function toMsgpack(message: Movement | Message): Uint8Array<ArrayBuffer> {
  return encodeObject(message).slice();
}

export function idText(id: Id, field = 'id', code?: string): string {
  if (typeof id === 'string') return id;
  if (typeof id === 'bigint' || Number.isInteger(id)) return String(BigInt(id));
  throw wrongType(field, 'a string or an integer', code);
}
