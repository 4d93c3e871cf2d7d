// The game objects of remote players: pooled, placed, turned and animated.

import type Phaser from 'phaser';

import { MotionSyncError, wrongType } from '../error.js';
import type { Player } from '../player.js';
import type { Change, RemotePlayers } from '../players.js';
import { checkOptions } from '../options.js';

/** A sprite, an image, a shape, a container: any game object that has a place and can be hidden. */
export type Placeable = Phaser.GameObjects.GameObject & {
  x: number;
  y: number;
  rotation: number;
  visible: boolean;
};

/** How remote players' objects behave. Objects are used again, so dress one for its player in `onJoin`. */
export interface ShowOptions<Shown, Cue = unknown> {
  /**
   * `'angle'`, the default, rotates an object to its player's angle if they have one. `'heading'`
   * rotates it the way they go. `'flip'` mirrors it while they face left.
   */
  turn?: 'angle' | 'heading' | 'flip' | 'none';
  /** The key of the animation to play, asked each frame. Nothing stops the animation. */
  animation?: (player: Player) => string | null | undefined;
  /** Sorts players into kinds as they join. Each kind has its own pool, and is passed to `make`. */
  kind?: (player: Player) => string;
  /** A player appears, with an object that is new or was another's. It is already in place. */
  onJoin?: (object: Shown, player: Player) => void;
  /** Each frame, after the object is placed and before the scene's `update`. */
  onUpdate?: (object: Shown, player: Player) => void;
  /** The player's picture has reached a cue. */
  onCue?: (object: Shown, cue: Cue, player: Player) => void;
  /** A player disappears. The object is then hidden and kept for another, unless this destroys it. */
  onLeave?: (object: Shown, player: Player) => void;
}

const OPTIONS = {
  turn: ['angle', 'heading', 'flip', 'none'],
  animation: 'function',
  kind: 'function',
  onJoin: 'function',
  onUpdate: 'function',
  onCue: 'function',
  onLeave: 'function',
} as const satisfies Record<keyof ShowOptions<unknown>, unknown>;

/** What some game objects have and others lack. */
interface Optional {
  flipX?: boolean;
  scaleX?: number;
  anims?: { play(key: string, ignoreIfPlaying: boolean): unknown; stop(): unknown };
  body?: { enable?: boolean; moves?: boolean } | null;
  /** A Matter object's. */
  world?: { add(body: unknown): unknown; remove(body: unknown): unknown };
}

interface Member<Shown> {
  readonly player: Player;
  readonly object: Shown;
  readonly kind: string;
  animation: string | undefined;
  knownX: number;
  knownY: number;
}

export class Crowd<Shown extends Placeable, Cue> {
  readonly #make: (kind: string) => Shown;
  readonly #options: ShowOptions<Shown, Cue>;
  readonly #members = new Map<string, Member<Shown>>();
  readonly #pools = new Map<string, Shown[]>();
  readonly #firstRotations = new WeakMap<Shown, number>();

  constructor(make: (kind: string) => Shown, options: ShowOptions<Shown, Cue>) {
    if (typeof make !== 'function') throw wrongType('make', 'a function that makes a game object');
    checkOptions(options, OPTIONS);
    this.#make = make;
    this.#options = options;
  }

  get(id: string): Shown | undefined {
    return this.#members.get(id)?.object;
  }

  draw(players: RemotePlayers<Cue>, drawn: readonly Player[]): void {
    for (const change of players.changes) this.#apply(change, players.get(change.id));
    // Those who were there before this crowd was.
    if (this.#members.size !== drawn.length) drawn.forEach((player) => this.#admit(player));
    for (const member of this.#members.values()) {
      if (!member.object.scene) continue;
      this.#place(member);
      this.#options.onUpdate?.(member.object, member.player);
    }
  }

  /** Destroys every object, also those that are in no display list. */
  destroy(): void {
    for (const { object } of this.#members.values()) object.destroy();
    for (const pool of this.#pools.values()) pool.forEach((object) => object.destroy());
    this.#members.clear();
    this.#pools.clear();
  }

  #apply(change: Change<Cue>, player: Player | undefined): void {
    const member = this.#members.get(change.id);
    if (change.type === 'joined' && player) {
      this.#admit(player);
    } else if (change.type === 'cue' && member?.object.scene) {
      this.#place(member);
      this.#options.onCue?.(member.object, change.cue, member.player);
    } else if (change.type === 'left' && member) {
      this.#members.delete(change.id);
      this.#options.onLeave?.(member.object, member.player);
      if (!member.object.scene) return;
      setPresent(member.object, false);
      this.#pool(member.kind).push(member.object);
    }
  }

  #pool(kind: string): Shown[] {
    if (!this.#pools.has(kind)) this.#pools.set(kind, []);
    return this.#pools.get(kind)!;
  }

  #admit(player: Player): void {
    if (this.#members.has(player.id)) return;
    const kind = this.#options.kind?.(player) ?? '';
    const member = { player, object: this.#take(kind), kind, animation: undefined, knownX: NaN, knownY: NaN };
    this.#members.set(player.id, member);
    this.#place(member);
    this.#options.onJoin?.(member.object, player);
  }

  #take(kind: string): Shown {
    for (let object; (object = this.#pool(kind).pop());) {
      if (!object.scene) continue;
      setPresent(object, true);
      const turn = this.#options.turn ?? 'angle';
      if (turn === 'flip') flip(object, false);
      else if (turn !== 'none') object.rotation = this.#firstRotations.get(object) ?? 0;
      return object;
    }
    const object = this.#make(kind);
    if (!object?.scene) throw new MotionSyncError('BAD_ARGUMENT', '`make` must return a game object');
    this.#firstRotations.set(object, object.rotation);
    // Or Arcade physics would add its gravity to each position that we set.
    const { body } = object as Optional;
    if (body?.moves) body.moves = false;
    return object;
  }

  #place(member: Member<Shown>): void {
    const { object, player } = member;
    const { turn = 'angle', animation } = this.#options;
    object.x = player.x;
    object.y = player.y;
    if (turn === 'angle') {
      const { angle } = player;
      if (angle !== undefined) object.rotation = angle;
    } else if (turn === 'heading') {
      head(member);
    } else if (turn === 'flip') {
      const { facing } = player;
      if (facing !== 'up' && facing !== 'down') flip(object, facing === 'left' || facing.endsWith('Left'));
    }
    if (animation) play(member, animation(player) ?? undefined);
  }
}

/** By where they really went: the picture may slide back from a wrong guess, and must not spin for that. */
function head(member: Member<Placeable>): void {
  const { lastKnownX, lastKnownY, snapped } = member.player;
  const dx = lastKnownX - member.knownX;
  const dy = lastKnownY - member.knownY;
  const { vx, vy } = member.player;
  // A step against the picture's motion is a seam in the data, or the edge of a world that wraps.
  if (!snapped && dx * vx + dy * vy > 0) member.object.rotation = Math.atan2(dy, dx);
  member.knownX = lastKnownX;
  member.knownY = lastKnownY;
}

/** A container has no `flipX`. */
function flip(object: Placeable, isFlipped: boolean): void {
  const parts = object as Optional;
  if (parts.flipX !== undefined) parts.flipX = isFlipped;
  else if (parts.scaleX !== undefined && parts.scaleX < 0 !== isFlipped) parts.scaleX = -parts.scaleX;
}

function play(member: Member<Placeable>, key: string | undefined): void {
  if (key === member.animation) return;
  member.animation = key;
  const { anims } = member.object as Optional;
  if (!anims) {
    const hint = 'play the animations of a container in `onUpdate`';
    throw new MotionSyncError('BAD_ARGUMENT', `\`animation\` needs \`make\` to return a sprite: ${hint}`);
  }
  if (key === undefined) anims.stop();
  else anims.play(key, true);
}

function setPresent(object: Placeable, isPresent: boolean): void {
  object.active = object.visible = isPresent;
  const { anims, body, world } = object as Optional;
  if (!isPresent) anims?.stop();
  if (body?.enable !== undefined) body.enable = isPresent;
  else if (body && isPresent) world?.add(body);
  else if (body) world?.remove(body);
}
