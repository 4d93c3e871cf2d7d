// Copies and compares a game's own data. It is copied because a game may change its object later, and
// the change must not show before its time.

import { MotionSyncError } from './error.js';

const MAX_DEPTH = 32;
const MAX_VALUES = 10_000;

type Container = Record<string, unknown>;

/** Any other object, such as an instance of a class, is kept as it is. */
function isContainer(value: unknown): value is Container {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  // The prototype's own prototype is used because an iframe has another `Object`.
  return prototype === null || Object.getPrototypeOf(prototype) === null || Array.isArray(value);
}

export function copyData<Data>(data: Data): Data {
  let values = 0;
  const copy = (value: unknown, depth: number): unknown => {
    if (++values > MAX_VALUES)
      throw new MotionSyncError('TOO_MANY_VALUES', `\`data\` has more than ${MAX_VALUES} values`);
    if (!isContainer(value)) return value;
    if (depth >= MAX_DEPTH)
      throw new MotionSyncError(
        'TOO_DEEP',
        `\`data\` is nested deeper than ${MAX_DEPTH}, or contains itself`,
      );
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    const result = { ...value };
    for (const key in result) result[key] = copy(result[key], depth + 1);
    return result;
  };
  return copy(data, 0) as Data;
}

/** The core calls this, to tell news from a repeat. `b` is fresh from `copyData`, so it has no cycle. */
export function isSameData(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (!isContainer(a) || !isContainer(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  const keys = Object.keys(b);
  return keys.length === Object.keys(a).length && keys.every((key) => key in a && isSameData(a[key], b[key]));
}
