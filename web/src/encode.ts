// Converts any form of a message to MessagePack, which is how messages cross into the core.

import { Encoder } from '@msgpack/msgpack';

import { MotionSyncError, wrongType } from './error.js';

/** Just over the highest `maxNesting`, so that the core reports the game's own limit. */
const MAX_DEPTH = 102;

const encoder = /* @__PURE__ */ new Encoder({ useBigInt64: true, maxDepth: MAX_DEPTH + 1 });

/** The result is overwritten by the next call. */
export function encodeObject(value: unknown): Uint8Array<ArrayBuffer> {
  return encoder.encodeSharedRef(toPlain(value, 0));
}

/** The result may be overwritten by the next call. The size is checked in the form that was given. */
export function messageBytes(message: unknown, maxBytes: number): Uint8Array {
  const checkSize = (size: number): void => {
    if (size > maxBytes)
      throw new MotionSyncError('TOO_MANY_BYTES', `the message is over the limit of ${maxBytes} bytes`);
  };
  if (typeof message === 'string') {
    checkSize(message.length);
    // A character is one to three bytes, so most texts need no counting.
    if (3 * message.length > maxBytes) checkSize(new TextEncoder().encode(message).length);
    return encodeObject(parseJson(message));
  }
  const given = asBytes(message);
  const bytes = given ?? encodeObject(message);
  checkSize(bytes.length);
  // Node's `ws` hands over text as bytes. No MessagePack map starts like JSON or a byte order mark.
  const first = bytes[0]!;
  const isJson = first === 0x7b || first === 0xef || first === 0x20 || (first >= 9 && first <= 13);
  return given && isJson ? encodeObject(parseJson(new TextDecoder().decode(bytes))) : bytes;
}

export function asBytes(message: unknown): Uint8Array | undefined {
  if (message instanceof Uint8Array) return message;
  if (ArrayBuffer.isView(message))
    return new Uint8Array(message.buffer, message.byteOffset, message.byteLength);
  // The tag is used because `instanceof` fails for what an iframe or a test runner made.
  const tag = (message as { [Symbol.toStringTag]?: string } | undefined)?.[Symbol.toStringTag];
  if (tag === 'Blob')
    throw wrongType('message', "bytes and not a Blob: set the socket's binaryType to 'arraybuffer'");
  return tag?.endsWith('ArrayBuffer') ? new Uint8Array(message as ArrayBuffer) : undefined;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  } catch (cause) {
    throw new MotionSyncError('SYNTAX', `not valid JSON: ${(cause as Error).message}`, { cause });
  }
}

/** The encoder would write a typed array as bytes, wrap a huge integer around, and refuse a function. */
function toPlain(value: unknown, depth: number): unknown {
  if (typeof value === 'function' || typeof value === 'symbol') return null;
  if (typeof value === 'bigint') return value < -(2n ** 63n) || value >= 2n ** 64n ? String(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_DEPTH)
    throw new MotionSyncError('TOO_DEEP', 'the message is nested deeper than the limit, or contains itself');
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  if (Array.isArray(value)) return value.map((item) => toPlain(item, depth + 1));
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) copy[key] = toPlain(copy[key], depth + 1);
  return copy;
}
