// What `motionsync/acmi` hands out. Times are seconds, as the recording's frame lines give them.

/** What an object is, by its `Type` or else its `Shape`. Later versions may add kinds. */
export type Kind =
  | 'aircraft'
  | 'helicopter'
  | 'unknown'
  | 'ship'
  | 'antiAircraft'
  | 'vehicle'
  | 'person'
  | 'missile'
  | 'bomb'
  | 'building'
  | 'parachute'
  | 'waypoint'
  | 'bullseye'
  | 'decoy'
  | 'shell'
  | 'debris'
  | (string & {});

/** The colour of a side, by `Color` or else by `Coalition`. Later versions may add colours. */
export type Color =
  'red' | 'orange' | 'yellow' | 'green' | 'cyan' | 'blue' | 'violet' | 'grey' | (string & {});

/** Degrees and metres. A field that the recording never gave is null. */
export interface Transform {
  /** Degrees east, with the recording's reference point added. */
  readonly lon: number;
  /** Degrees north, with the recording's reference point added. */
  readonly lat: number;
  /** Above mean sea level. */
  readonly alt: number;
  /** Positive with the right wing down. */
  readonly roll: number | null;
  /** Positive with the nose up. */
  readonly pitch: number | null;
  /** Clockwise from true north. */
  readonly yaw: number | null;
  /** `u`, `v` and `heading` are on the simulator's own flat map. */
  readonly u: number | null;
  readonly v: number | null;
  readonly heading: number | null;
}

/** An aircraft, a weapon or anything else, at one moment. */
export interface AcmiObject {
  /** Lower-case hexadecimal, since it has 64 bits. It may be used again after a removal. */
  readonly id: string;
  /** Counts the recording's objects from 0, so it is never reused. */
  readonly life: number;
  /** The time of its first line. */
  readonly spawned: number;
  /** The first that it has of `CallSign`, `Pilot`, `Label` and `Name`. Show it as text, never as HTML. */
  readonly name: string;
  readonly kind: Kind;
  readonly color: Color | null;
  /** False while its `Visible` is 0. */
  readonly isVisible: boolean;
  /** Every property but `T`. It is the same JavaScript object for as long as none of them changes. */
  readonly properties: Readonly<Record<string, string>>;
  /** Null until its first position. */
  readonly transform: Transform | null;
  /** The times of the recorded positions on either side of the shown one. */
  readonly previousAnchor: number | null;
  readonly nextAnchor: number | null;
}

/** An `Event=` line. */
export interface AcmiEvent {
  readonly at: number;
  /** Such as `Message`, `Bookmark` or `Destroyed`. */
  readonly kind: string;
  /** The objects that it is about. */
  readonly ids: readonly string[];
  readonly text: string;
}

/** Playing reports the first three types, and a seek the last three. Later versions may add types. */
export type Change =
  | { readonly type: 'spawned'; readonly at: number; readonly id: string; readonly life: number }
  | { readonly type: 'removed'; readonly at: number; readonly life: number; readonly object: AcmiObject }
  | { readonly type: 'event'; readonly event: AcmiEvent }
  | { readonly type: 'added' | 'updated' | 'gone'; readonly life: number };

/** One run of the recording's clock. Each begins where the previous one ends. */
export interface Episode {
  /** Counted from 1. */
  readonly number: number;
  readonly start: number;
  readonly end: number;
  /** The time that the source gave to its first frame. */
  readonly sourceStart: number;
  /** The date and time at a source time of 0, as the recording spells it. */
  readonly referenceTime: string | null;
}

/** The whole file, or the history so far. */
export interface Timeline {
  readonly start: number;
  readonly end: number;
  readonly frameCount: number;
  readonly objectCount: number;
  readonly eventCount: number;
  readonly episodeCount: number;
}

export type PlaybackState = 'paused' | 'playing';
export type LiveState = 'following' | 'paused' | 'timeshift';

/** The objects at the shown time, and what changed since the previous frame. */
export interface Frame<State extends string = PlaybackState | LiveState> {
  /** The shown time. */
  readonly at: number;
  /** What the source's own clock showed then. It differs from `at` after that clock has restarted. */
  readonly sourceTime: number;
  /** The number of the last recorded frame at or before the shown time. */
  readonly index: number;
  /** While it stays the same, so do the objects. */
  readonly revision: number;
  readonly state: State;
  readonly speed: number;
  readonly episode: Episode;
  readonly timeline: Timeline;
  /** Every object that is alive, in the order of `life`. */
  readonly objects: readonly AcmiObject[];
  readonly changes: readonly Change[];
  /** Sentences for the user, about problems that were worked around. */
  readonly warnings: readonly string[];
}

/** One recorded position. */
export interface TrailPoint extends Transform {
  readonly at: number;
}

/** Where one object is, as seen from another. */
export interface Separation {
  /** The straight-line distance in metres. */
  readonly range: number;
  /** Degrees clockwise from true north. */
  readonly bearing: number;
  /** How many metres higher the other object is. */
  readonly altitudeDifference: number;
  /** How fast the range shrinks, in metres a second. */
  readonly closure: number;
}

/** An object that takes part in a shot or an event, as it was at that time. */
export interface Participant {
  readonly id: string;
  /** Null if an event names an id that no object has. */
  readonly life: number | null;
  readonly name: string;
  readonly color: Color | null;
}

/** A missile, a bomb, or a burst from a gun. */
export interface Shot {
  /** Null if the shot is known only from a `Timeout` event. */
  readonly fired: number | null;
  /** Null while it flies. */
  readonly ended: number | null;
  readonly shooter: Participant | null;
  readonly target: Participant | null;
  readonly weapon: string;
  readonly weaponLife: number | null;
  readonly rounds: number;
  readonly outcome: 'kill' | 'hit' | 'miss' | 'inFlight' | 'unknown' | (string & {});
  /** In metres. */
  readonly missDistance: number | null;
  /** False only if the recording states both the shooter and the outcome. */
  readonly isInferred: boolean;
  readonly isShooterInferred: boolean;
  /** Such as `Alpha kills Bravo (AIM-120)`. */
  readonly summary: string;
}

export interface LogEntry {
  readonly at: number;
  readonly kind: 'lifecycle' | 'note' | 'shot' | 'episode' | 'bookmark' | 'kill' | (string & {});
  /** One sentence. Show it as text, never as HTML. */
  readonly text: string;
  readonly isInferred: boolean;
  readonly participants: readonly Participant[];
}

/** The newest 100,000 shots, and as many lines of the log, in order of time. */
export interface Debrief {
  readonly shots: readonly Shot[];
  readonly log: readonly LogEntry[];
}
