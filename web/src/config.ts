// The settings of remote players. Their names and types are checked here, and their ranges by the core.

import { wrongType } from './error.js';
import { Settings } from './generated/motion.js';
import { givenLimits, type Limits } from './limits.js';
import { idText, type Id } from './message.js';
import { checkOptions, type Expected } from './options.js';

/** How remote players are shown. "Px" stands for the game's own unit of length. */
export interface Config {
  /** The trade between lag and smoothness. `'balanced'` by default. */
  preset?: 'responsive' | 'balanced' | 'smooth';
  /** `'adaptive'` by default, or a fixed number of milliseconds. */
  delay?: 'adaptive' | number;
  /** The least adaptive delay. 0 by default. */
  minDelayMs?: number;
  /** The most adaptive delay, the sender's interval included. 2,000 by default. */
  maxDelayMs?: number;
  /**
   * The players' top speed. V1 waypoints are walked at it, and corrections are scaled to it. By default it
   * is 200, and corrections follow the speed that each player has shown.
   */
  speedPxPerSecond?: number;
  /**
   * A player who is drawn further than this from new data is drifting. By default it is one second of
   * travel at the speed that the player has shown, and at least 200.
   */
  hardSnapDistance?: number;
  /** A longer step in a stream is a teleport, for a server that does not count them. None by default. */
  teleportDistance?: number | null;
  /** Later than this is stale. Only what is both stale and drifting snaps. 500 by default. */
  staleThresholdMs?: number;
  /** How long a player goes on when no newer data has arrived. 150 by default. */
  maxExtrapolationMs?: number;
  /** How long points are kept after they were shown. 600 by default. */
  snapshotRetentionMs?: number;
  /**
   * What a sender's silence means: `'stall'` if it reports its stops, so that the player is extrapolated, or
   * `'stop'` if it sends only on change. `'auto'` by default, which learns it.
   */
  silence?: 'auto' | 'stall' | 'stop';
  /** What to make of `t`. `'auto'` by default, which uses it while it keeps step. */
  timestamps?: 'auto' | 'trust' | 'ignore';
  /** What V1 points are. `'auto'` by default. */
  v1Reading?: 'auto' | 'orders' | 'positions';
  /** Joins the two ends of this range of x. */
  wrapX?: readonly [start: number, end: number] | null;
  /** Joins the two ends of this range of y. */
  wrapY?: readonly [start: number, end: number] | null;
  /** Entities with the same name are shown at one moment, so that a rider stays on its platform. */
  sharedTimeline?: string | null;
  /** How many ways a sprite can face. `'four'` by default. */
  facings?: 'two' | 'four' | 'eight';
  /** Favours horizontal and vertical facings, each by -1 to 1. */
  directionBias?: readonly [horizontal: number, vertical: number];
  /** How much better, as a cosine, another facing must fit. 0.1 by default. */
  turnSwitchThreshold?: number;
  /** The seconds that `blendWeight` takes from 0 to 1. 0.1 by default. */
  animationMixDuration?: number;
  /** How long `moving` outlasts a stop. 100 by default. */
  stopAnimationGraceMs?: number;
  /** A player who stands and has been silent this long leaves. Never by default. */
  expireAfterMs?: number | null;
  /** What makes a player appear. `'onFirstMessage'` by default. */
  spawn?: 'onFirstMessage' | 'onJoin';
  /** For this long after a leave, only `join` brings a player back. 10,000 by default. */
  rejoinGuardMs?: number;
  /** Messages about this player are ignored. */
  localId?: Id | null;
  /** Messages that name another game are ignored. */
  game?: Id | null;
  limits?: Limits;
}

const SETTINGS: Record<keyof Config, Expected> = {
  preset: ['responsive', 'balanced', 'smooth'],
  delay: 'any',
  minDelayMs: 'number',
  maxDelayMs: 'number',
  speedPxPerSecond: 'number',
  hardSnapDistance: 'number',
  teleportDistance: 'number',
  staleThresholdMs: 'number',
  maxExtrapolationMs: 'number',
  snapshotRetentionMs: 'number',
  silence: ['auto', 'stall', 'stop'],
  timestamps: ['auto', 'trust', 'ignore'],
  v1Reading: ['auto', 'orders', 'positions'],
  wrapX: 'any',
  wrapY: 'any',
  sharedTimeline: 'any',
  facings: ['two', 'four', 'eight'],
  directionBias: 'any',
  turnSwitchThreshold: 'number',
  animationMixDuration: 'number',
  stopAnimationGraceMs: 'number',
  expireAfterMs: 'number',
  spawn: ['onFirstMessage', 'onJoin'],
  rejoinGuardMs: 'number',
  localId: 'any',
  game: 'any',
  limits: 'any',
};

/** @internal */
export function toSettings(config: Config): Settings {
  const settings = new Settings();
  try {
    for (const [name, value] of checkOptions(config, SETTINGS, 'config')) set(settings, name, value);
  } catch (error) {
    settings.free();
    throw error;
  }
  return settings;
}

function set(settings: Settings, name: string, value: unknown): void {
  const refuse = (expected: string): never => {
    throw wrongType(name, expected, 'BAD_CONFIG');
  };
  if (name === 'limits') {
    for (const [limit, most] of givenLimits(value)) settings.set(limit, '', most, 0);
  } else if (['sharedTimeline', 'localId', 'game'].includes(name)) {
    settings.set(name, idText(value as Id, name, 'BAD_CONFIG'), 0, 0);
  } else if (['wrapX', 'wrapY', 'directionBias'].includes(name)) {
    const pair = value as [number, number];
    if (pair.length !== 2 || typeof pair[0] !== 'number' || typeof pair[1] !== 'number')
      refuse('two numbers');
    settings.set(name, '', ...pair);
  } else if (typeof value === 'number') {
    settings.set(name, '', value, 0);
  } else {
    if (name === 'delay' && value !== 'adaptive') refuse('adaptive or a number');
    settings.set(name, value as string, 0, 0);
  }
}
