// A player of the two office examples: a walker with a name and a hat.

import type Phaser from 'phaser';

import { Walker } from '../art.js';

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

export class Avatar extends Walker {
  readonly hat: Phaser.GameObjects.Triangle;

  constructor(scene: Phaser.Scene) {
    super(scene, 30);
    this.hat = scene.add.triangle(0, 0, 0, 16, 11, 0, 22, 16);
    this.carry(this.hat, 20);
  }

  dress({ name, skin }: Look): this {
    this.label.setText(name);
    this.hat.setFillStyle(SKINS[skin] ?? 0xffffff);
    return this;
  }
}
