// `motionsync/phaser/scene`: declares `this.motion` on every scene, for a game that maps the plugin to it.
// It is a separate import because it would clash with a scene's own field of that name.

import type { MotionSyncPlugin } from './phaser/plugin.js';

declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- Phaser's types are a global namespace.
  namespace Phaser {
    interface Scene {
      /** To give cues and data a type, write `declare motion: MotionSyncPlugin<Cue, Data>` in the scene. */
      // eslint-disable-next-line @typescript-eslint/no-explicit-any -- Only `any` lets a scene narrow it.
      motion: MotionSyncPlugin<any, any>;
    }
  }
}
