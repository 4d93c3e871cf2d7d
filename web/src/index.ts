// `motionsync`: remote players and the emitter, for browsers and Node.

export type { Config } from './config.js';
export { Emitter, type EmitterConfig } from './emitter.js';
export type { Entities, EntityState, Projectile, SetOptions, SnapshotOptions } from './entities.js';
export { MotionSyncError, type ErrorCode } from './error.js';
export { PoseHistory, type PoseHistoryConfig } from './history.js';
export type { Inspection, SenderProfile } from './inspection.js';
export type { Limits } from './limits.js';
export {
  toMsgpack,
  type Forecast,
  type Id,
  type Message,
  type Movement,
  type Point,
  type Pose,
} from './message.js';
export type { Facing, MotionState, Player, SnapReason } from './player.js';
export type { Change } from './player-list.js';
export type { AnimatedPose } from './pose.js';
export { RemotePlayers, type IngestOptions, type Outcome, type Stats } from './players.js';
