// The messages between a page and its worker. A string that a call returns is JSON.

/** A string is a path in Node. */
export type Source = Blob | Uint8Array | string;

export type Command =
  | 'look'
  | 'advance'
  | 'play'
  | 'pause'
  | 'speed'
  | 'seek'
  | 'stepForward'
  | 'stepBack'
  | 'nextEpisode'
  | 'previousEpisode'
  | 'goLive';

export interface Calls {
  open(source: Source, settings: string): Promise<void>;
  live(settings: string): Promise<void>;
  close(): Promise<void>;
  ingest(bytes: Uint8Array, now: number): void;
  reconnected(): void;
  control(command: Command, value: number): [frame: string, numbers: Float64Array];
  properties(): string;
  episodes(): string;
  events(from: number, to: number): string;
  trails(from: number, to: number, spacing: number): Float64Array;
  separation(from: number, to: number): string;
  groundSpeed(life: number): number | undefined;
  readDebrief(): number | undefined;
  shots(first: number): string;
  log(first: number): string;
  clip(from: number, to: number, lives: Float64Array | undefined): Blob;
}

export interface Request {
  readonly id: number;
  readonly name: keyof Calls;
  readonly args: unknown[];
}

export type Reply =
  | { readonly id: number; readonly value: unknown }
  | { readonly id: number; readonly code: string; readonly message: string }
  | { readonly progress: number };
