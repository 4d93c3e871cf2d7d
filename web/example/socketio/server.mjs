// An ordinary socket.io server. It knows nothing of Motion Sync, and passes on each move as it comes.

import { once } from 'node:events';
import { createServer } from 'node:http';

import { Server } from 'socket.io';

const players = new Map();

function onConnection(socket) {
  const { name, skin } = socket.handshake.auth;
  const look = { name: String(name).slice(0, 20), skin: String(skin).slice(0, 20) };
  const player = { playerId: socket.id, ...look, x: 450, y: 310, anim: 'idle' };
  socket.emit('currentPlayers', [...players.values()]);
  socket.broadcast.emit('newPlayer', player);
  players.set(socket.id, player);

  socket.on('playerMovement', (move) => {
    if (!Number.isFinite(move?.x) || !Number.isFinite(move.y)) return;
    Object.assign(player, { x: move.x, y: move.y, anim: move.anim === 'walk' ? 'walk' : 'idle' });
    socket.broadcast.emit('playerMoved', player);
  });
  socket.on('disconnect', () => {
    players.delete(socket.id);
    socket.broadcast.emit('disconnected', socket.id);
  });
}

/** Listens on loopback, and serves the game's page with the `page` middleware. */
export async function listen(port, page) {
  const server = createServer(page);
  new Server(server).on('connection', onConnection);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server.address().port;
}
