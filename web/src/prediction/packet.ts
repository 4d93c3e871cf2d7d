// Tells prediction's packets from a game's other messages.

import { asBytes } from '../encode.js';
import { wrongType } from '../error.js';

/** Bytes, as any transport hands them over. */
export type Packet = ArrayBufferView | ArrayBufferLike;

/** No JSON, MessagePack or UTF-8 text starts with this byte. */
const TAG = 0xc1;

/** Whether `data` is for a `Predictor` or an `Authority`, on a socket that also carries other messages. */
export function isPredictionPacket(data: unknown): data is Packet {
  return asBytes(data)?.[0] === TAG;
}

export function packetBytes(packet: Packet): Uint8Array {
  const bytes = asBytes(packet);
  if (!bytes) throw wrongType('packet', 'bytes', 'MALFORMED');
  return bytes;
}
