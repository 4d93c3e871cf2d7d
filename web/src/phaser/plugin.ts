// What a scene sees.

import type Phaser from 'phaser';

import { MotionSyncError, wrongType } from '../error.js';
import { idText, type Id } from '../message.js';
import type { Outcome, RemotePlayers } from '../players.js';
import { Crowd, type Placeable, type ShowOptions } from './crowd.js';
import { Reporter, type LocalPlayer, type Positioned, type ReportOptions } from './local.js';
import { outletTo, type Connection, type Destination } from './outlet.js';
import { Run } from './run.js';

/** `Phaser.Scenes.SHUTDOWN`, after which comes only `DESTROYED`. */
const SHUTDOWN = 8;

/**
 * Shows remote players in a scene, and reports the local one.
 *
 * List it in the game's `plugins.scene`, or call `new MotionSyncPlugin(this)` in `create`. When the
 * scene stops, it lets go of its players, objects and listeners, and ignores messages that still come.
 */
export class MotionSyncPlugin<Cue = unknown> {
  readonly #scene: Phaser.Scene;
  /** Phaser makes one for all of a scene's starts, and a scene makes one for each. */
  #lifetime: 'everyStart' | 'thisStart' | 'over';
  #run: Run<Cue> | undefined;

  constructor(scene: Phaser.Scene, pluginManager?: Phaser.Plugins.PluginManager) {
    if (!scene?.sys) throw wrongType('scene', 'a Phaser scene');
    this.#scene = scene;
    this.#lifetime = pluginManager ? 'everyStart' : 'thisStart';
    if (!pluginManager) this.#running();
  }

  /** Phaser calls this. */
  boot(): void {}

  /** Nothing is started until it is used, since every scene of a game gets the plugin. */
  #running(): Run<Cue> | undefined {
    const { events, settings } = this.#scene.sys;
    if (!this.#run && this.#lifetime !== 'over' && settings.status < SHUTDOWN) {
      this.#run = new Run(events.on('shutdown', this.#stop).on('destroy', this.#stop));
    }
    return this.#run;
  }

  get #required(): Run<Cue> {
    const run = this.#running();
    if (!run) throw new MotionSyncError('DISPOSED', 'the scene has stopped');
    return run;
  }

  readonly #stop = (): void => {
    this.#scene.sys.events.off('shutdown', this.#stop).off('destroy', this.#stop);
    this.#run?.end();
    this.#run = undefined;
    if (this.#lifetime === 'thisStart') this.#lifetime = 'over';
  };

  /** The scene's remote players, for settings and statistics. The plugin calls `advance`. */
  get players(): RemotePlayers<Cue> {
    return this.#required.players;
  }

  /** Gives each remote player a game object, from a pool or else from `make`. Call it once. */
  show<Shown extends Placeable>(make: (kind: string) => Shown, options: ShowOptions<Shown, Cue> = {}): void {
    const [run, crowd] = [this.#required, new Crowd(make, options)];
    run.crowd?.destroy();
    run.crowd = crowd as unknown as Crowd<Placeable, Cue>;
  }

  /** The game object of a remote player who is drawn. */
  objectOf<Shown extends Placeable = Placeable>(id: Id): Shown | undefined {
    return this.#run?.crowd?.get(idText(id)) as Shown | undefined;
  }

  /** Watches `object` after each frame, and sends the movements that describe it. */
  report<Reported extends Positioned>(
    object: Reported,
    to: Destination<Cue>,
    options: ReportOptions<Reported> = {},
  ): LocalPlayer {
    const run = this.#required;
    const reporter = new Reporter(this.#scene.sys.game, object, outletTo(to), options);
    run.reporters.add(reporter as unknown as Reporter<Positioned>);
    return reporter;
  }

  /** Shows a relay client's room until the scene stops. The client stays open, for the next scene. */
  connect(connection: Connection<Cue>): void {
    if (typeof connection?.attach !== 'function') throw wrongType('connection', 'a relay client');
    const run = this.#required;
    run.detachers.push(connection.attach(run.players));
  }

  /** Takes in a V1 or V2 message: a plain object, MessagePack bytes, or JSON. */
  ingest(message: Parameters<RemotePlayers['ingest']>[0]): Outcome {
    return this.#running()?.players.ingest(message) ?? 'absent';
  }

  /** Lets a player in, even one who has just left. They appear with their first position. */
  join(id: Id): void {
    this.#running()?.players.join(id);
  }

  /** Says that a player has left. They disappear once what is known of them has been shown. */
  leave(id: Id): void {
    this.#running()?.players.leave(id);
  }

  /** Schedules a value for `onCue`. `t` is when it happened, on the clock of the player's messages. */
  cue(id: Id, cue: Cue, t?: number | null): Outcome {
    return this.#running()?.players.cue(id, cue, t) ?? 'absent';
  }
}
