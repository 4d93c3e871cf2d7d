// What a game sees of its connection to a relay.

import { asBytes, messageBytes } from '../encode.js';
import { checkTime, MotionSyncError, wrongType } from '../error.js';
import { initSync, RelaySession } from '../generated/relay.js';
import packed from '../generated/relay.packed.js';
import type { Movement } from '../message.js';
import { checkOptions } from '../options.js';
import type { RemotePlayers } from '../players.js';
import { start } from '../start.js';
import { checkToken, MESSAGE_OPTIONS, routesOf, toSettings } from './config.js';
import type { MessageOptions, RelayConfig } from './config.js';
import { Driver } from './driver.js';
import type { NamedEvent, RelayEvents } from './events.js';
import { splitPairs, toPairs, toProperties } from './properties.js';
import type { Properties, PropertyChanges, RosterEntry } from './properties.js';
import { Room } from './room.js';
import type { TransportName } from './transport.js';

/** Whether a client is connected. Later versions may add states. */
export type ConnectionState = 'connecting' | 'connected' | 'reconnecting' | 'closed' | (string & {});

/** The counts are since the client began, and the rest are of its present connection. */
export interface ConnectionStats {
  /** The median of the last eight pings. */
  readonly roundTripMs: number | undefined;
  /** The share, from 0 to 1, of the relay's last 128 datagrams that did not come. */
  readonly loss: number;
  /** How far the relay lets us see, if it has a limit. */
  readonly viewRadius: number | undefined;
  /** How often it has been let in again. */
  readonly reconnects: number;
  /** Payload, on both channels. */
  readonly bytesSent: number;
  readonly bytesReceived: number;
  /** The part of `bytesReceived` that came in datagrams. */
  readonly datagramBytesReceived: number;
  /** How many movements and other messages a second the relay allows, if it has said. */
  readonly maxMessagesPerSecond: number | undefined;
  /** How many bytes a second it allows, if it has said. */
  readonly maxBytesPerSecond: number | undefined;
  /**
   * How much of our game messages the relay is holding back, because someone in the room cannot take them
   * this fast. Send less while it is above 0.
   */
  readonly heldBytes: number;
}

/** In the order in which ../../wasm/src/session.rs gives them. */
const STATS: readonly (keyof ConnectionStats)[] = [
  'roundTripMs',
  'loss',
  'viewRadius',
  'reconnects',
  'bytesSent',
  'bytesReceived',
  'datagramBytesReceived',
  'maxMessagesPerSecond',
  'maxBytesPerSecond',
  'heldBytes',
];

type Listeners = { [Name in keyof RelayEvents]: Set<(event: RelayEvents[Name]) => void> };

let instance: unknown;

/** An error in the game's code is the game's to see, and must not stop the connection. */
function guarded(call: () => void): void {
  try {
    call();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

/**
 * A connection to one of a relay's rooms. It starts connecting at once, by WebTransport or else WebSocket, and
 * reconnects by itself. What is sent meanwhile is kept as far as that makes sense.
 */
export class RelayClient {
  readonly #session: RelaySession;
  readonly #driver: Driver;
  readonly #room: Room;
  readonly #attached = new Set<RemotePlayers>();
  readonly #maxBytes: number;
  #closeReason: MotionSyncError | undefined;
  readonly #listeners: Listeners = {
    connected: new Set(),
    joined: new Set(),
    moved: new Set(),
    left: new Set(),
    message: new Set(),
    cue: new Set(),
    moveRefused: new Set(),
    corrected: new Set(),
    state: new Set(),
    rosterChanged: new Set(),
    hostChanged: new Set(),
    propertiesChanged: new Set(),
    propertiesRefused: new Set(),
    reconnecting: new Set(),
    disconnected: new Set(),
  };

  /** `address` is `host:port` or an `https://` URL. A `ws://` or `wss://` URL means WebSocket alone. */
  constructor(address: string, config: RelayConfig = {}) {
    instance ??= start(packed, initSync);
    this.#session = new RelaySession(toSettings(config), performance.now());
    this.#room = new Room(this.#session);
    this.#maxBytes = this.#session.max_message_bytes();
    this.#driver = new Driver(this.#session, routesOf(address, config), config, (event) => this.#emit(event));
    this.#driver.pump();
  }

  #emit(named: NamedEvent): void {
    const [name, event] = named;
    this.#room.note(named);
    if (name === 'disconnected') {
      this.#closeReason = event.reason;
      const isUnseen = event.reason.code !== 'CLOSED' && this.#listeners.disconnected.size === 0;
      if (isUnseen) console.error(`motionsync: ${event.reason.message}`);
    }
    for (const players of this.#attached) guarded(() => this.#room.apply(named, players));
    for (const listener of [...this.#listeners[name]]) guarded(() => listener(event as never));
  }

  /** Calls `listener` for each event of this name, until the function that it gives is called. */
  on<Name extends keyof RelayEvents>(name: Name, listener: (event: RelayEvents[Name]) => void): () => void {
    if (!Object.hasOwn(this.#listeners, name)) {
      throw wrongType('name', `one of ${Object.keys(this.#listeners).join(', ')}`, 'BAD_ARGUMENT');
    }
    if (typeof listener !== 'function') throw wrongType('listener', 'a function');
    this.#listeners[name].add(listener);
    return () => void this.#listeners[name].delete(listener);
  }

  /** Gives our id once connected, or fails with the reason why the client ended. Nothing needs to wait for it. */
  ready(): Promise<string> {
    return new Promise((resolve, reject) => {
      if (this.#closeReason) return reject(this.#closeReason);
      if (this.state === 'connected') return resolve(this.id!);
      const stops = [
        this.on('connected', ({ id }) => (stop(), resolve(id))),
        this.on('disconnected', ({ reason }) => (stop(), reject(reason))),
      ];
      const stop = (): void => stops.forEach((off) => off());
    });
  }

  /**
   * Passes joins, moves, cues and leaves on to `players`, starting with the room as it is. Each entity's `data`
   * becomes its properties, with a player's `name` unless a property has that key.
   *
   * Advance them on the clock of `performance.now()`. The function that it gives ends that, and makes
   * everyone leave.
   */
  attach<Cue>(players: RemotePlayers<Cue>): () => void {
    if (typeof players?.ingest !== 'function') throw wrongType('players', 'a RemotePlayers');
    if (!this.#attached.has(players)) this.#room.introduce(players);
    this.#attached.add(players);
    return () => {
      if (this.#attached.delete(players)) this.#room.ids.forEach((id) => players.leave(id));
    };
  }

  /** Tells the room how the local player moved. With no connection, the newest movement is kept for the next. */
  send(movement: Movement): void {
    this.#session.send(undefined, messageBytes(movement, this.#maxBytes), performance.now());
    this.#driver.pump();
  }

  /** The same for another entity of ours, which others know as `<our id>/<entity>`. */
  sendAs(entity: string, movement: Movement): void {
    this.#session.send(checkEntity(entity), messageBytes(movement, this.#maxBytes), performance.now());
    this.#driver.pump();
  }

  /** Takes an entity that `sendAs` made out of the room. */
  remove(entity: string): void {
    this.#session.remove(checkEntity(entity));
    this.#driver.pump();
  }

  /** Sends text or bytes of the game's own, reliably and in order. With no connection, up to 64 wait for the next. */
  sendMessage(data: string | ArrayBufferView | ArrayBufferLike, options: MessageOptions = {}): void {
    const bytes = typeof data === 'string' ? new TextEncoder().encode(data) : asBytes(data);
    if (!bytes) throw wrongType('data', 'text or bytes: use JSON.stringify for an object');
    checkOptions(options, MESSAGE_OPTIONS);
    const { t, entity, onlyFor, onlyForServer } = options;
    this.#session.send_message(bytes, t, entity, onlyFor, onlyForServer === true, performance.now());
    this.#driver.pump();
  }

  /**
   * Sends up to 1,000 bytes of input to a server that moves our player. It goes at once, and may be lost or
   * overtaken. It is dropped while there is no connection.
   */
  sendInput(data: ArrayBufferView | ArrayBufferLike): void {
    const bytes = asBytes(data);
    if (!bytes) throw wrongType('data', 'bytes');
    this.#session.send_input(bytes);
    this.#driver.pump();
  }

  /**
   * Changes the local player's properties, which may take 1 KiB. Everyone can read them, ourselves too, once
   * the relay has taken them. They are sent again after each reconnection.
   */
  setProperties(changes: PropertyChanges): void {
    this.#session.set_properties(undefined, toPairs(changes));
    this.#driver.pump();
  }

  /** The same for another entity of ours. If `sendAs` has not made it yet, they wait. */
  setEntityProperties(entity: string, changes: PropertyChanges): void {
    this.#session.set_properties(checkEntity(entity), toPairs(changes));
    this.#driver.pump();
  }

  /** Changes the room's properties, which may take 16 KiB. The last change to reach the relay wins. */
  setRoomProperties(changes: PropertyChanges): void {
    this.#session.set_room_properties(toPairs(changes));
    this.#driver.pump();
  }

  /** A copy of the properties of a player or another entity. */
  properties(id: string): Properties {
    if (typeof id !== 'string') throw wrongType('id', 'a string');
    return toProperties(this.#session.properties(id));
  }

  /** A copy of the room's own properties. */
  roomProperties(): Properties {
    return toProperties(this.#session.properties(undefined));
  }

  /** Every player in the room, ourselves too, in the order in which they joined. The view radius does not apply. */
  roster(): RosterEntry[] {
    return splitPairs<string>(this.#session.players()).map(([id, name]) => ({ id, name }));
  }

  /** The id of the room's host, who is the player that has been in it longest. */
  get host(): string | undefined {
    return this.#session.host();
  }

  /** Replaces the token that later connections show, before the old one expires. */
  setToken(token: string): void {
    this.#session.set_token(checkToken(token));
    this.#driver.sources.token = token;
  }

  /** Leaves the room for good. What was sent is still delivered. */
  close(): void {
    this.#session.close(performance.now());
    this.#driver.pump();
  }

  get state(): ConnectionState {
    return this.#session.state();
  }

  /** The id that others know us by, from the first connection on. */
  get id(): string | undefined {
    return this.#session.id();
  }

  /** What carries the present connection. */
  get transport(): TransportName | undefined {
    return this.#driver.transport?.name;
  }

  /** The round trip, loss and traffic. */
  stats(): ConnectionStats {
    const numbers = this.#session.stats();
    const entries = STATS.map((name, at) => [name, Number.isNaN(numbers[at]) ? undefined : numbers[at]]);
    return Object.fromEntries(entries) as ConnectionStats;
  }

  /** What the relay's clock reads, once a ping has come back. It is the clock of every `t` that is received. */
  relayTime(now: number = performance.now()): number | undefined {
    return this.#session.relay_time(checkTime(now));
  }
}

function checkEntity(entity: string): string {
  if (typeof entity !== 'string') throw wrongType('entity', 'a string');
  return entity;
}
