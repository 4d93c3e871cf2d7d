// Hides the differences between Phaser's kinds of game object and physics body.

import type Phaser from 'phaser';

import { MotionSyncError } from '../error.js';

/** A sprite, an image, a shape, a container: any game object that has a position and can be hidden. */
export type Placeable = Phaser.GameObjects.GameObject & {
  x: number;
  y: number;
  rotation: number;
  visible: boolean;
};

/** The members that only some game objects have. */
interface Optional {
  flipX?: boolean;
  scaleX?: number;
  displayOriginX?: number;
  anims?: { play(key: string, ignoreIfPlaying: boolean): unknown; stop(): unknown };
  body?: Body | null;
  /** Spine only. */
  skeleton?: unknown;
  /** Matter only. */
  world?: { add(body: unknown): unknown; remove(body: unknown): unknown };
}

interface Body {
  enable?: boolean;
  moves?: boolean;
  directControl?: boolean;
  /** Matter only. */
  ignoreGravity?: boolean;
}

/** The offsets that `flip` has written. Any other offset is one that the game has set since. */
const flippedOffsets = new WeakMap<Body, number>();

/** Mirrors the image, and leaves the hitbox where it is. */
export function flip(object: Placeable, isFlipped: boolean): void {
  const parts = object as Optional;
  // A container has no `flipX`, and a Spine object has one that it does not draw.
  if (parts.flipX !== undefined && !('skeleton' in parts)) {
    parts.flipX = isFlipped;
    return;
  }
  if (parts.scaleX !== undefined && parts.scaleX < 0 !== isFlipped) parts.scaleX = -parts.scaleX;

  // Arcade multiplies a body's offset by the signed scale, but not its width. A static body never moves.
  const { displayOriginX = 0 } = parts;
  if (parts.body?.moves === undefined) return;
  const body = parts.body as Phaser.Physics.Arcade.Body;
  // A body that was added to a flipped object has taken its negative width.
  if (body.sourceWidth < 0) body.setSize(-body.sourceWidth, body.sourceHeight, false);
  if (isFlipped === (flippedOffsets.get(body) === body.offset.x)) return;
  body.offset.x = 2 * displayOriginX - body.offset.x;
  if (isFlipped) flippedOffsets.set(body, body.offset.x);
  else flippedOffsets.delete(body);
}

/** Without this, physics would add its gravity to each position that the plugin sets. */
export function suspendPhysics(object: Placeable): void {
  const { body } = object as Optional;
  if (body?.moves && !body.directControl) body.moves = false;
  if (body?.ignoreGravity === false) body.ignoreGravity = true;
}

export function playAnimation(object: Placeable, key: string | undefined): void {
  const { anims } = object as Optional;
  if (!anims) {
    const hint = 'play the animations of a container in `onUpdate`';
    throw new MotionSyncError('BAD_ARGUMENT', `\`animation\` needs \`make\` to return a sprite: ${hint}`);
  }
  if (key === undefined) anims.stop();
  else anims.play(key, true);
}

/** An object that is not in use is hidden, and its body is out of the physics world. */
export function setInUse(object: Placeable, isInUse: boolean): void {
  object.active = object.visible = isInUse;
  const { anims, body, world } = object as Optional;
  if (!isInUse) anims?.stop();
  if (body?.enable !== undefined) body.enable = isInUse;
  else if (body && isInUse) world?.add(body);
  else if (body) world?.remove(body);
}
