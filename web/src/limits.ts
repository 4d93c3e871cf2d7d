// Bounds on input, for remote players and for the relay client.

import { wrongType } from './error.js';
import { checkOptions, type Expected } from './options.js';

/** Bounds on input. What is past one is refused with an error that names it. */
export interface Limits {
  /** The size of a message, as given. An object counts as MessagePack. 64 KiB by default. */
  maxMessageBytes?: number;
  /** The points in one message. 1,024 by default. */
  maxPoints?: number;
  /** How long one message's path may last. 10 minutes by default. */
  maxDurationMs?: number;
  /** Lists and maps within each other. 32 by default, and 100 at most. */
  maxNesting?: number;
  /** The size of `momoId` and of `game`. 128 bytes by default. */
  maxIdBytes?: number;
  /** The size of `x`, `y`, `angle` and each of `values`. 10⁹ by default. */
  maxCoordinate?: number;
  /** The points scheduled for one player. 4,096 by default. */
  maxAnchors?: number;
  /** The cues waiting for one player. 1,024 by default. */
  maxCues?: number;
  /** 65,536 by default. */
  maxPlayers?: number;
}

const LIMITS: Record<keyof Limits, Expected> = {
  maxMessageBytes: 'number',
  maxPoints: 'number',
  maxDurationMs: 'number',
  maxNesting: 'number',
  maxIdBytes: 'number',
  maxCoordinate: 'number',
  maxAnchors: 'number',
  maxCues: 'number',
  maxPlayers: 'number',
};

export function givenLimits(limits: unknown): [name: string, max: number][] {
  const given = checkOptions(limits, LIMITS, 'limits') as [string, number][];
  for (const [name, max] of given) if (!(max >= 0)) throw wrongType(name, 'at least 0', 'BAD_CONFIG');
  return given;
}
