// The example's pictures, which are drawn here so that it needs no files.

import Phaser from 'phaser';

/** The game's settings that all these examples share. */
export const SCREEN: Phaser.Types.Core.GameConfig = {
  width: 980,
  height: 700,
  backgroundColor: '#11151c',
  scale: { mode: Phaser.Scale.FIT, autoCenter: Phaser.Scale.CENTER_BOTH },
  audio: { noAudio: true },
};

/** The same floor as in the native demo, whose players may join. */
export const FLOOR = new Phaser.Geom.Rectangle(0, 0, 900, 620);
const STRIDES = [0, 5, 0, -5];

export function drawFloor(scene: Phaser.Scene): void {
  const lines = scene.add.graphics().fillStyle(0x1b2230).fillRectShape(FLOOR).lineStyle(1, 0x283248);
  for (let x = 0; x <= FLOOR.right; x += 60) lines.lineBetween(x, 0, x, FLOOR.bottom);
  for (let y = 0; y <= FLOOR.bottom; y += 60) lines.lineBetween(0, y, FLOOR.right, y);
  lines.setDepth(-1);
  scene.cameras.main.centerOn(FLOOR.centerX, FLOOR.centerY);
}

/** White, to be tinted, and facing right. */
export function drawWalker(scene: Phaser.Scene): void {
  if (scene.anims.exists('walk')) return;
  const frames = STRIDES.map((stride, index) => {
    const pen = scene.make.graphics({}, false);
    pen
      .fillStyle(0xaaaaaa)
      .fillEllipse(12 + stride, 32, 10, 7)
      .fillEllipse(20 - stride, 32, 10, 7);
    pen.fillStyle(0xffffff).fillCircle(16, stride ? 15 : 16, 14);
    pen.fillStyle(0x11151c).fillCircle(19, 13, 2.5).fillCircle(26, 13, 2.5);
    pen.generateTexture(`walker-${index}`, 32, 36).destroy();
    return { key: `walker-${index}` };
  });
  scene.anims.create({ key: 'walk', frames, frameRate: 12, repeat: -1 });
  scene.anims.create({ key: 'idle', frames: frames.slice(0, 1) });
}

export function ripple({ scene, x, y }: Walker): void {
  const ring = scene.add.circle(x, y, 18).setStrokeStyle(2, 0xffe08a);
  scene.tweens.add({ targets: ring, scale: 3, alpha: 0, duration: 600, onComplete: () => ring.destroy() });
}

/** A sprite with a name over it. */
export class Walker extends Phaser.GameObjects.Sprite {
  readonly label: Phaser.GameObjects.Text;

  constructor(scene: Phaser.Scene, labelHeight = 20) {
    super(scene, 0, 0, 'walker-0');
    scene.add.existing(this);
    this.label = scene.add.text(0, 0, '', { font: '12px sans-serif' }).setOrigin(0.5, 1).setDepth(1);
    this.carry(this.label, labelHeight);
  }

  /** Keeps `part` this far above the sprite, and hides and destroys it together with the sprite. */
  carry(part: Phaser.GameObjects.Text | Phaser.GameObjects.Shape, height: number): void {
    const { events } = this.scene;
    const follow = (): unknown => part.setPosition(this.x, this.y - height).setVisible(this.visible);
    events.on('postupdate', follow);
    this.once('destroy', () => (events.off('postupdate', follow), part.destroy()));
  }

  setPlayer(id: string, name: string, colour: number = colourOf(id)): this {
    this.label.setText(name).setColor(Phaser.Display.Color.ValueToColor(colour).rgba);
    return this.setName(id).setTint(colour);
  }
}

function colourOf(id: string): number {
  const hash = [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);
  return Phaser.Display.Color.HSLToColor((hash * 0.618) % 1, 0.7, 0.62).color;
}
