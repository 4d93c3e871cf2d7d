// Poses as numbers, in the order in which ../wasm/src/pose.rs reads them.

import { MotionSyncError, wrongType } from './error.js';
import type { Pose } from './message.js';

const MAX_VALUES = 8;

/** A pose that may name its animation. The key travels as a number, in place of `state`. */
export interface AnimatedPose extends Pose {
  animation?: string | null;
}

export function checkNumber(field: string, value: unknown): number {
  if (typeof value !== 'number' || Number.isNaN(value)) throw wrongType(field, 'a number');
  return value;
}

export function animationOf({
  animation,
  state,
}: {
  animation?: unknown;
  state?: unknown;
}): string | undefined {
  const key = animation ?? (typeof state === 'string' ? state : undefined);
  if (key !== undefined && typeof key !== 'string') throw wrongType('animation', 'a string');
  return key;
}

/** The `state` that stands for an animation's key in a message. It is FNV-1a, above any usual state. */
export function animationState(key: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  return (hash | 0x80000000) >>> 0;
}

export function pushPose(numbers: number[], pose: Omit<Pose, 'state'>, angle: unknown, state: unknown): void {
  const { x, y, values } = pose;
  const count = values === undefined || values === null ? 0 : values.length;
  if (!Number.isSafeInteger(state ?? 0)) throw wrongType('state', 'an integer or a string');
  if (!Number.isInteger(count) || count < 0) throw wrongType('values', 'a list of numbers');
  if (count > MAX_VALUES)
    throw new MotionSyncError(
      'TOO_MANY_VALUES',
      `a point has ${count} \`values\`, over the limit of ${MAX_VALUES}`,
    );
  checkNumber('angle', angle ?? 0);
  numbers.push(
    checkNumber('x', x),
    checkNumber('y', y),
    (angle ?? NaN) as number,
    (state ?? NaN) as number,
    count,
  );
  for (let index = 0; index < count; index++) numbers.push(checkNumber('values', values![index]));
}

export function poseNumbers(pose: AnimatedPose): number[] {
  if (typeof pose !== 'object' || !pose) throw wrongType('pose', 'an object with `x` and `y`');
  const [numbers, animation] = [[] as number[], animationOf(pose)];
  if (animation !== undefined && typeof pose.state === 'number')
    throw wrongType('state', 'left out beside `animation`, which is sent in its place');
  pushPose(numbers, pose, pose.angle, animation === undefined ? pose.state : animationState(animation));
  return numbers;
}

/** Reads what `write_pose` gives. No numbers are no pose. */
export function poseFromNumbers([x, y, angle, state, ...values]: Float64Array): Pose | undefined {
  if (x === undefined) return undefined;
  const pose: Pose = { x, y: y! };
  if (!Number.isNaN(angle)) pose.angle = angle;
  if (!Number.isNaN(state)) pose.state = state;
  if (values.length > 0) pose.values = values;
  return pose;
}
