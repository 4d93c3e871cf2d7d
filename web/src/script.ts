// What dist/motionsync.min.js puts in the global `MotionSync`, for a page with no bundler.

export * from './colyseus.js';
export * from './index.js';
export * from './phaser.js';
