// Poses as numbers, in the order in which ../wasm/src/pose.rs reads them.

import { wrongType } from './error.js';
import type { Pose } from './message.js';

export function checkNumber(field: string, value: unknown): number {
  if (typeof value !== 'number' || Number.isNaN(value)) throw wrongType(field, 'a number');
  return value;
}

export function poseNumbers(pose: Pose): number[] {
  if (typeof pose !== 'object' || !pose) throw wrongType('pose', 'an object with `x` and `y`');
  const { x, y, angle, state } = pose;
  const values = pose.values ?? [];
  if (!Number.isSafeInteger(state ?? 0)) throw wrongType('state', 'an integer');
  if (typeof values.length !== 'number') throw wrongType('values', 'a list of numbers');
  checkNumber('angle', angle ?? 0);
  const numbers = [checkNumber('x', x), checkNumber('y', y), angle ?? NaN, state ?? NaN, values.length];
  for (let index = 0; index < values.length; index++) numbers.push(checkNumber('values', values[index]));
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
