// Who is in the room, so that players that are attached late see those who stand still.

import type { MotionSyncError } from '../error.js';
import type { RemotePlayers } from '../players.js';
import type { Named, RelayEvents } from './events.js';

/** The timeline that the server's own entities share. */
const SERVER_TIMELINE = 'server';

type Entry = { joined: RelayEvents['joined']; moved?: RelayEvents['moved'] };

export class Room {
  readonly #entries = new Map<string, Entry>();

  get ids(): string[] {
    return [...this.#entries.keys()];
  }

  note([name, event]: Named): void {
    if (name === 'joined') this.#entries.set(event.id, { joined: event });
    if (name === 'left') this.#entries.delete(event.id);
    const entry = name === 'moved' && this.#entries.get(event.id);
    if (entry) entry.moved = event;
  }

  introduce(players: RemotePlayers): void {
    const past: [at: number, Named][] = [];
    for (const { joined, moved } of this.#entries.values()) {
      past.push([moved?.at ?? joined.at, ['joined', joined]]);
      if (moved) past.push([moved.at, ['moved', moved]]);
    }
    // At the times when they came, so that a path is picked up where it is by now. But players that
    // have heard anything since would take those times for a clock that steps back.
    const now = players.stats().messages > 0 ? performance.now() : undefined;
    for (const [at, named] of past.sort(([a], [b]) => a - b)) apply(named, players, now ?? at);
  }
}

/** As `Event::apply_with_cues` of sync-core, whose players are in the other WebAssembly module. */
export function apply([name, event]: Named, players: RemotePlayers, now?: number): void {
  try {
    if (name === 'moved') players.ingest(event.bytes, now ?? event.at);
    else if (name === 'left') players.leave(event.id, event.at);
    else if (name === 'cue') players.cue(event.id, event, event.t, event.at);
    else if (name === 'joined') {
      players.join(event.id, now ?? event.at);
      const isApart = event.isServers && (players.config.sharedTimeline ?? null) === null;
      if (isApart) players.setConfigFor(event.id, { sharedTimeline: SERVER_TIMELINE });
    }
  } catch (error) {
    // Otherwise a player who sends too much could raise an error in everyone else's game.
    if (!['TOO_MANY_ANCHORS', 'TOO_MANY_CUES'].includes((error as MotionSyncError).code)) throw error;
  }
}
