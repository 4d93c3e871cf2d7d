// Serves the page, and joins each WebSocket to the room through a delay. For start.mjs and for the tests.

import { fileURLToPath } from 'node:url';

import { WebSocketServer } from 'ws';

import { startVite } from '../example/servers.mjs';

const TICK_MS = 1000 / 60;
const BOT_X = 600;

/** `roundTripMs` is added to every connection, since loopback has no lag to hide. */
export async function startPlatformer({ phaser, port, roundTripMs, hasBot }) {
  const vite = await startVite(fileURLToPath(new URL('.', import.meta.url)), { phaser, port });
  const packageName = phaser === 3 ? 'phaser3' : 'phaser';
  const room = await (await vite.ssrLoadModule('/server.ts')).startRoom(packageName);
  const later = (action) => setTimeout(action, roundTripMs / 2);

  const sockets = new WebSocketServer({ noServer: true, maxPayload: 1000 });
  let joined = 0;
  const play = (socket) => {
    const player = room.join(`player-${++joined}`, (data) => later(() => socket.send(data)));
    const receive = (packet) => {
      try {
        player.receive(packet);
      } catch (error) {
        socket.close(1008, error.code);
      }
    };
    socket.on('message', (packet) => later(() => receive(packet)));
    socket.on('close', player.leave).on('error', () => socket.terminate());
  };
  vite.httpServer.on('upgrade', (request, stream, head) => {
    if (request.url === '/play') sockets.handleUpgrade(request, stream, head, play);
  });

  let bot;
  if (hasBot) {
    bot = await (await vite.ssrLoadModule('/bot.ts')).startBot((packet) => seat.receive(packet), packageName);
    const seat = room.join('bot', bot.receive, BOT_X);
  }
  const timer = setInterval(() => {
    bot?.frame(performance.now());
    // After the sockets have been read, so that a busy moment does not look like silent clients.
    setImmediate(() => room.tick(performance.now()));
  }, TICK_MS);

  const stop = () => (clearInterval(timer), sockets.clients.forEach((it) => it.terminate()), vite.close());
  return { url: vite.resolvedUrls.local[0], room, stop };
}
