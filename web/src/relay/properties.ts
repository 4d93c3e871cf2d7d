// The small key-value data that a relay keeps for each entity and each room.

import { wrongType } from '../error.js';

export type PropertyValue = string | number | boolean;

export type Properties = Readonly<Record<string, PropertyValue>>;

/** Properties to set. `null` removes one, and a key that is absent or `undefined` stays as it is. */
export type PropertyChanges = Readonly<Record<string, PropertyValue | null | undefined>>;

/** One player in a room. */
export interface RosterEntry {
  readonly id: string;
  /** What the player calls themselves. It is not unique, and it is their own text. */
  readonly name: string;
}

const VALUE_TYPES = ['string', 'number', 'boolean'];

/** @internal Gives the list that ../../wasm/src/properties.rs reads. */
export function toPairs(changes: PropertyChanges): unknown[] {
  if (Object.prototype.toString.call(changes) !== '[object Object]') throw wrongType('changes', 'an object');
  return Object.entries(changes).flatMap(([key, value]) => {
    if (value === undefined) return [];
    if (value === null || VALUE_TYPES.includes(typeof value)) return [key, value];
    throw wrongType(key, 'a string, a number, a boolean or null: use JSON.stringify for an object');
  });
}

/** @internal */
export function toProperties(pairs: readonly unknown[]): Properties {
  return Object.fromEntries(splitPairs<PropertyValue>(pairs));
}

/** @internal */
export function withChanges(properties: Properties, changes: PropertyChanges): Properties {
  const kept = Object.entries({ ...properties, ...changes }).filter(([, value]) => value !== null);
  return Object.fromEntries(kept) as Properties;
}

/** @internal */
export function splitPairs<Value>(list: readonly unknown[]): [string, Value][] {
  return Array.from({ length: list.length / 2 }, (_, at) => [
    list[2 * at] as string,
    list[2 * at + 1] as Value,
  ]);
}
