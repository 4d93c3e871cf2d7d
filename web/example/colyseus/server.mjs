// An ordinary Colyseus server. It knows nothing of Motion Sync, and sends a patch only when something changed.

import { Room, Server } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';

const Player = schema(
  { name: t.string(), skin: t.string(), x: t.number(), y: t.number(), anim: t.string() },
  'Player',
);
const State = schema({ players: t.map(Player) }, 'State');

class Office extends Room {
  state = new State();

  onCreate() {
    this.onMessage('move', ({ sessionId }, move) => {
      if (!Number.isFinite(move?.x) || !Number.isFinite(move.y)) return;
      const anim = move.anim === 'walk' ? 'walk' : 'idle';
      Object.assign(this.state.players.get(sessionId), { x: move.x, y: move.y, anim });
    });
  }

  onJoin({ sessionId }, { name, skin }) {
    const look = { name: String(name).slice(0, 20), skin: String(skin).slice(0, 20) };
    this.state.players.set(sessionId, new Player({ ...look, x: 450, y: 310, anim: 'idle' }));
  }

  onLeave({ sessionId }) {
    this.state.players.delete(sessionId);
  }
}

/** Listens on loopback, and serves the game's page with the `page` middleware. */
export async function listen(port, page) {
  const transport = new WebSocketTransport();
  const server = new Server({
    transport,
    greet: false,
    gracefullyShutdown: false,
    express: (app) => void app.use(page),
  });
  server.define('office', Office);
  await server.listen(port, '127.0.0.1');
  return transport.server.address().port;
}
