// Opens whichever transport works, and WebTransport if both do.

import { describe, openWebSocket, openWebTransport, type Transport } from './transport.js';

/** A network that drops UDP says nothing. This leaves room for a handshake on a poor mobile link. */
const HEAD_START_MS = 1500;

/** An absent URL is not tried. */
export interface Routes {
  readonly webTransport?: string;
  readonly webSocket?: string;
}

export function dial(
  { webTransport, webSocket }: Routes,
  digests: Uint8Array<ArrayBuffer>[],
  cancelled: AbortSignal,
): Promise<Transport> {
  const waiting: [url: string, open: (signal: AbortSignal) => Promise<Transport>][] = [];
  if (webTransport) waiting.push([webTransport, (signal) => openWebTransport(webTransport, digests, signal)]);
  if (webSocket) waiting.push([webSocket, (signal) => openWebSocket(webSocket, signal)]);

  return new Promise((resolve, reject) => {
    const [race, failures, count] = [new AbortController(), [] as string[], waiting.length];
    const headStart = setTimeout(startNext, HEAD_START_MS);
    const endRace = (): void => (clearTimeout(headStart), race.abort());
    cancelled.addEventListener('abort', () => (endRace(), reject(new Error('it was given up'))));

    function startNext(): void {
      const [url, open] = waiting.shift() ?? [];
      open?.(race.signal).then(
        (transport) => {
          if (race.signal.aborted) return transport.close();
          endRace();
          resolve(transport);
        },
        (error) => {
          if (race.signal.aborted) return;
          if (failures.push(`${url}: ${describe(error).replace(/\.$/, '')}`) < count) return startNext();
          endRace();
          reject(new Error(`${failures.join('; ')}. Is the relay up, and does it allow this page's origin?`));
        },
      );
    }
    startNext();
  });
}
