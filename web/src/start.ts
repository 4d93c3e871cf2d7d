// Compiles a WebAssembly module that is carried in the script, compressed and in base64.
// A .wasm file would need an `await`, which CommonJS servers cannot do, and a rule in most bundlers.

import { decompressFile } from 'js-lzma';

import { MotionSyncError } from './error.js';

interface Packed {
  readonly length: number;
  readonly base64: string;
}

export function start<T>(packed: Packed, instantiate: (options: { module: BufferSource }) => T): T {
  const [compressed, module] = [atob(packed.base64), new Uint8Array(packed.length)];
  let [read, written] = [0, 0];
  decompressFile(
    { readByte: () => compressed.charCodeAt(read++) },
    { writeByte: (byte) => (module[written++] = byte) },
  );
  try {
    return instantiate({ module });
  } catch (cause) {
    const hint = "a Content-Security-Policy must allow 'wasm-unsafe-eval'";
    throw new MotionSyncError('UNSUPPORTED', `WebAssembly does not start (${hint}): ${String(cause)}`, {
      cause,
    });
  }
}
