// A player of the two office examples: a walker with a name and a hat.

import Phaser from 'phaser';

export interface Look {
  name: string;
  skin: string;
}

export const SKINS: Record<string, number> = {
  red: 0xff6b6b,
  green: 0x5ee08a,
  blue: 0x6bb5ff,
  gold: 0xffd166,
};

export class Avatar extends Phaser.GameObjects.Sprite {
  readonly label: Phaser.GameObjects.Text;
  readonly hat: Phaser.GameObjects.Triangle;

  constructor(scene: Phaser.Scene) {
    super(scene, 0, 0, 'walker-0');
    scene.add.existing(this);
    this.hat = scene.add.triangle(0, 0, 0, 16, 11, 0, 22, 16);
    this.label = scene.add.text(0, 0, '', { font: '13px sans-serif' }).setOrigin(0.5, 1);
    const follow = (): void => {
      this.hat.setPosition(this.x, this.y - 20).setVisible(this.visible);
      this.label.setPosition(this.x, this.y - 30).setVisible(this.visible);
    };
    scene.events.on('postupdate', follow);
    this.once('destroy', () => scene.events.off('postupdate', follow));
  }

  dress({ name, skin }: Look): this {
    this.label.setText(name);
    this.hat.setFillStyle(SKINS[skin] ?? 0xffffff);
    return this;
  }
}
