// Who is in the room, so that players that are attached late see those who stand still.

import type { MotionSyncError } from '../error.js';
import type { RelaySession } from '../generated/relay.js';
import type { RemotePlayers } from '../players.js';
import { moved, type NamedEvent, type RelayEvents } from './events.js';
import { toProperties, withChanges, type Properties } from './properties.js';

/** The timeline that the server's own entities share. */
const SERVER_TIMELINE = 'server';

/** @internal */
export class Room {
  readonly #session: RelaySession;
  /** These properties follow the events. The session may already have dropped those of an entity that leaves. */
  readonly #entities = new Map<string, { joined: RelayEvents['joined']; properties: Properties }>();

  constructor(session: RelaySession) {
    this.#session = session;
  }

  get ids(): string[] {
    return [...this.#entities.keys()];
  }

  note([name, event]: NamedEvent): void {
    if (name === 'joined') {
      const properties = toProperties(this.#session.properties(event.id));
      this.#entities.set(event.id, { joined: event, properties });
    } else if (name === 'propertiesChanged' && event.id !== undefined) {
      const entity = this.#entities.get(event.id);
      if (entity) entity.properties = withChanges(entity.properties, event.changes);
    } else if (name === 'left') {
      this.#entities.delete(event.id);
    }
  }

  /** Tells `players` of every entity and its present state, as the relay tells a newcomer. */
  introduce(players: RemotePlayers): void {
    const at = performance.now();
    for (const [id, { joined }] of this.#entities) {
      this.apply(['joined', { ...joined, at }], players);
      const bytes = this.#session.present_state(id, at);
      if (bytes) this.apply(moved('moved', id, bytes, at), players);
    }
  }

  /** Passes on an event that has been noted. An entity's name and properties become its `data`. */
  apply(named: NamedEvent, players: RemotePlayers): void {
    applyMotion(named, players);
    const [type, event] = named;
    if ((type !== 'joined' && type !== 'propertiesChanged') || event.id === undefined) return;
    const entity = this.#entities.get(event.id);
    if (!entity) return;
    const [{ name }, { properties }] = [entity.joined, entity];
    players.setData(event.id, name === undefined ? properties : { name, ...properties }, null, event.at);
  }
}

/** As `Event::apply_with_cues` of sync-core, whose players are in the other WebAssembly module. */
function applyMotion([name, event]: NamedEvent, players: RemotePlayers): void {
  try {
    if (name === 'moved') players.ingest(event.bytes, event.at);
    else if (name === 'left') players.leave(event.id, event.at);
    else if (name === 'cue') players.cue(event.id, event, event.t, event.at);
    else if (name === 'joined' && event.isServers) players.joinTimeline(event.id, SERVER_TIMELINE, event.at);
    else if (name === 'joined') players.join(event.id, event.at);
  } catch (error) {
    // Otherwise a player who sends too much could raise an error in everyone else's game.
    if (!['TOO_MANY_ANCHORS', 'TOO_MANY_CUES'].includes((error as MotionSyncError).code)) throw error;
  }
}
