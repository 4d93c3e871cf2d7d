// Opens transports when the session asks, and moves bytes and time between them and it.

import type { RelaySession } from '../generated/relay.js';
import { checkToken, digestsOf, routesOf, type RelayConfig } from './config.js';
import { dial, type Routes } from './dial.js';
import type { NamedEvent } from './events.js';
import { describe, type Transport } from './transport.js';

/** In the order of the codes that ../../wasm/src/session.rs gives them. */
const TRANSMITS = ['connect', 'stream', 'datagram', 'close'] as const;

/** The driver wakes at least this often, so a timer that is late shows how long the page was blocked. */
const MAX_SLEEP_MS = 500;

/** One attempt to connect, and the connection that it makes. */
interface Attempt {
  readonly cancel: AbortController;
  transport?: Transport;
  heard: 'nothing' | 'something';
}

export class Driver {
  readonly #session: RelaySession;
  readonly #routes: Routes;
  readonly #emit: (event: NamedEvent) => void;
  /** Where the token and the fingerprints come from. */
  sources: Pick<RelayConfig, 'token' | 'fingerprint'>;
  #attempt: Attempt | undefined;
  #last: Attempt | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #wakesAt: number | undefined;
  #turn: 'ours' | 'listeners' = 'ours';

  constructor(
    session: RelaySession,
    routes: Routes,
    { token, fingerprint }: RelayConfig,
    emit: (event: NamedEvent) => void,
  ) {
    this.#session = session;
    this.#routes = routes;
    this.sources = { token, fingerprint };
    this.#emit = emit;
  }

  get transport(): Transport | undefined {
    return this.#attempt?.transport;
  }

  /** Does what the session asks, and hands out its events. */
  pump(): void {
    const now = this.#catchUp();
    for (let bytes; (bytes = this.#session.poll_transmit(now));) {
      const [kind, payload] = [TRANSMITS[bytes[0]!], bytes.subarray(1) as Uint8Array<ArrayBuffer>];
      if (kind === 'stream') this.transport?.stream(payload);
      else if (kind === 'datagram') this.transport?.datagram?.(payload);
      else if (kind === 'close') this.#disconnect();
      else if (kind === 'connect') void this.#connect();
    }
    this.#setTimer(this.#session.poll_timeout());
    // A listener that sends comes back here, and must not put later events ahead of its own.
    if (this.#turn === 'listeners') return;
    this.#turn = 'listeners';
    for (let event; (event = this.#session.poll_event() as NamedEvent | undefined);) this.#emit(event);
    this.#turn = 'ours';
  }

  /**
   * Tells the session what has changed while the driver slept, and returns the time. After a long task, a
   * browser may run a timer before it delivers the messages that arrived meanwhile.
   */
  #catchUp(): number {
    const now = performance.now();
    if (this.#wakesAt !== undefined && now > this.#wakesAt) {
      this.#session.postpone_timeouts(now - this.#wakesAt);
      this.#wakesAt = undefined;
    }
    const maxDatagramSize = this.transport?.maxDatagramSize?.();
    if (maxDatagramSize) this.#session.limit_datagram_size(maxDatagramSize);
    return now;
  }

  #setTimer(at: number | undefined): void {
    if (at !== undefined && this.#wakesAt !== undefined && this.#wakesAt <= at) return;
    clearTimeout(this.#timer);
    this.#wakesAt = undefined;
    if (at === undefined) return;
    const now = performance.now();
    const sleep = Math.ceil(Math.min(Math.max(at - now, 0), MAX_SLEEP_MS));
    this.#wakesAt = Math.min(at, now + sleep);
    this.#timer = setTimeout(() => {
      this.#catchUp();
      this.#wakesAt = undefined;
      this.pump();
    }, sleep);
  }

  #disconnect(): void {
    this.#attempt?.cancel.abort();
    this.transport?.close();
    [this.#last, this.#attempt] = [this.#attempt, undefined];
  }

  /** The game's own relay, or another that its cluster has named. That one is reached in the same ways. */
  async #nextRelay(): Promise<[Routes, fingerprints: string | readonly string[] | undefined]> {
    const [address, websocketUrl, ...fingerprints] = this.#session.relay_to_dial();
    const { fingerprint } = this.sources;
    if (address === undefined)
      return [this.#routes, typeof fingerprint === 'function' ? await fingerprint() : fingerprint];
    const { webTransport, webSocket } = routesOf(address, { websocketUrl: websocketUrl || undefined });
    const routes = {
      webTransport: this.#routes.webTransport && webTransport,
      webSocket: this.#routes.webSocket && webSocket,
    };
    return [routes, fingerprint === undefined ? undefined : fingerprints];
  }

  /** WebTransport that opened and then carried nothing would otherwise win every race. */
  #withoutSilent(routes: Routes): Routes {
    const wasSilent = this.#last?.transport?.name === 'webtransport' && this.#last.heard === 'nothing';
    return wasSilent && routes.webSocket ? { webSocket: routes.webSocket } : routes;
  }

  async #connect(): Promise<void> {
    const attempt: Attempt = { cancel: new AbortController(), heard: 'nothing' };
    const { signal } = attempt.cancel;
    const report = (call: (now: number) => void): void => {
      if (signal.aborted) return;
      call(this.#catchUp());
      this.pump();
    };
    const lost = (detail: string, code = 0): void =>
      report((now) => this.#session.transport_lost(detail, code, now));
    this.#attempt = attempt;
    try {
      const { token } = this.sources;
      // This waits for a microtask, because the client's constructor may still be running.
      await Promise.resolve();
      if (typeof token === 'function') this.#session.set_token(checkToken(await token()));
      const [routes, fingerprints] = await this.#nextRelay();
      if (signal.aborted) return;
      attempt.transport = await dial(this.#withoutSilent(routes), digestsOf(fingerprints), signal);
    } catch (error) {
      return lost(describe(error));
    }
    const { transport } = attempt;
    if (signal.aborted) return transport.close();
    transport.listen({
      lost,
      receive: (bytes, isDatagram) => {
        attempt.heard = 'something';
        report((now) => this.#session.receive(bytes, isDatagram, now));
      },
    });
    report(() => this.#session.transport_opened(transport.datagram !== undefined));
  }
}
