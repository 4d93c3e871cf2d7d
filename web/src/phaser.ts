// `motionsync/phaser`: a scene plugin for Phaser 3 and 4. It imports nothing of Phaser but types, so
// it works with whichever copy the game has, from a bundler or a script tag.

export type { Placeable, ShowOptions } from './phaser/crowd.js';
export type { LocalPlayer, ReportOptions } from './phaser/local.js';
export type { Connection, Destination } from './phaser/outlet.js';
export { MotionSyncPlugin } from './phaser/plugin.js';
