// What dist/motionsync-prediction.min.js adds to the global `MotionSync`.

export * from './prediction.js';
export { arcade } from './prediction-arcade.js';
