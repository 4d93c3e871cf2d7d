// `motionsync/phaser`: a scene plugin for Phaser 3 and 4. It imports nothing of Phaser but types, so
// it works with whichever copy the game has, from a bundler or a script tag.

export type { Connection, Destination } from './phaser/destination.js';
export type { Placeable } from './phaser/game-object.js';
export type { ShowOptions } from './phaser/remote-objects.js';
export type { LocalPlayer, ReportOptions } from './phaser/reporter.js';
export { MotionSyncPlugin } from './phaser/plugin.js';
