// The level and the rules of movement. The browser and the server run this same file.

import type { Player } from 'motionsync';
import type { Rules, Tick } from 'motionsync/prediction';
import { arcade, type ArcadeState } from 'motionsync/prediction/arcade';
import type Phaser from 'phaser';

export const TILE = 32;
const MAP = [
  '#                            #',
  '#                            #',
  '#                            #',
  '#                            #',
  '#                            #',
  '#                            #',
  '#           ######           #',
  '#                            #',
  '#                            #',
  '#     ####          ####     #',
  '#                            #',
  '#                            #',
  '####         ####         ####',
  '#                            #',
  '#                            #',
  '######################   #####',
  '######################   #####',
];
export const WORLD = { width: TILE * MAP[0]!.length, height: TILE * MAP.length };
export const PHYSICS = { gravity: { x: 0, y: 1500 } };
export const HERO = { width: 22, height: 30 };
/** A server needs only the sizes of the textures. */
export const HEADLESS = {
  ...WORLD,
  arcade: PHYSICS,
  textures: { tile: [TILE, TILE], hero: [HERO.width, HERO.height] },
} as const;

const RUN_SPEED = 240;
const JUMP_SPEED = 620;
const MAX_FALL_SPEED = 800;
/** The speed changes gradually, so that a knock-back wears off. */
const ACCELERATION = 1800;
const RELOAD_STEPS = 30;

export interface State extends ArcadeState {
  facing: number;
  /** The steps until the next shot. */
  reload: number;
}

/** A shot names whom the shooter saw it hit, and the moment of that player that they were looking at. */
export const NEUTRAL = { left: false, right: false, jump: false, fire: false, target: '', seenAt: 0 };
export type Input = typeof NEUTRAL;

export const SPAWN: State = { x: 200, y: 465, vx: 0, vy: 0, facing: 1, reload: 0 };

/** Builds the level and a hero in `scene`, which must have the textures `tile` and `hero`. */
export function buildLevel(scene: Phaser.Scene, onShot: (state: State, input: Input, tick: Tick) => void) {
  const data = MAP.map((row) => [...row].map((tile) => (tile === '#' ? 0 : -1)));
  const map = scene.make.tilemap({ data, tileWidth: TILE, tileHeight: TILE });
  const walls = map.createLayer(0, map.addTilesetImage('tile')!).setCollision(0);
  const hero = scene.physics.add.sprite(SPAWN.x, SPAWN.y, 'hero').setMaxVelocity(1000, MAX_FALL_SPEED);

  const step = arcade<State, Input>(hero, walls, (body, input, state, tick) => {
    const direction = Number(input.right) - Number(input.left);
    const [wanted, most] = [direction * RUN_SPEED - body.velocity.x, ACCELERATION * tick.dt];
    body.velocity.x += Math.min(Math.max(wanted, -most), most);
    if (input.jump && body.blocked.down) body.setVelocityY(-JUMP_SPEED);
    state.facing = direction || state.facing;

    state.reload = Math.max(0, state.reload - 1);
    if (input.fire && state.reload === 0) {
      state.reload = RELOAD_STEPS;
      if (!tick.isReplay) onShot(state, input, tick);
    }
  });
  const pose = ({ x, y, facing }: State) => ({ x, y, state: facing });
  return { hero, rules: { state: SPAWN, neutral: NEUTRAL, step, pose } satisfies Rules<State, Input> };
}

/** A shot flies level, and ends at the first wall. */
export function shotEnd({ x, y, facing }: Pick<State, 'x' | 'y' | 'facing'>): number {
  const row = MAP[Math.floor(y / TILE)] ?? MAP[0]!;
  const column = Math.floor(x / TILE);
  return TILE * (facing > 0 ? row.indexOf('#', column) : row.lastIndexOf('#', column) + 1);
}

export function isHit(shooter: State, target: { x: number; y: number }): boolean {
  const isInReach = (target.x - shooter.x) * (shotEnd(shooter) - target.x) > 0;
  return isInReach && Math.abs(target.y - shooter.y) <= HERO.height / 2;
}

/** Whom a shot would hit, among the players as this client draws them. */
export function aim(shooter: State, others: Iterable<Player>): Pick<Input, 'target' | 'seenAt'> | undefined {
  const distance = ({ x }: Player): number => Math.abs(x - shooter.x);
  const [first] = [...others]
    .filter((other) => isHit(shooter, other))
    .sort((a, b) => distance(a) - distance(b));
  return first && { target: first.id, seenAt: first.dataTime ?? 0 };
}

/** What the server says besides movements and prediction's packets. */
export type Notice =
  | { type: 'left'; id: string }
  | { type: 'shot'; id: string; t: number; x: number; y: number; facing: number }
  | { type: 'hit'; rewindMs: number };
