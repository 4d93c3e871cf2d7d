// The authoritative server. It moves every player, and judges each shot as the shooter saw it.

import { PoseHistory, type Message } from 'motionsync';
import { Authority, type Packet, type Tick } from 'motionsync/prediction';
import { headlessScene } from 'motionsync/prediction/arcade';

import { buildLevel, HEADLESS, isHit, SPAWN, WORLD } from './rules.js';
import type { Input, Notice, State } from './rules.js';

const KNOCK_BACK = { vx: 560, vy: -320 };
const RESPAWN = { ...SPAWN, y: 0 };

type Send = (data: string | Uint8Array) => void;

interface Player {
  readonly id: string;
  readonly send: Send;
  readonly authority: Authority<State, Input>;
  readonly history: PoseHistory;
  /** For those who join later. */
  lastMessage?: Message;
}

export async function startRoom(phaser?: string) {
  const scene = await headlessScene({ ...HEADLESS, phaser });
  const players = new Map<string, Player>();
  /** The player whose steps are running. One hero and one step serve them all. */
  let current: Player;
  const { rules } = buildLevel(scene, shoot);

  function tellOthers(from: Player, message: Message | Notice): void {
    for (const other of players.values()) if (other !== from) other.send(JSON.stringify(message));
  }

  function shoot(shooter: State, { target, seenAt }: Input, tick: Tick): void {
    const [{ x, y, facing }, t] = [shooter, tick.serverTime!];
    tellOthers(current, { type: 'shot', id: current.id, t, x, y, facing });

    const victim = players.get(target);
    const seen = victim?.history.at(seenAt);
    if (!victim || victim === current || !seen || !isHit(shooter, seen)) return;
    victim.authority.edit({ vx: KNOCK_BACK.vx * facing, vy: KNOCK_BACK.vy });
    current.send(JSON.stringify({ type: 'hit', rewindMs: t - seenAt } satisfies Notice));
  }

  function step(state: State, input: Input, tick: Tick): void {
    rules.step(state, input, tick);
    // The client does not know this rule, so it learns of the respawn from the server.
    if (state.y > WORLD.height + 200) {
      current.authority.teleport(RESPAWN);
      current.history.teleport(RESPAWN, tick.serverTime);
    } else current.history.record({ x: state.x, y: state.y }, tick.serverTime);
  }

  return {
    players,

    /** Gives what to call for each of the player's packets, and when they leave. */
    join(id: string, send: Send, x = SPAWN.x) {
      const authority = new Authority({ ...rules, step, state: { ...SPAWN, x } });
      const player = { id, send, authority, history: new PoseHistory() };
      for (const { lastMessage } of players.values()) if (lastMessage) send(JSON.stringify(lastMessage));
      players.set(id, player);
      return {
        receive: (packet: Packet) => authority.receive(packet),
        leave(): void {
          players.delete(id);
          tellOthers(player, { type: 'left', id });
        },
      };
    },

    tick(now: number): void {
      for (current of players.values()) {
        const { id, authority, send } = current;
        authority.advance(now);
        for (const packet of authority.poll()) send(packet);
        for (const movement of authority.movements())
          tellOthers(current, (current.lastMessage = { momoId: id, ...movement }));
      }
    },
  };
}
