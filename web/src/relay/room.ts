// Who is in the room, so that players that are attached late see those who stand still.

import type { MotionSyncError } from '../error.js';
import type { RelaySession } from '../generated/relay.js';
import type { RemotePlayers } from '../players.js';
import { moved, type NamedEvent, type RelayEvents } from './events.js';

/** The timeline that the server's own entities share. */
const SERVER_TIMELINE = 'server';

/** @internal */
export class Room {
  readonly #joins = new Map<string, RelayEvents['joined']>();

  get ids(): string[] {
    return [...this.#joins.keys()];
  }

  note([name, event]: NamedEvent): void {
    if (name === 'joined') this.#joins.set(event.id, event);
    if (name === 'left') this.#joins.delete(event.id);
  }

  /** Tells `players` of every entity and its present state, as the relay tells a newcomer. */
  introduce(players: RemotePlayers, session: RelaySession): void {
    const at = performance.now();
    for (const [id, joined] of this.#joins) {
      apply(['joined', { ...joined, at }], players);
      const bytes = session.present_state(id, at);
      if (bytes) apply(moved('moved', id, bytes, at), players);
    }
  }
}

/** As `Event::apply_with_cues` of sync-core, whose players are in the other WebAssembly module. */
export function apply([name, event]: NamedEvent, players: RemotePlayers): void {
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
