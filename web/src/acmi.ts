// `motionsync/acmi`: replays ACMI (Tacview) recordings, from a file or live. It has a WebAssembly module of
// its own, which runs in a worker.

export { Live, type ConnectOptions, type LiveOptions } from './acmi/live.js';
export { Playback, type OpenOptions } from './acmi/playback.js';
export type { Player, ReadOptions, Span } from './acmi/player.js';
export type { ConnectionState } from './acmi/socket.js';
export type * from './acmi/types.js';
export { Units } from './acmi/units.js';
export { MotionSyncError } from './error.js';
