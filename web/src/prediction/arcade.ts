// Steps one Arcade body on its own, from any state, so that it can be replayed.

import type Phaser from 'phaser';

import { wrongType } from '../error.js';
import type { Step, Tick } from './rules.js';

/** What the Arcade step keeps of a body. A game adds its own fields, such as timers. */
export interface ArcadeState {
  /** The game object's position. */
  x: number;
  y: number;
  /** The body's velocity. */
  vx: number;
  vy: number;
  /** The rotation in radians. Only a state that starts with one keeps it, and the angular velocity too. */
  angle?: number;
  angularVelocity?: number;
  /** Whether the body stands on something. The step writes it. */
  onFloor?: boolean;
  /** The body's `blocked` and `touching` flags. The step writes them. */
  contacts?: number;
}

/**
 * What a Phaser game does in `update`: it reads `body.blocked` and sets the velocity or the acceleration.
 * Any other setting of the body that it changes, it must set on every call.
 */
export type ArcadeControl<State, Input> = (
  body: Phaser.Physics.Arcade.Body,
  input: Readonly<Input>,
  state: State,
  tick: Tick,
) => void;

type Collidable = Phaser.Types.Physics.Arcade.ArcadeColliderType;
type Hero = Phaser.GameObjects.GameObject & { x: number; y: number; rotation: number };

const SIDES = ['down', 'up', 'left', 'right'] as const;

/**
 * A step that moves `hero`'s body with Arcade physics, and collides it with `walls`: static bodies, static
 * groups and tilemap layers. Phaser's own loop no longer moves that body.
 *
 * Everything that changes is in the state, so a server can use one `hero` for all its players.
 */
export function arcade<State extends ArcadeState, Input>(
  hero: Hero,
  walls: Collidable | readonly Collidable[],
  control: ArcadeControl<State, Input>,
): Step<State, Input> {
  const body = hero?.body as Phaser.Physics.Arcade.Body | undefined;
  if (!body?.acceleration) throw wrongType('hero', 'a game object with a dynamic Arcade body');
  if (Object(walls) !== walls) throw wrongType('walls', 'a static body, a group, a tilemap layer or a list');
  if (typeof control !== 'function') throw wrongType('control', 'a function');
  // A list is kept and not copied, so that the game can add walls later.
  const list = (Array.isArray(walls) ? walls : [walls]) as Collidable[];
  body.moves = false;

  return (state, input, tick) => {
    const drawn = { x: hero.x, y: hero.y, rotation: hero.rotation };
    // As many as Phaser would run. With longer steps, a fast body passes through thin walls.
    const parts = Math.max(1, Math.round(body.world.fps * tick.dt));
    try {
      restore(hero, body, state);
      control(body, input, state, tick);
      body.moves = true;
      for (let part = 0; part < parts; part++) {
        body.preUpdate(true, tick.dt / parts);
        for (const wall of list) body.world.collide(hero, wall);
        body.postUpdate();
      }
      save(hero, body, state);
    } finally {
      body.moves = false;
      Object.assign(hero, drawn);
    }
  };
}

function restore(hero: Hero, body: Phaser.Physics.Arcade.Body, state: ArcadeState): void {
  const { x, y, vx = 0, vy = 0, angle = hero.rotation, angularVelocity = 0, contacts = 0 } = state;
  Object.assign(hero, { x, y, rotation: angle });
  body.stop().setVelocity(vx, vy).setAngularVelocity(angularVelocity);
  body.updateFromGameObject();
  body.rotation = (angle * 180) / Math.PI;
  [body.blocked, body.touching].forEach((flags, half) => {
    const bits = (contacts >> (4 * half)) & 0b1111;
    SIDES.forEach((side, bit) => (flags[side] = ((bits >> bit) & 1) === 1));
    flags.none = bits === 0;
  });
}

function save(hero: Hero, body: Phaser.Physics.Arcade.Body, state: ArcadeState): void {
  const flags = [body.blocked, body.touching].flatMap((each) => SIDES.map((side) => each[side]));
  Object.assign(state, {
    x: hero.x,
    y: hero.y,
    vx: body.velocity.x,
    vy: body.velocity.y,
    onFloor: body.blocked.down || body.touching.down,
    contacts: flags.reduce((bits, isSet, bit) => bits | (Number(isSet) << bit), 0),
  });
  if (state.angle !== undefined)
    Object.assign(state, { angle: hero.rotation, angularVelocity: body.angularVelocity });
}
