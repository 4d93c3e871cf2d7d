// Starts a worker, and calls it. Its source is carried in this script, so a bundler needs no rule for it.

import { MotionSyncError } from '../error.js';
import source from '../generated/acmi-worker.js';
import { nodeModule, type NodeWorker } from './node.js';
import type { Calls, Reply } from './protocol.js';

type Thread = Pick<NodeWorker, 'postMessage'> &
  Partial<Pick<NodeWorker, 'ref' | 'unref'>> & { terminate(): unknown };

let workerUrl: string | undefined;

function startThread(onReply: (reply: Reply) => void, onFailure: (cause: string) => void): Thread {
  if (nodeModule) {
    // With no flags of its own, it would inherit some that change how its source is read.
    const worker = new (nodeModule('worker_threads').Worker)(source, { eval: true, execArgv: [] });
    worker.on('message', onReply);
    worker.on('error', (error: Error) => onFailure(error.message));
    return worker;
  }
  const worker = new Worker(
    (workerUrl ??= URL.createObjectURL(new Blob([source], { type: 'text/javascript' }))),
  );
  worker.onmessage = ({ data }: MessageEvent<Reply>) => onReply(data);
  worker.onerror = ({ message }) =>
    onFailure(message || 'a Content-Security-Policy must allow `worker-src blob:`');
  return worker;
}

export class Channel {
  onProgress: ((share: number) => void) | undefined;
  readonly #thread: Thread;
  readonly #waiting = new Map<number, { resolve: (value: never) => void; reject: (error: Error) => void }>();
  #nextId = 0;
  #ended: Error | undefined;

  constructor() {
    this.#thread = startThread(
      (reply) => this.#receive(reply),
      (cause) => this.terminate(new MotionSyncError('UNSUPPORTED', `the worker has stopped: ${cause}`)),
    );
  }

  /** The worker answers calls in the order in which they are made. */
  call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>) {
    return new Promise<Awaited<ReturnType<Calls[Name]>>>((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      this.#thread.postMessage({ id: this.#nextId, name, args });
      this.#waiting.set(this.#nextId++, { resolve, reject });
      this.#thread.ref?.();
    });
  }

  #receive(reply: Reply): void {
    if ('progress' in reply) return this.#ended ? undefined : this.onProgress?.(reply.progress);
    const waiting = this.#waiting.get(reply.id);
    this.#waiting.delete(reply.id);
    // An idle worker must not keep Node running.
    if (this.#waiting.size === 0) this.#thread.unref?.();
    if ('code' in reply) waiting?.reject(new MotionSyncError(reply.code, reply.message));
    else waiting?.resolve(reply.value as never);
  }

  /** Lets the worker answer the calls so far and delete its file. Later calls fail. */
  async close(): Promise<void> {
    const closed = this.call('close').catch(() => {});
    this.#ended ??= new MotionSyncError('DISPOSED', 'it was used after dispose()');
    await closed;
    this.terminate(this.#ended);
  }

  /** Stops the worker in the middle of whatever it does. */
  terminate(reason: Error): void {
    this.#ended ??= reason;
    this.#thread.terminate();
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }
}
