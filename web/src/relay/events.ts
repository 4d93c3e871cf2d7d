// What a relay client tells the game. The core calls the functions here to make the objects.

import { decode } from '@msgpack/msgpack';

import type { MotionSyncError } from '../error.js';
import type { Message } from '../message.js';
import { splitPairs, type PropertyChanges } from './properties.js';

/** Why an entity is no longer to be drawn. Later versions may add reasons. */
export type Departure = 'gone' | 'outOfView' | 'disconnected' | (string & {});

interface Arrival {
  /** When it arrived, on the clock of `performance.now()`. */
  readonly at: number;
}

interface Payload extends Arrival {
  readonly data: Uint8Array;
  /** `data`, read as UTF-8. */
  readonly text: string;
}

interface Move extends Arrival {
  readonly id: string;
  /** Its `t` is on the relay's clock. */
  readonly message: Message;
  /** The same as MessagePack, which `ingest` takes fastest. */
  readonly bytes: Uint8Array;
}

/** A game message that is to be shown when the rendered position of `id` reaches `t`. */
export interface RelayCue extends Payload {
  readonly id: string;
  readonly t: number;
}

/** The events by name. Later versions may add events and fields. */
export interface RelayEvents {
  /** The relay let us into `room`, under `id`. It comes again after each reconnection. */
  connected: { readonly id: string; readonly room: string };
  /** Another's entity is in the room, or has come into view. `isServers` if it is on the server's shared timeline. Only a player has a `name`. */
  joined: Arrival & { readonly id: string; readonly name: string | undefined; readonly isServers: boolean };
  /** Another's entity moved. */
  moved: Move;
  /** Another's entity is no longer to be drawn. */
  left: Arrival & { readonly id: string; readonly departure: Departure };
  /** A game message with no time, or no sender. `from` is absent for the server itself. */
  message: Payload & { readonly from: string | undefined };
  /** A cue as it arrives. Attached players hand out the same object when its moment is shown. */
  cue: RelayCue;
  /** The server refused a move of our entity `id`. `position` is the last that it accepted. */
  moveRefused: Arrival & { readonly id: string; readonly position: { x: number; y: number } | undefined };
  /** The server publishes one of our own entities, and this is what the others are shown. */
  corrected: Move;
  /** The server sent a state in answer to `sendInput`. */
  state: Arrival & { readonly data: Uint8Array };
  /** The roster has gained or lost a player. */
  rosterChanged: Arrival;
  /** The player `id` is now the room's host. It may be our own id. */
  hostChanged: Arrival & { readonly id: string };
  /** The properties of the entity `id` have changed, or the room's if there is no `id`. */
  propertiesChanged: Arrival & { readonly id: string | undefined; readonly changes: PropertyChanges };
  /** The relay did not take a change that we made to those properties. */
  propertiesRefused: Arrival & { readonly id: string | undefined; readonly detail: string };
  /** The connection ended or failed, and attempt number `attempt`, from 1, follows in `delayMs`. */
  reconnecting: { readonly reason: MotionSyncError; readonly attempt: number; readonly delayMs: number };
  /** The client has ended for good. It is the last event. */
  disconnected: { readonly reason: MotionSyncError };
}

export type NamedEvent = { [Name in keyof RelayEvents]: [Name, RelayEvents[Name]] }[keyof RelayEvents];

const decoder = new TextDecoder();

class LazyMove implements Move {
  #message: Message | undefined;

  constructor(
    readonly id: string,
    readonly bytes: Uint8Array,
    readonly at: number,
  ) {}

  get message(): Message {
    return (this.#message ??= decode(this.bytes) as Message);
  }
}

export function connected(id: string, room: string): NamedEvent {
  return ['connected', { id, room }];
}

export function joined(id: string, name: string | undefined, isServers: boolean, at: number): NamedEvent {
  return ['joined', { id, name, isServers, at }];
}

export function moved(name: 'moved' | 'corrected', id: string, bytes: Uint8Array, at: number): NamedEvent {
  return [name, new LazyMove(id, bytes, at)];
}

export function left(id: string, departure: Departure, at: number): NamedEvent {
  return ['left', { id, departure, at }];
}

export function message(from: string | undefined, data: Uint8Array, at: number): NamedEvent {
  return ['message', { from, data, text: decoder.decode(data), at }];
}

export function cue(id: string, data: Uint8Array, t: number, at: number): NamedEvent {
  return ['cue', { id, data, text: decoder.decode(data), t, at }];
}

export function moveRefused(id: string, x: number | undefined, y: number, at: number): NamedEvent {
  return ['moveRefused', { id, position: x === undefined ? undefined : { x, y }, at }];
}

export function state(data: Uint8Array, at: number): NamedEvent {
  return ['state', { data, at }];
}

export function rosterChanged(at: number): NamedEvent {
  return ['rosterChanged', { at }];
}

export function hostChanged(id: string, at: number): NamedEvent {
  return ['hostChanged', { id, at }];
}

export function propertiesChanged(id: string | undefined, pairs: unknown[], at: number): NamedEvent {
  return ['propertiesChanged', { id, changes: Object.fromEntries(splitPairs<null>(pairs)), at }];
}

export function propertiesRefused(id: string | undefined, detail: string, at: number): NamedEvent {
  return ['propertiesRefused', { id, detail, at }];
}

export function reconnecting(reason: MotionSyncError, attempt: number, delayMs: number): NamedEvent {
  return ['reconnecting', { reason, attempt, delayMs }];
}

export function disconnected(reason: MotionSyncError): NamedEvent {
  return ['disconnected', { reason }];
}
