// The connection that `motion.predict` sends inputs over, and takes states from.

import { wrongType } from '../error.js';
import { isPredictionPacket, type Packet } from './packet.js';

type Send = (packet: Uint8Array<ArrayBuffer>) => void;

type Socket = Pick<
  WebSocket,
  'readyState' | 'binaryType' | 'send' | 'addEventListener' | 'removeEventListener'
>;

/** What is needed of a `RelayClient`. */
interface Relay {
  sendInput: Send;
  on(name: 'state', listener: (event: { readonly data: Uint8Array }) => void): () => void;
}

/**
 * A WebSocket, a relay client, or a function that sends a packet. With a function, the game passes the
 * server's packets to the predictor's `receive` itself.
 */
export type Channel = Send | Socket | Relay;

const OPEN = 1;

export function openChannel(to: Channel, receive: (packet: Packet) => void): { send: Send; close(): void } {
  if (typeof to === 'function') return { send: (packet) => to(packet), close() {} };
  if (isRelay(to))
    return { send: (packet) => to.sendInput(packet), close: to.on('state', ({ data }) => receive(data)) };
  if (typeof to?.addEventListener !== 'function' || typeof to.readyState !== 'number')
    throw wrongType(
      'to',
      "a WebSocket, a relay client, or a function such as (p) => socket.emit('input', p)",
    );

  const listener = ({ data }: MessageEvent): unknown => isPredictionPacket(data) && receive(data);
  // A Blob can only be read later.
  to.binaryType = 'arraybuffer';
  to.addEventListener('message', listener);
  return {
    // The next packet repeats what this one had, so nothing is lost while the socket connects.
    send: (packet) => to.readyState === OPEN && to.send(packet),
    close: () => to.removeEventListener('message', listener),
  };
}

function isRelay(to: Socket | Relay): to is Relay {
  return typeof (to as Partial<Relay>)?.sendInput === 'function';
}
