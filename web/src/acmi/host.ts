// What the WebAssembly module calls. A worker has one recording, so there is one of each.

import type { PageStore } from './pages.js';

interface Host {
  /** Returns the number of bytes that were read. */
  read?: (position: number, into: Uint8Array) => number;
  store?: PageStore;
  output: Uint8Array<ArrayBuffer>[];
}

export const host: Host = { output: [] };

export const readInput = (position: number, into: Uint8Array): number => host.read!(position, into);
export const writeOutput = (bytes: Uint8Array): void => void host.output.push(bytes.slice());
export const putPage = (key: number, page: Uint8Array): void => host.store!.put(key, page);
export const getPage = (key: number): Uint8Array => host.store!.get(key);
export const discardPage = (key: number): void => host.store!.discard(key);
export const milliseconds = (): number => performance.now();
