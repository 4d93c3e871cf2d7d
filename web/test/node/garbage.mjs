// Prints how many bytes of JavaScript heap a frame of 50 moving players takes.

import { getHeapStatistics } from 'node:v8';

import { RemotePlayers } from 'motionsync';

const FRAMES = 20_000;
const players = new RemotePlayers();
for (let momoId = 0; momoId < 50; momoId++) {
  const moveList = [0, 500_000].map((offsetMs) => ({ x: offsetMs / 7, y: 0, offsetMs, angle: 1.5 }));
  players.ingest({ momoId, moveList, moveInfo: { version: 2, seq: 1, durationMs: 500_000 } }, 0);
}

let now = 0;
function heapPerFrame() {
  const before = getHeapStatistics().used_heap_size;
  for (let frame = 0; frame < FRAMES; frame++) players.advance((now += 4));
  return (getHeapStatistics().used_heap_size - before) / FRAMES;
}

// The first rounds also hold the engine's compiled code.
for (let round = 0; round < 3; round++) heapPerFrame();
console.log(heapPerFrame());
