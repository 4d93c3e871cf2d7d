// Builds frames and trails from what the worker sends.

import type { AcmiObject, Change, Frame, TrailPoint, Transform } from './types.js';

type Description = Omit<AcmiObject, 'transform' | 'previousAnchor' | 'nextAnchor'>;
/** In an array of numbers none is NaN, and in JSON it is null. */
type Numbers = ArrayLike<number | null>;

interface SentFrame<State extends string> extends Omit<Frame<State>, 'objects'> {
  /** The objects that are new, or whose properties have changed. */
  readonly described: readonly Description[];
  readonly changes: readonly (Change & { numbers?: Numbers })[];
}

/** A life, nine fields and two anchors. */
const OBJECT_NUMBERS = 12;
/** A life, a time and nine fields. */
const POINT_NUMBERS = 11;

function optional(numbers: Numbers, index: number): number | null {
  const number = numbers[index] ?? NaN;
  return Number.isNaN(number) ? null : number;
}

function transformAt(numbers: Numbers, first: number): Transform {
  const field = (index: number) => optional(numbers, first + index);
  return {
    lon: field(0)!,
    lat: field(1)!,
    alt: field(2)!,
    roll: field(3),
    pitch: field(4),
    yaw: field(5),
    u: field(6),
    v: field(7),
    heading: field(8),
  };
}

function objectAt(description: Description, numbers: Numbers, first: number): AcmiObject {
  return {
    ...description,
    transform: optional(numbers, first + 1) === null ? null : transformAt(numbers, first + 1),
    previousAnchor: optional(numbers, first + 10),
    nextAnchor: optional(numbers, first + 11),
  };
}

/** It must be given every frame, in order, because each holds only the descriptions that changed. */
export class FrameDecoder<State extends string> {
  #descriptions = new Map<number, Description>();

  decode([json, numbers]: [string, Float64Array]): Frame<State> {
    const { described, changes, ...frame } = JSON.parse(json) as SentFrame<State>;
    const known = this.#descriptions;
    for (const description of described) known.set(description.life, description);
    this.#descriptions = new Map();
    const objects: AcmiObject[] = [];
    for (let first = 0; first < numbers.length; first += OBJECT_NUMBERS) {
      const description = known.get(numbers[first]!)!;
      this.#descriptions.set(description.life, description);
      objects.push(objectAt(description, numbers, first));
    }
    const complete = ({ numbers, ...change }: SentFrame<State>['changes'][number]): Change =>
      change.type === 'removed' ? { ...change, object: objectAt(change.object, numbers!, 0) } : change;
    return { ...frame, objects, changes: changes.map(complete) };
  }
}

export function decodeTrails(numbers: Float64Array): Map<number, TrailPoint[]> {
  const trails = new Map<number, TrailPoint[]>();
  for (let first = 0; first < numbers.length; first += POINT_NUMBERS) {
    const life = numbers[first]!;
    if (!trails.has(life)) trails.set(life, []);
    trails.get(life)!.push({ at: numbers[first + 1]!, ...transformAt(numbers, first + 2) });
  }
  return trails;
}
