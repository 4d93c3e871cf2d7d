// The client. It predicts its own hero, and shows the others from the server's movements.

import type { Player } from 'motionsync';
import { MotionSyncPlugin } from 'motionsync/phaser';
import { isPredictionPacket, Predictor } from 'motionsync/prediction';
import Phaser from 'phaser';

import { aim, buildLevel, HERO, PHYSICS, shotEnd, TILE, WORLD } from './rules.js';
import type { Input, Notice, State } from './rules.js';

type Shot = Pick<State, 'x' | 'y' | 'facing'>;

const HELP = 'Arrows to run and jump. Space to shoot. The outline is where the server last had you.';

class Level extends Phaser.Scene {
  me!: Predictor<State, Input>;
  motion!: MotionSyncPlugin<Shot>;
  hits = 0;
  #hero!: Phaser.GameObjects.Sprite;
  #outline!: Phaser.GameObjects.Rectangle;
  #status!: Phaser.GameObjects.Text;
  #socket!: WebSocket;
  #lastHit = '';

  create(): void {
    this.#drawTextures();
    const { hero, rules } = buildLevel(this, (state) => this.#drawShot(state));
    const others = new Map<string, Player>();
    const keys = this.input.keyboard!.createCursorKeys();
    // A tap can begin and end between two steps, so it is kept until a step has taken it.
    const taps = new Set<Phaser.Input.Keyboard.Key>();
    for (const key of [keys.up, keys.space]) key.on('down', () => taps.add(key));
    const input = (): Partial<Input> => {
      const [jump, fire] = [keys.up, keys.space].map((key) => taps.delete(key) || key.isDown);
      const shot = fire ? aim(this.me.state, others.values()) : undefined;
      return { left: keys.left.isDown, right: keys.right.isDown, jump, fire, ...shot };
    };

    const socket = (this.#socket = new WebSocket(`ws://${location.host}/play`));
    this.motion = new MotionSyncPlugin(this);
    this.me = this.motion.predict(hero, socket, new Predictor({ ...rules, input }));
    this.motion.show(() => this.add.sprite(0, 0, 'other'), {
      turn: 'none',
      onUpdate: (sprite, player) => sprite.setFlipX(player.state === -1),
      onJoin: (_, player) => others.set(player.id, player),
      onLeave: (_, player) => others.delete(player.id),
      onCue: (_, shot) => this.#drawShot(shot),
    });
    socket.onmessage = ({ data }) => isPredictionPacket(data) || this.#hear(JSON.parse(data));

    this.#hero = hero;
    this.#outline = this.add.rectangle(0, 0, HERO.width, HERO.height).setStrokeStyle(1, 0x7fd0ff);
    const style = { font: '15px sans-serif', color: '#9fb0c8' };
    this.add.text(TILE + 12, 12, HELP, style);
    this.#status = this.add.text(TILE + 12, 36, '', style);
  }

  override update(): void {
    const { state, serverState = state } = this.me;
    const { corrections, isWaiting } = this.me.stats();
    this.#hero.setFlipX(state.facing < 0);
    this.#outline.setPosition(serverState.x, serverState.y);
    const score = isWaiting ? 'Waiting for the server.' : `Corrections: ${corrections}. ${this.#lastHit}`;
    this.#status.setText(this.#socket.readyState === WebSocket.CLOSED ? 'Reload to play again.' : score);
  }

  #hear(notice: Notice | { type: undefined; momoId: string; moveList: [] }): void {
    if (notice.type === undefined) this.motion.ingest(notice);
    else if (notice.type === 'left') this.motion.leave(notice.id);
    else if (notice.type === 'shot') this.motion.cue(notice.id, notice, notice.t);
    else
      this.#lastHit = `Hits: ${++this.hits}, the last one judged ${notice.rewindMs.toFixed(0)} ms in the past.`;
  }

  #drawShot(shot: Shot): void {
    const line = this.add
      .graphics()
      .lineStyle(2, 0xffe08a)
      .lineBetween(shot.x, shot.y, shotEnd(shot), shot.y);
    this.tweens.add({ targets: line, alpha: 0, duration: 300, onComplete: () => line.destroy() });
  }

  #drawTextures(): void {
    const pen = this.make.graphics({}, false);
    pen
      .fillStyle(0x283248)
      .fillRect(0, 0, TILE, TILE)
      .fillStyle(0x34415e)
      .fillRect(1, 1, TILE - 2, TILE - 2);
    pen.generateTexture('tile', TILE, TILE);
    for (const [key, colour] of Object.entries({ hero: 0xffffff, other: 0xff9f6e })) {
      pen.clear().fillStyle(colour).fillRoundedRect(0, 0, HERO.width, HERO.height, 6);
      pen.fillStyle(0x11151c).fillCircle(11, 10, 2.5).fillCircle(18, 10, 2.5);
      pen.generateTexture(key, HERO.width, HERO.height);
    }
    pen.destroy();
  }
}

const game = new Phaser.Game({
  ...WORLD,
  backgroundColor: '#11151c',
  scale: { mode: Phaser.Scale.FIT, autoCenter: Phaser.Scale.CENTER_BOTH },
  audio: { noAudio: true },
  physics: { default: 'arcade', arcade: PHYSICS },
  scene: Level,
});

// For the browser's console.
Object.assign(window, { game });
