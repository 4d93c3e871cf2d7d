// A WebSocket to an ACMI host, which reconnects by itself.

import { MotionSyncError } from '../error.js';

/** `ended` means that the host said it has no more. It is still tried again. Later versions may add states. */
export type ConnectionState =
  'connecting' | 'connected' | 'reconnecting' | 'ended' | 'closed' | (string & {});

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 3000;
/** A Motion Sync host sends this last. */
const END_LINE = '// end of stream\n';

interface Receiver {
  ingest(data: ArrayBuffer | string): void;
  reconnected(): void;
}

export function socketUrl(url: string, password: string | undefined): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.protocol !== 'ws:' && parsed?.protocol !== 'wss:')
    throw new MotionSyncError('BAD_ARGUMENT', 'a live address must begin with ws:// or wss://');
  if (typeof WebSocket === 'undefined')
    throw new MotionSyncError(
      'UNSUPPORTED',
      'there is no WebSocket: use Node 22, or `Live.create` and `ingest`',
    );
  // A page cannot set a header. The host reads `+` as itself, so `URLSearchParams` would not do.
  if (password) parsed.search += `${parsed.search ? '&' : ''}password=${encodeURIComponent(password)}`;
  parsed.hash = '';
  return parsed.href;
}

export class Socket {
  state: ConnectionState = 'connecting';
  #socket!: WebSocket;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #delay = FIRST_DELAY_MS;

  constructor(
    private readonly url: string,
    private readonly receiver: Receiver,
  ) {
    this.#dial();
  }

  #dial(): void {
    const [socket, began] = [new WebSocket(this.url), performance.now()];
    let last: unknown;
    this.#socket = socket;
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      this.state = 'connected';
      this.receiver.reconnected();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => this.receiver.ingest((last = data));
    // Node reports a refused connection as an error alone, and browsers as an error and a close.
    socket.onerror = socket.onclose = () => {
      this.#detach();
      if (this.state === 'connected') {
        this.state = typeof last === 'string' && last.endsWith(END_LINE) ? 'ended' : 'reconnecting';
        if (performance.now() - began > MAX_DELAY_MS) this.#delay = FIRST_DELAY_MS;
      }
      this.#retry = setTimeout(() => this.#dial(), this.#delay);
      this.#delay = Math.min(2 * this.#delay, MAX_DELAY_MS);
    };
  }

  #detach(): void {
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onerror = this.#socket.onclose = null;
  }

  close(): void {
    this.state = 'closed';
    clearTimeout(this.#retry);
    this.#detach();
    this.#socket.close();
  }
}
