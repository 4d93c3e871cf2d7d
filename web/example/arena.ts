// The one scene. `create` has all that Motion Sync asks of a game.

import type { MotionSyncPlugin } from 'motionsync/phaser';
import type { RelayClient, RelayCue } from 'motionsync/relay';
import Phaser from 'phaser';

import { drawFloor, drawWalker, FLOOR, ripple, Walker } from './art.js';

const SPEED = 200;
const HELP = 'Arrows, WASD or the pointer to run. Space to wave. T to teleport.';

export class Arena extends Phaser.Scene {
  /** The `mapping` in the game's settings. */
  declare motion: MotionSyncPlugin<RelayCue, { name?: unknown }>;
  hero!: Walker;
  readonly #relay: RelayClient;
  #keys!: Record<string, Phaser.Input.Keyboard.Key>;
  #status!: Phaser.GameObjects.Text;

  constructor(relay: RelayClient) {
    super('arena');
    this.#relay = relay;
  }

  create(): void {
    drawWalker(this);
    drawFloor(this);
    this.hero = new Walker(this).setPlayer('you', 'you', 0xffffff).setPosition(FLOOR.centerX, FLOOR.centerY);

    // The sprite only faces sideways. With four facings it would run backwards on a steep diagonal.
    this.motion.players.setConfig({ facings: 'two' });
    this.motion.connect(this.#relay);
    this.motion.show(() => new Walker(this), {
      turn: 'flip',
      animation: (player) => (player.moving ? 'walk' : 'idle'),
      onData: (walker, { name }, { id }) => walker.setPlayer(id, typeof name === 'string' ? name : id),
      onCue: (walker, cue) => cue.text === 'wave' && ripple(walker),
    });
    const local = this.motion.report(this.hero, this.#relay);

    const keyboard = this.input.keyboard!;
    this.#keys = keyboard.addKeys('UP,DOWN,LEFT,RIGHT,W,A,S,D') as Record<string, Phaser.Input.Keyboard.Key>;
    keyboard.on('keydown-SPACE', ({ repeat }: KeyboardEvent) => {
      if (repeat || this.#relay.state !== 'connected') return;
      ripple(this.hero);
      this.#relay.sendMessage('wave', { t: performance.now() });
    });
    keyboard.on('keydown-T', () => {
      this.hero.setRandomPosition(FLOOR.x, FLOOR.y, FLOOR.width, FLOOR.height);
      local.teleport();
    });
    const style = { font: '15px sans-serif', color: '#9fb0c8' };
    this.add.text(FLOOR.left, FLOOR.bottom + 14, HELP, style);
    this.#status = this.add.text(FLOOR.left, FLOOR.top - 28, '', style);
    this.time.addEvent({ delay: 500, startAt: 499, loop: true, callback: () => this.#showStatus() });
  }

  override update(): void {
    const way = this.#steering().scale((SPEED * Math.min(this.game.loop.rawDelta, 250)) / 1000);
    const { hero } = this;
    hero.x = Phaser.Math.Clamp(hero.x + way.x, FLOOR.left, FLOOR.right);
    hero.y = Phaser.Math.Clamp(hero.y + way.y, FLOOR.top, FLOOR.bottom);
    if (way.x !== 0) hero.flipX = way.x < 0;
    hero.play(way.length() > 0 ? 'walk' : 'idle', true);
  }

  #steering(): Phaser.Math.Vector2 {
    const pointer = this.input.activePointer;
    if (pointer.isDown) {
      const way = (pointer.positionToCamera(this.cameras.main) as Phaser.Math.Vector2).subtract(this.hero);
      return way.length() > 8 ? way.normalize() : way.reset();
    }
    const held = (...names: string[]): number => Number(names.some((name) => this.#keys[name]!.isDown));
    const [x, y] = [held('RIGHT', 'D') - held('LEFT', 'A'), held('DOWN', 'S') - held('UP', 'W')];
    return new Phaser.Math.Vector2(x, y).normalize();
  }

  #showStatus(): void {
    const { state, transport } = this.#relay;
    const roundTrip = this.#relay.stats().roundTripMs?.toFixed(0) ?? '?';
    const delay = this.motion.players.stats().delayMs.toFixed(0);
    const link =
      state === 'connected' ? `${transport}, round trip ${roundTrip} ms, delay ${delay} ms` : state;
    this.#status.setText(`Phaser ${Phaser.VERSION}, ${link}`);
  }
}
