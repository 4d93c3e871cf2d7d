// Carries a scene's remote players over `scene.restart()`.
// A player who stands still sends nothing, so the restarted scene could not learn of them again.

import type Phaser from 'phaser';

import { RemotePlayers } from '../players.js';

/** `Phaser.Scenes.SHUTDOWN`. The only later status is `DESTROYED`. */
const SHUTDOWN = 8;

export function hasStopped(scene: Phaser.Scene): boolean {
  return scene.sys.settings.status >= SHUTDOWN;
}

export interface KeptPlayers {
  readonly players: RemotePlayers;
  /** If the players came over a connection that has ended, only their settings are carried over. */
  readonly isStale: () => boolean;
}

/** One entry for each plugin that the scene had, in the order in which they were made. */
const waiting = new WeakMap<Phaser.Scene, Set<KeptPlayers>>();

/** Call this as the scene shuts down. Unless it has started again by the end of the frame, the players go. */
export function keepForRestart(scene: Phaser.Scene, kept: KeptPlayers): void {
  const entries = waiting.get(scene) ?? new Set();
  waiting.set(scene, entries.add(kept));
  const discard = (): void => {
    if (entries.delete(kept)) kept.players.dispose();
  };
  scene.sys.game.events.once('poststep', () => {
    if (hasStopped(scene)) discard();
    // The scene may load files before it uses the plugin again, or may never use it.
    else if (entries.has(kept)) scene.sys.events.once('shutdown', discard);
  });
}

export function isWaiting(scene: Phaser.Scene, kept: KeptPlayers): boolean {
  return !hasStopped(scene) && waiting.get(scene)!.has(kept);
}

/** The players from before the scene restarted, or else new ones. */
export function takePlayers(scene: Phaser.Scene): RemotePlayers {
  const entries = waiting.get(scene);
  const [kept] = entries ?? [];
  if (!kept) return new RemotePlayers();
  entries!.delete(kept);
  if (!kept.isStale()) return kept.players;
  kept.players.dispose();
  return new RemotePlayers(kept.players.config);
}
