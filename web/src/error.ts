// The one kind of error that the package throws.

/** What went wrong. Later versions may add codes. */
export type ErrorCode =
  | 'SYNTAX'
  | 'MISSING_FIELD'
  | 'WRONG_TYPE'
  | 'OUT_OF_RANGE'
  | 'BAD_DURATION'
  | 'BAD_TIME'
  | 'BAD_CONFIG'
  | 'BAD_ARGUMENT'
  | 'BAD_INPUT'
  | 'BAD_STATE'
  | 'ID_TOO_LONG'
  | 'TOO_DEEP'
  | 'TOO_MANY_BYTES'
  | 'TOO_MANY_POINTS'
  | 'TOO_MANY_VALUES'
  | 'TOO_MANY_PLAYERS'
  | 'TOO_MANY_ANCHORS'
  | 'TOO_MANY_CUES'
  | 'TOO_MANY_ENTITIES'
  | 'TOO_MANY_WAITING'
  | 'DISPOSED'
  | 'UNSUPPORTED'
  | 'UNREADABLE'
  | 'STORAGE'
  // Why a connection ended.
  | 'CLOSED'
  | 'TIMED_OUT'
  | 'TRANSPORT'
  | 'PROTOCOL'
  | 'VERSION'
  | 'MALFORMED'
  | 'FLOODING'
  | 'TOO_SLOW'
  | 'STOPPING'
  | 'DENIED'
  | 'FULL'
  | 'REPLACED'
  | 'KICKED'
  | 'MOVED'
  | 'UNAVAILABLE'
  | 'REFUSED'
  | (string & {});

/** A call was refused and changed nothing, or a connection ended. */
export class MotionSyncError extends Error {
  override readonly name = 'MotionSyncError';
  /** For programs. The message is for people, and its wording may change. */
  readonly code: ErrorCode;
  /** The id of the entity for which a snapshot was refused. */
  declare readonly entity?: string;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    // The core names its settings in snake case.
    const inCamelCase = (name: string) => name.replace(/_./g, (joint) => joint[1]!.toUpperCase());
    super(code === 'BAD_CONFIG' ? message.replace(/^`.*?` (is|must) /, inCamelCase) : message, options);
    this.code = code;
  }

  /** Each of the builds for a script tag has its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== MotionSyncError) return super[Symbol.hasInstance](value);
    return value instanceof Error && value.name === 'MotionSyncError';
  }
}

export function wrongType(field: string, expected: string, code: ErrorCode = 'WRONG_TYPE'): MotionSyncError {
  return new MotionSyncError(code, `\`${field}\` must be ${expected}`);
}

export function checkTime(now: number): number {
  if (typeof now !== 'number') throw wrongType('now', 'a number of milliseconds', 'BAD_TIME');
  return now;
}

export function disposed(): never {
  throw new MotionSyncError('DISPOSED', 'it was used after dispose()');
}
