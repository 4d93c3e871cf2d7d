// The worker that holds one recording. The build turns this file into a string, which `channel.ts` starts.

import { MotionSyncError } from '../error.js';
import { Engine, initSync } from '../generated/acmi.js';
import packed from '../generated/acmi.packed.js';
import { start } from '../start.js';
import { host } from './host.js';
import { nodeModule } from './node.js';
import { PageStore } from './pages.js';
import type { Calls, Reply, Request, Source } from './protocol.js';

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** A live source keeps this much history, and then drops the oldest. */
const MAX_HISTORY_BYTES = 2 ** 31;
const MAX_HISTORY_BYTES_IN_MEMORY = 2 ** 28;
const PROGRESS_INTERVAL_MS = 50;

const port = nodeModule?.('worker_threads').parentPort;
const send = (reply: Reply): void => (port ?? self).postMessage(reply);
let engine: Engine;

function inputOf(source: Source): { size: number; read: NonNullable<typeof host.read>; close?: () => void } {
  if (typeof source === 'string') {
    const fs = nodeModule!('fs');
    const file = fs.openSync(source, 'r');
    const read = (position: number, into: Uint8Array) => fs.readSync(file, into, 0, into.length, position);
    return { size: fs.fstatSync(file).size, read, close: () => fs.closeSync(file) };
  }
  const slice = (from: number, to: number) =>
    source instanceof Uint8Array
      ? source.subarray(from, to)
      : new Uint8Array(new FileReaderSync().readAsArrayBuffer(source.slice(from, to)));
  return {
    size: source instanceof Uint8Array ? source.length : source.size,
    read(position, into) {
      const bytes = slice(position, position + into.length);
      into.set(bytes);
      return bytes.length;
    },
  };
}

const calls: Calls = {
  async open(source, settings) {
    start(packed, initSync);
    host.store = await PageStore.create(Infinity, Infinity);
    const { size, read, close } = inputOf(source);
    let [total, reported] = [0, -Infinity];
    host.read = (position, into) => {
      if (performance.now() - reported >= PROGRESS_INTERVAL_MS) {
        reported = performance.now();
        send({ progress: Math.min(total / size || 0, 1) });
      }
      const count = read(position, into);
      total += count;
      return count;
    };
    try {
      engine = Engine.open(size, settings);
    } finally {
      delete host.read;
      close?.();
    }
  },
  async live(settings) {
    start(packed, initSync);
    host.store = await PageStore.create(MAX_HISTORY_BYTES, MAX_HISTORY_BYTES_IN_MEMORY);
    engine = Engine.live(settings);
  },
  close: async () => host.store?.close(),
  ingest: (bytes, now) => engine.ingest(bytes, now),
  reconnected: () => engine.reconnected(),
  control: (command, value) => [engine.control(command, value), engine.numbers()],
  properties: () => engine.properties(),
  episodes: () => engine.episodes(),
  events: (from, to) => engine.events(from, to),
  trails: (from, to, spacing) => engine.trails(from, to, spacing),
  separation: (from, to) => engine.separation(from, to),
  groundSpeed: (life) => engine.groundSpeed(life),
  readDebrief: () => engine.readDebrief(),
  shots: (first) => engine.shots(first),
  log: (first) => engine.log(first),
  clip(from, to, lives) {
    try {
      engine.clip(from, to, lives);
      return new Blob(host.output, { type: 'text/plain' });
    } finally {
      host.output = [];
    }
  },
};

async function answer({ id, name, args }: Request): Promise<void> {
  try {
    send({ id, value: await (calls[name] as (...args: unknown[]) => unknown)(...args) });
  } catch (error) {
    const code = error instanceof MotionSyncError ? error.code : 'UNREADABLE';
    send({ id, code, message: error instanceof Error ? error.message : String(error) });
  }
}

if (port) port.on('message', (request: Request) => void answer(request));
else self.onmessage = ({ data }: MessageEvent<Request>) => void answer(data);
