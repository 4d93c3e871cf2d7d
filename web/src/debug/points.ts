// Draws each player's buffered points in the game's world.

import type Phaser from 'phaser';

import type { RemotePlayers } from '../players.js';

const SHOWN_COLOUR = 0x7d8ba1;
const SCHEDULED_COLOUR = 0x5ee08a;
const SIZE_PX = 4;

type Pen = (x: number, y: number, colour: number) => void;

function drawPoints(players: RemotePlayers, square: Pen): void {
  for (const { id } of players.all) {
    const { shown = [], scheduled = [] } = players.inspect(id) ?? {};
    for (const { x, y } of shown) square(x - SIZE_PX / 2, y - SIZE_PX / 2, SHOWN_COLOUR);
    for (const { x, y } of scheduled) square(x - SIZE_PX / 2, y - SIZE_PX / 2, SCHEDULED_COLOUR);
  }
}

export function drawOnCanvas(players: RemotePlayers, context: CanvasRenderingContext2D): void {
  context.save();
  drawPoints(players, (x, y, colour) => {
    context.fillStyle = `#${colour.toString(16)}`;
    context.fillRect(x, y, SIZE_PX, SIZE_PX);
  });
  context.restore();
}

/** Draws after each of the scene's updates, until the returned function is called. */
export function drawInScene(players: () => RemotePlayers, scene: Phaser.Scene): () => void {
  const graphics = scene.add.graphics().setDepth(Number.MAX_SAFE_INTEGER);
  const draw = (): void => {
    graphics.clear();
    drawPoints(players(), (x, y, colour) => graphics.fillStyle(colour).fillRect(x, y, SIZE_PX, SIZE_PX));
  };
  scene.sys.events.on('postupdate', draw);
  return () => {
    scene.sys.events.off('postupdate', draw);
    graphics.destroy();
  };
}
