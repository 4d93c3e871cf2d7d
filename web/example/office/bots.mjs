// Players for the office examples, who join as ordinary clients.

import { setTimeout } from 'node:timers/promises';

import { Client } from '@colyseus/sdk';
import { io } from 'socket.io-client';

const SPEED = 200;
const FRAME_MS = 1000 / 60;

const CLIENTS = {
  async colyseus(url, look) {
    const room = await new Client(url).joinOrCreate('office', look);
    return { send: (move) => room.send('move', move), leave: () => room.connection.isOpen && room.leave() };
  },
  async socketio(url, look) {
    const socket = io(url, { auth: look, transports: ['websocket'], forceNew: true });
    await new Promise((resolve, reject) => socket.once('connect', resolve).once('connect_error', reject));
    return { send: (move) => socket.emit('playerMovement', move), leave: () => socket.close() };
  },
};

export async function joinBot(server, url, look) {
  const { send, leave } = await CLIENTS[server](url, look);
  let at = { x: 450, y: 310 };

  /** Sends a position each frame on the way, and then nothing. */
  async function walkTo(to, lastAnim = 'idle') {
    const [from, started] = [at, performance.now()];
    const duration = (1000 * Math.hypot(to.x - from.x, to.y - from.y)) / SPEED;
    for (let share = 0; share < 1;) {
      await setTimeout(FRAME_MS);
      share = Math.min((performance.now() - started) / duration, 1);
      at = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
      send({ ...at, anim: share < 1 ? 'walk' : lastAnim });
    }
  }
  return { walkTo, leave };
}

export async function wander({ walkTo }) {
  for (;;) {
    await walkTo({ x: 40 + 820 * Math.random(), y: 60 + 520 * Math.random() });
    await setTimeout(500 + 2000 * Math.random());
  }
}
