// The messages as plain objects, and bringing any form of one to MessagePack.

import { MotionSyncError, wrongType } from './error.js';
import { pack, tooManyBytes } from './msgpack.js';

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

/** How one player moved, or is about to: what a client sends up. It is V1 without `moveInfo`. */
export interface Movement {
  moveList: readonly Point[];
  moveInfo?: { version: number; seq: number; durationMs: number; planned?: boolean; teleports?: number };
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
  return pack(message, 2 ** 30).slice();
}

export function idText(id: Id, field = 'id', code?: string): string {
  if (typeof id === 'string') return id;
  if (typeof id === 'bigint' || Number.isInteger(id)) return String(BigInt(id));
  throw wrongType(field, 'a string or an integer', code);
}

/** The result may be overwritten by the next call. The size is checked in the form that was given. */
export function messageBytes(message: unknown, limit: number): Uint8Array {
  if (typeof message === 'string') {
    // A character is one to three bytes, so most texts need no counting.
    const mayBeLong = message.length <= limit && 3 * message.length > limit;
    if ((mayBeLong ? new TextEncoder().encode(message) : message).length > limit) throw tooManyBytes(limit);
    return packJson(message);
  }
  const bytes = asBytes(message);
  if (!bytes) return pack(message, limit);
  if (bytes.length > limit) throw tooManyBytes(limit);
  // Node's `ws` hands over text as bytes. No MessagePack map starts like JSON or a byte order mark.
  const first = bytes[0]!;
  return first === 0x7b || first === 0xef || first === 0x20 || (first >= 9 && first <= 13)
    ? packJson(new TextDecoder().decode(bytes))
    : bytes;
}

export function asBytes(message: unknown): Uint8Array | undefined {
  if (message instanceof Uint8Array) return message;
  if (ArrayBuffer.isView(message))
    return new Uint8Array(message.buffer, message.byteOffset, message.byteLength);
  // By tag, since `instanceof` fails for what an iframe or a test runner made.
  const tag = (message as { [Symbol.toStringTag]?: string } | undefined)?.[Symbol.toStringTag];
  if (tag === 'Blob')
    throw wrongType('message', "bytes and not a Blob: set the socket's binaryType to 'arraybuffer'");
  return tag?.endsWith('ArrayBuffer') ? new Uint8Array(message as ArrayBuffer) : undefined;
}

function packJson(text: string): Uint8Array {
  let value: unknown;
  try {
    value = JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  } catch (cause) {
    throw new MotionSyncError('SYNTAX', `not valid JSON: ${(cause as Error).message}`, { cause });
  }
  return pack(value, Infinity);
}
