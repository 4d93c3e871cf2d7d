// Compiles a WebAssembly module that is carried in the script, deflated and in base64.
// A .wasm file would need an `await`, which CommonJS servers cannot do, and a rule in most bundlers.

import inflate from 'tiny-inflate';

import { MotionSyncError } from './error.js';

export interface Packed {
  readonly length: number;
  readonly base64: string;
}

export function start<T>(packed: Packed, instantiate: (options: { module: BufferSource }) => T): T {
  const deflated = Uint8Array.from(atob(packed.base64), (character) => character.charCodeAt(0));
  const module = new Uint8Array(packed.length);
  inflate(deflated, module);
  try {
    return instantiate({ module });
  } catch (cause) {
    const hint = "a Content-Security-Policy must allow 'wasm-unsafe-eval'";
    throw new MotionSyncError('UNSUPPORTED', `WebAssembly does not start (${hint}): ${String(cause)}`, {
      cause,
    });
  }
}
