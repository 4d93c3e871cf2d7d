// Where a local player's movements are sent.

import { wrongType } from '../error.js';
import type { Movement } from '../message.js';
import type { RemotePlayers } from '../players.js';

/** What the plugin needs of a relay client. */
export interface Connection<Cue = unknown> {
  send(movement: Movement): void;
  /** Feeds `players` until the returned function is called. */
  attach(players: RemotePlayers<Cue>): () => void;
}

/** A function, a relay client, or a WebSocket, which is sent JSON while it is open. */
export type Destination<Cue = unknown> =
  ((movement: Movement) => void) | Connection<Cue> | Pick<WebSocket, 'readyState' | 'send'>;

export interface Sink {
  state(): 'connecting' | 'open' | 'closed';
  send(movement: Movement): void;
}

/** By `readyState`. The rest are closing and closed. */
const SOCKET_STATES: readonly ('connecting' | 'open')[] = ['connecting', 'open'];

export function toSink<Cue>(to: Destination<Cue>): Sink {
  if (typeof to === 'function') return { state: () => 'open', send: (movement) => to(movement) };
  if (typeof to?.send === 'function') {
    if ('attach' in to) return { state: () => 'open', send: (movement) => to.send(movement) };
    // A socket that is still connecting would throw, and an error in a frame stops Phaser for good.
    const state = () => SOCKET_STATES[to.readyState] ?? 'closed';
    if (typeof to.readyState === 'number')
      return { state, send: (movement) => to.send(JSON.stringify(movement)) };
  }
  throw wrongType('to', "a WebSocket, a relay client, or a function such as (m) => socket.emit('move', m)");
}
