// Follows a live source.

import { wrongType } from '../error.js';
import { Channel } from './channel.js';
import { checkedNow, Player, settingsOf, type ReadOptions } from './player.js';
import { Socket, socketUrl, type ConnectionState } from './socket.js';
import type { Frame, LiveState } from './types.js';

export interface LiveOptions extends ReadOptions {
  /** Follows this many milliseconds behind. By default the delay adapts to how the data arrives. */
  readonly fixedDelayMs?: number;
}

export interface ConnectOptions extends LiveOptions {
  readonly password?: string;
}

/** Follows a live source, and keeps its history. It begins following. */
export class Live extends Player<LiveState> {
  #socket: Socket | undefined;

  /** Follows a `ws://` or `wss://` host. It does not wait for the host, and reconnects by itself. */
  static async connect(url: string, options: ConnectOptions = {}): Promise<Live> {
    const settings = settingsOf(options, { fixedDelayMs: 'number', password: 'string' });
    const address = socketUrl(url, options.password);
    const live = await Live.#start(settings);
    try {
      live.#socket = new Socket(address, live);
    } catch (error) {
      await live.dispose();
      throw error;
    }
    return live;
  }

  /** For a transport of your own. Give its bytes to `ingest`. */
  static async create(options: LiveOptions = {}): Promise<Live> {
    return Live.#start(settingsOf(options, { fixedDelayMs: 'number' }));
  }

  static async #start(settings: string): Promise<Live> {
    const live = new Live(new Channel());
    try {
      await live.channel.call('live', settings);
      await live.control('look');
    } catch (error) {
      await live.dispose();
      throw error;
    }
    return live;
  }

  /** The state of the connection that `connect` made. */
  get connection(): ConnectionState | undefined {
    return this.#socket?.state;
  }

  /** Takes the next part of the stream, in any pieces. `now` is on the same clock as that of `advance`. */
  ingest(data: Uint8Array | ArrayBuffer | string, now: number = performance.now()): void {
    const bytes =
      typeof data === 'string'
        ? new TextEncoder().encode(data)
        : data instanceof ArrayBuffer
          ? new Uint8Array(data)
          : data;
    if (!(bytes instanceof Uint8Array)) throw wrongType('data', 'bytes or a string');
    // If the worker has stopped, the next `advance` says why.
    this.channel.call('ingest', bytes, checkedNow(now)).catch(() => {});
  }

  /** Says that the next bytes are from a new connection, which begins with a header and the whole state. */
  reconnected(): void {
    this.channel.call('reconnected').catch(() => {});
  }

  /** Seeks to the live edge, and follows. */
  goLive(): Promise<Frame<LiveState>> {
    return this.control('goLive');
  }

  override dispose(): Promise<void> {
    this.#socket?.close();
    return super.dispose();
  }
}
