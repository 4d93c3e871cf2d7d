// Draws remote players and reports local ones on each frame, from a scene's start until it stops.

import type Phaser from 'phaser';

import type { Player } from '../player.js';
import type { RemotePlayers } from '../players.js';
import type { Connection } from './destination.js';
import type { Placeable } from './game-object.js';
import type { RemoteObjects } from './remote-objects.js';
import type { Positioned, Reporter } from './reporter.js';
import { keepForRestart, takePlayers, type KeptPlayers } from './restart.js';

/** A frame's time that is further than this from the real clock is old, or is on another clock. */
const MAX_FRAME_TIME_ERROR_MS = 100;
/** With no frame for this long, the tab is hidden or the scene is paused. */
const MAX_FRAME_GAP_MS = 250;
const BACKGROUND_REPORT_MS = 100;

/** The last `advance` of each `RemotePlayers`. Scenes that share them must also share its changes. */
const lastFrames = new WeakMap<object, { loop: object; time: number; drawn: readonly Player[] }>();

export class SceneLoop<Cue> {
  objects: RemoteObjects<Placeable, Cue> | undefined;
  readonly reporters = new Set<Reporter<Positioned>>();
  readonly #scene: Phaser.Scene;
  readonly #ownPlayers: RemotePlayers<Cue>;
  #players: RemotePlayers<Cue>;
  /** Each connection, with the function that detaches it. */
  readonly #connections = new Map<Connection<Cue>, () => void>();
  readonly #timer: ReturnType<typeof setInterval>;
  #frameAt = 0;
  #reportedAt = 0;

  constructor(scene: Phaser.Scene) {
    this.#scene = scene;
    this.#players = this.#ownPlayers = takePlayers(scene) as RemotePlayers<Cue>;
    this.#listen('on');
    this.#addAnimations();
    this.#timer = setInterval(this.#reportInBackground, BACKGROUND_REPORT_MS);
  }

  #listen(method: 'on' | 'off'): void {
    const { events } = this.#scene.sys;
    events[method]('preupdate', this.#draw);
    events[method]('postupdate', this.#reportFrame);
    events[method]('pause', this.#handOver);
    events[method]('sleep', this.#handOver);
    this.#scene.sys.anims?.[method]('add', this.#addAnimation);
  }

  /** Lets the players turn what emitters send as `animation` back into its key. */
  #addAnimations(): void {
    // Phaser has no public list of its animations but `toJSON`, which copies every frame.
    const manager = this.#scene.sys.anims as unknown as { anims?: { keys(): string[] } } | undefined;
    this.#players.addAnimations(manager?.anims?.keys() ?? []);
  }

  readonly #addAnimation = (key: string): void => this.#players.addAnimations([String(key)]);

  get players(): RemotePlayers<Cue> {
    return this.#players;
  }

  set players(players: RemotePlayers<Cue>) {
    if (players === this.#players) return;
    this.#players = players;
    this.#addAnimations();
    for (const connection of this.#connections.keys()) this.connect(connection);
  }

  connect(connection: Connection<Cue>): void {
    this.#connections.get(connection)?.();
    this.#connections.set(connection, connection.attach(this.#players));
  }

  /**
   * `time` is when the browser began the frame, which is steadier than when the scene's turn came.
   * Phaser's `delta` is smoothed and capped, so a sum of it falls behind.
   */
  readonly #draw = (time: number): void => {
    const now = performance.now();
    this.#frameAt = Math.max(this.#frameAt, Math.abs(now - time) <= MAX_FRAME_TIME_ERROR_MS ? time : now);
    let frame = lastFrames.get(this.#players);
    if (!frame || frame.time !== time || frame.loop === this) {
      frame = { loop: this, time, drawn: this.#players.advance(this.#frameAt) };
      lastFrames.set(this.#players, frame);
    }
    this.objects?.draw(this.#players, frame.drawn);
  };

  readonly #reportFrame = (): void => this.#report(this.#frameAt);

  /** Without this, others never hear that a player stopped who changed tabs while running. */
  readonly #reportInBackground = (): void => {
    const now = performance.now();
    if (now - this.#frameAt > MAX_FRAME_GAP_MS) this.#report(now);
  };

  #report(now: number): void {
    // A pose with the same time as the last one would replace it, and a coarse clock gives such times.
    this.#reportedAt = Math.max(this.#reportedAt + 1, now);
    for (const reporter of this.reporters) {
      reporter.report(this.#reportedAt);
      if (reporter.isStopped) this.reporters.delete(reporter);
    }
  }

  readonly #handOver = (): void => this.reporters.forEach((reporter) => reporter.handOver());

  stop(): KeptPlayers {
    clearInterval(this.#timer);
    this.#listen('off');
    this.#handOver();
    for (const detach of this.#connections.values()) detach();
    for (const reporter of this.reporters) reporter.release();
    this.objects?.destroy();
    // A relay client introduces its room again, and so does a server to a new socket.
    const isStale = (): boolean =>
      this.#connections.size > 0 || [...this.reporters].some(({ sink }) => sink.state() === 'closed');
    const kept = { players: this.#ownPlayers as RemotePlayers, isStale };
    keepForRestart(this.#scene, kept);
    return kept;
  }
}
