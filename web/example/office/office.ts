// What the two office examples share: the floor and the local player. It has nothing of Motion Sync.

import Phaser from 'phaser';

import { drawFloor, drawWalker, FLOOR } from '../art.js';
import { Avatar, SKINS, type Look } from './avatar.js';

const SPEED = 200;

export interface Move {
  x: number;
  y: number;
  anim: string;
}

export abstract class Office extends Phaser.Scene {
  readonly look: Look = {
    name: new URLSearchParams(location.search).get('name') ?? 'guest',
    skin: Phaser.Utils.Array.GetRandom(Object.keys(SKINS)),
  };
  #hero!: Avatar;
  #keys!: Phaser.Types.Input.Keyboard.CursorKeys;
  #send: ((move: Move) => void) | undefined;
  #lastSent = '';

  /** Joins the server, and gives the function that reports the local player's moves. */
  abstract join(): Promise<(move: Move) => void>;

  async create(): Promise<void> {
    drawWalker(this);
    drawFloor(this);
    this.#hero = new Avatar(this).dress(this.look).setPosition(FLOOR.centerX, FLOOR.centerY);
    this.#keys = this.input.keyboard!.createCursorKeys();
    const help = 'Arrows to walk. Add ?debug to the address for statistics and a simulated bad link.';
    this.add.text(FLOOR.left, FLOOR.bottom + 14, help, { font: '15px sans-serif', color: '#9fb0c8' });
    this.#send = await this.join();
    this.events.emit('joined');
  }

  override update(): void {
    const [hero, { left, right, up, down }] = [this.#hero, this.#keys];
    const step = new Phaser.Math.Vector2(+right.isDown - +left.isDown, +down.isDown - +up.isDown);
    step.setLength((SPEED * Math.min(this.game.loop.rawDelta, 250)) / 1000);
    hero.x = Phaser.Math.Clamp(hero.x + step.x, FLOOR.left, FLOOR.right);
    hero.y = Phaser.Math.Clamp(hero.y + step.y, FLOOR.top, FLOOR.bottom);
    if (step.x !== 0) hero.flipX = step.x < 0;
    const move = { x: hero.x, y: hero.y, anim: step.length() > 0 ? 'walk' : 'idle' };
    hero.play(move.anim, true);

    // Like most games, it sends only when something has changed.
    if (!this.#send || JSON.stringify(move) === this.#lastSent) return;
    this.#lastSent = JSON.stringify(move);
    this.#send(move);
  }
}
