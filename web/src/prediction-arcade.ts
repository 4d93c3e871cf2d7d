// `motionsync/prediction/arcade`: Phaser's Arcade physics as a step, in the browser and on a Node server.

export { arcade, type ArcadeControl, type ArcadeState } from './prediction/arcade.js';
export { headlessScene, type HeadlessOptions } from './prediction/headless.js';
