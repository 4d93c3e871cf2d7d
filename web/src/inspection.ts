// One player's inner state, from the numbers that ../wasm/src/players.rs writes.

const KINDS = ['streamedPath', 'snapshots', 'plannedPath', 'waypoints', 'cutScene'] as const;
const TIME_SOURCES = ['timestamp', 'sequence', 'arrival'] as const;
const SILENCES = ['auto', 'stall', 'stop'] as const;

/** What has been learned about how one player's messages are sent. */
export interface SenderProfile {
  /** What the last message was taken for. Later versions may add kinds. */
  readonly kind: (typeof KINDS)[number] | (string & {});
  /** What gave the last message its time: its `t`, its place in the stream, or its arrival. */
  readonly timeSource: (typeof TIME_SOURCES)[number] | (string & {});
  /** Milliseconds for each unit of `t`. It is 1 for a clock in milliseconds, and 1,000 for one in seconds. */
  readonly msPerT: number;
  /** The usual time between the messages of a moving player. */
  readonly intervalMs: number;
  /** What the sender's silence is taken to mean. It is `'auto'` until that is known. */
  readonly silence: (typeof SILENCES)[number] | (string & {});
  /** The highest speed that the player has lately kept up, in px/s. */
  readonly topSpeed: number;
}

/** One player's inner state as plain points, for a debug overlay. */
export interface Inspection {
  /** The points that have been shown and are still kept, oldest first. */
  readonly shown: { x: number; y: number }[];
  /** The points yet to be shown, in order. */
  readonly scheduled: { x: number; y: number }[];
  /** What is drawn minus what the data says. */
  readonly correction: { x: number; y: number };
  /** How the player's sender was classified. It is absent until their first message. */
  readonly sender?: SenderProfile;
}

/** @internal */
export function toInspection(
  [shown, ...numbers]: Float64Array,
  sender: Float64Array,
): Inspection | undefined {
  const [correction, ...points] = Array.from({ length: numbers.length / 2 }, (_, index) => ({
    x: numbers[2 * index]!,
    y: numbers[2 * index + 1]!,
  }));
  if (!correction) return undefined;
  return {
    shown: points.slice(0, shown),
    scheduled: points.slice(shown),
    correction,
    sender: toProfile(sender),
  };
}

function toProfile([kind, source, silence, msPerT, intervalMs, topSpeed]: Float64Array):
  SenderProfile | undefined {
  if (kind === undefined) return undefined;
  const names = { kind: KINDS[kind], timeSource: TIME_SOURCES[source!], silence: SILENCES[silence!] };
  return { ...names, msPerT, intervalMs, topSpeed } as SenderProfile;
}
