// Routes WebSocket messages and WebTransport datagrams through the simulated link.
// It changes the prototypes, because socket.io and Colyseus keep their own reference to the class.

/* eslint-disable @typescript-eslint/unbound-method -- Each saved method is called with its socket. */

import { DelayQueue } from './link.js';

export function hookSockets(): void {
  if (typeof WebSocket !== 'undefined') {
    delayIncoming(WebSocket.prototype);
    delayOutgoing(WebSocket.prototype);
  }
  if (typeof WebTransportDatagramDuplexStream !== 'undefined')
    delayDatagrams(WebTransportDatagramDuplexStream.prototype);
}

/** Makes a value for each key, once. */
function memoize<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

/** Gives each socket a first listener, which stops an event and dispatches a copy of it later. */
function delayIncoming(prototype: WebSocket): void {
  const [listen, copies] = [prototype.addEventListener, new WeakSet<Event>()];
  const intercept = memoize((socket: WebSocket) => {
    const queue = new DelayQueue(true);
    const hold = (event: Event): void => {
      if (copies.has(event) || !queue.isDelaying) return;
      event.stopImmediatePropagation();
      const copy = new (event.constructor as typeof Event)(event.type, event);
      copies.add(copy);
      queue.send(() => socket.dispatchEvent(copy));
    };
    for (const type of ['message', 'close']) listen.call(socket, type, hold);
    return queue;
  });

  prototype.addEventListener = function (this: WebSocket, ...args: Parameters<typeof listen>) {
    intercept(this);
    listen.apply(this, args);
  };
  for (const name of ['onmessage', 'onclose']) {
    const { set } = Object.getOwnPropertyDescriptor(prototype, name)!;
    Object.defineProperty(prototype, name, {
      set(this: WebSocket, handler: unknown) {
        intercept(this);
        set!.call(this, handler);
      },
    });
  }
}

function delayOutgoing(prototype: WebSocket): void {
  const { send, close } = prototype;
  const queueOf = memoize<WebSocket, DelayQueue>(() => new DelayQueue(true));
  const isDelayed = (socket: WebSocket): boolean =>
    socket.readyState === socket.OPEN && queueOf(socket).isDelaying;

  prototype.send = function (data) {
    if (!isDelayed(this)) return send.call(this, data);
    const copy = copyBytes(data);
    queueOf(this).send(() => this.readyState === this.OPEN && send.call(this, copy));
  };
  prototype.close = function (...args) {
    if (isDelayed(this)) queueOf(this).send(() => close.apply(this, args));
    else close.apply(this, args);
  };
}

/** The caller may use its buffer again as soon as the call returns. */
function copyBytes<Data>(data: Data): Data | Uint8Array<ArrayBuffer> {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  return data instanceof ArrayBuffer ? new Uint8Array(data).slice() : data;
}

function delayDatagrams(prototype: WebTransportDatagramDuplexStream): void {
  const delayWrites = (real: WritableStream): WritableStream => {
    const [queue, writer] = [new DelayQueue(false), real.getWriter()];
    // A datagram for a session that has ended in the meantime is simply lost.
    const send = (bytes: unknown): void => queue.send(() => writer.write(bytes).catch(() => {}));
    return new WritableStream({
      write: (bytes) => send(copyBytes(bytes)),
      close: () => writer.close(),
      abort: (reason) => writer.abort(reason),
    });
  };
  const delayReads = (real: ReadableStream): ReadableStream => {
    const { readable, writable } = new TransformStream();
    // The reader learns from `readable` that the session has ended.
    real.pipeTo(delayWrites(writable)).catch(() => {});
    return readable;
  };

  // Browsers have either `writable` or the newer `createWritable`.
  const wrappers = { readable: delayReads, writable: delayWrites, createWritable: delayWrites };
  for (const [name, wrap] of Object.entries(wrappers)) {
    const member: TypedPropertyDescriptor<unknown> = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
    const [original, delayed] = [member.get ?? member.value, memoize(wrap as (stream: object) => object)];
    if (typeof original !== 'function') continue;
    const hook = function (this: unknown, ...args: unknown[]): object {
      return delayed(original.apply(this, args) as object);
    };
    Object.defineProperty(prototype, name, member.get ? { get: hook } : { value: hook });
  }
}
