// The things that a local player can be reported to.

import { wrongType } from '../error.js';
import type { Movement } from '../message.js';
import type { RemotePlayers } from '../players.js';

/** What the plugin needs of a relay client. */
export interface Connection<Cue = unknown> {
  send(movement: Movement): void;
  /** Feeds `players` until the function that it gives is called. */
  attach(players: RemotePlayers<Cue>): () => void;
}

/** A function, a relay client, or a WebSocket, which is sent JSON while it is open. */
export type Destination<Cue = unknown> =
  ((movement: Movement) => void) | Connection<Cue> | Pick<WebSocket, 'readyState' | 'send'>;

export interface Outlet {
  isOpen(): boolean;
  send(movement: Movement): void;
}

const WEBSOCKET_OPEN = 1;

export function outletTo<Cue>(to: Destination<Cue>): Outlet {
  if (typeof to === 'function') return { isOpen: () => true, send: (movement) => to(movement) };
  if (typeof to?.send === 'function') {
    if ('attach' in to) return { isOpen: () => true, send: (movement) => to.send(movement) };
    // One that is still connecting would throw, and an error in a frame stops Phaser for good.
    const isOpen = (): boolean => to.readyState === WEBSOCKET_OPEN;
    if (typeof to.readyState === 'number')
      return { isOpen, send: (movement) => to.send(JSON.stringify(movement)) };
  }
  throw wrongType('to', "a WebSocket, a relay client, or a function such as (m) => socket.emit('move', m)");
}
