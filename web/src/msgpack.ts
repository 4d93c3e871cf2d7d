// Plain values to MessagePack, which is how they cross into the core.
// A library for this would take a tenth of the size budget.

import { MotionSyncError } from './error.js';

/** Past the most that the core's own limit can be set to. It stops an object that contains itself. */
const MOST_NESTING = 101;
const FIRST_BYTES = 4096;

let bytes = new Uint8Array(FIRST_BYTES);
let view = new DataView(bytes.buffer);
let end = 0;
let limit = 0;

export function tooManyBytes(limit: number): MotionSyncError {
  return new MotionSyncError('TOO_MANY_BYTES', `the message is over the limit of ${limit} bytes`);
}

/** The result is overwritten by the next call. */
export function pack(value: unknown, mostBytes: number): Uint8Array {
  end = 0;
  limit = mostBytes;
  write(value, 0);
  if (end > limit) throw tooManyBytes(limit);
  return bytes.subarray(0, end);
}

/** Leaves room for any number or header too. */
function reserve(count: number): void {
  if (end > limit) throw tooManyBytes(limit);
  if (end + count + 9 <= bytes.length) return;
  const larger = new Uint8Array(2 * (end + count + 9));
  larger.set(bytes);
  bytes = larger;
  view = new DataView(bytes.buffer);
}

function writeHeader(length: number, short: number, shortest: number, wide: number): void {
  if (length < shortest) {
    bytes[end++] = short | length;
  } else if (length < 0x10000) {
    bytes[end] = wide;
    view.setUint16(end + 1, length);
    end += 3;
  } else {
    bytes[end] = wide + 1;
    view.setUint32(end + 1, length);
    end += 5;
  }
}

function writeNumber(value: number): void {
  const start = end + 1;
  if (value !== (value | 0)) {
    const isShort = Math.fround(value) === value;
    if (isShort) view.setFloat32(start, value);
    else view.setFloat64(start, value);
    bytes[end] = isShort ? 0xca : 0xcb;
    end += isShort ? 5 : 9;
  } else if (value >= -32 && value < 128) {
    bytes[end++] = value;
  } else {
    const isShort = value >= -0x8000 && value < 0x8000;
    if (isShort) view.setInt16(start, value);
    else view.setInt32(start, value);
    bytes[end] = isShort ? 0xd1 : 0xd2;
    end += isShort ? 3 : 5;
  }
}

function writeText(text: string): void {
  if (text.length > limit) throw tooManyBytes(limit);
  reserve(3 * text.length);
  const start = end;
  writeHeader(text.length, 0xa0, 32, 0xda);
  const target = bytes;
  let at = end;
  let seen = 0;
  for (let index = 0; index < text.length; index++) seen |= target[at++] = text.charCodeAt(index);
  end = at;
  if (seen < 0x80) return;
  const encoded = new TextEncoder().encode(text);
  end = start;
  writeHeader(encoded.length, 0xa0, 32, 0xda);
  bytes.set(encoded, end);
  end += encoded.length;
}

function write(value: unknown, depth: number): void {
  reserve(0);
  if (typeof value === 'number') {
    writeNumber(value);
  } else if (typeof value === 'string') {
    writeText(value);
  } else if (typeof value === 'boolean') {
    bytes[end++] = value ? 0xc3 : 0xc2;
  } else if (typeof value === 'bigint') {
    if (value < -(2n ** 63n) || value >= 2n ** 64n) return writeText(String(value));
    bytes[end] = value < 0 ? 0xd3 : 0xcf;
    view.setBigUint64(end + 1, value);
    end += 9;
  } else if (typeof value !== 'object' || value === null) {
    bytes[end++] = 0xc0;
  } else if (depth > MOST_NESTING) {
    throw new MotionSyncError('TOO_DEEP', 'the message is nested deeper than the limit, or contains itself');
  } else if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = value as ArrayLike<unknown>;
    writeHeader(list.length, 0x90, 16, 0xdc);
    for (let index = 0; index < list.length; index++) write(list[index], depth + 1);
  } else {
    const keys = Object.keys(value);
    writeHeader(keys.length, 0x80, 16, 0xde);
    for (const key of keys) {
      writeText(key);
      write((value as Record<string, unknown>)[key], depth + 1);
    }
  }
}
