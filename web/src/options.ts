// Checks an object of options, so that a misspelt one is an error and not a silent default.

import { MotionSyncError, wrongType } from './error.js';

/** A result of `typeof`, or the choices, or `'any'` for what is checked elsewhere. */
export type Expected = 'number' | 'string' | 'boolean' | 'function' | 'any' | readonly (string | number)[];

/** Gives the options that are set. Null is the same as absent. */
export function checkOptions(
  options: unknown,
  known: Readonly<Record<string, Expected>>,
  field = 'options',
): [string, unknown][] {
  if (typeof options !== 'object' || !options || Array.isArray(options)) {
    throw wrongType(field, 'an object', 'BAD_CONFIG');
  }
  return Object.entries(options).filter(([name, value]) => {
    if (!Object.hasOwn(known, name)) {
      const hint = `the nearest is \`${nearest(name, Object.keys(known))}\``;
      throw new MotionSyncError('BAD_CONFIG', `there is no setting \`${name}\`: ${hint}`);
    }
    if (value === undefined || value === null) return false;
    const expected = known[name]!;
    if (typeof expected !== 'string') {
      if (!expected.includes(value as string)) throw wrongType(name, expected.join(' or '), 'BAD_CONFIG');
    } else if (expected !== 'any' && typeof value !== expected) {
      throw wrongType(name, `a ${expected}`, 'BAD_CONFIG');
    }
    return true;
  });
}

/** The one that shares the most pairs of letters, in either order, for its length. */
function nearest(name: string, names: string[]): string {
  const given = name.toLowerCase().replaceAll('_', '');
  const bothWays = `${given} ${[...given].reverse().join('')}`;
  const score = (known: string): number =>
    [...known].filter((_, at) => bothWays.includes(known.toLowerCase().slice(at, at + 2))).length /
    (known.length + given.length);
  return names.reduce((best, known) => (score(known) > score(best) ? known : best));
}
