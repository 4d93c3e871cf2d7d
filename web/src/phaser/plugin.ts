// The scene plugin's public interface.

import type Phaser from 'phaser';

import type { Config } from '../config.js';
import type { Entities, EntityState, Projectile, SetOptions, SnapshotOptions } from '../entities.js';
import { MotionSyncError, wrongType } from '../error.js';
import { idText, type Id } from '../message.js';
import type { Outcome, RemotePlayers } from '../players.js';
import type { Channel } from '../prediction/channel.js';
import type { Predictor } from '../prediction/predictor.js';
import { toSink, type Connection, type Destination } from './destination.js';
import type { Placeable } from './game-object.js';
import { RemoteObjects, type ShowOptions } from './remote-objects.js';
import { Reporter, type LocalPlayer, type Positioned, type ReportOptions } from './reporter.js';
import { hasStopped, isWaiting, type KeptPlayers } from './restart.js';
import { SceneLoop } from './scene-loop.js';

/**
 * Shows remote players in a scene, and reports the local one.
 *
 * List it in the game's `plugins.scene`, or call `new MotionSyncPlugin(this)` in `create`. When the
 * scene stops, it releases its players, objects and listeners, and ignores messages that still come.
 * When the scene restarts, its players and their settings are kept.
 */
export class MotionSyncPlugin<Cue = unknown, Data = unknown> {
  readonly #scene: Phaser.Scene;
  /** Phaser makes one plugin for all of a scene's starts, and a scene makes one for each start. */
  #lifetime: 'everyStart' | 'thisStart' | 'ended';
  #loop: SceneLoop<Cue> | undefined;
  #kept: KeptPlayers | undefined;

  /** `config` has the settings of the remote players. Phaser itself passes its plugin manager. */
  constructor(scene: Phaser.Scene, config?: Config | Phaser.Plugins.PluginManager) {
    if (!scene?.sys) throw wrongType('scene', 'a Phaser scene');
    this.#scene = scene;
    this.#lifetime = config === scene.sys.game?.plugins && config ? 'everyStart' : 'thisStart';
    if (this.#lifetime === 'everyStart') return;
    this.#runningLoop();
    if (config !== undefined && config !== null) this.players.setConfig(config as Config);
  }

  /** @internal For the debug overlay. */
  get scene(): Phaser.Scene {
    return this.#scene;
  }

  /** Phaser calls this. */
  boot(): void {}

  /** The loop starts on first use, because every scene of a game gets the plugin. */
  #runningLoop(): SceneLoop<Cue> | undefined {
    if (!this.#loop && this.#lifetime !== 'ended' && !hasStopped(this.#scene)) {
      this.#scene.sys.events.on('shutdown', this.#stop).on('destroy', this.#stop);
      this.#loop = new SceneLoop(this.#scene);
    }
    return this.#loop;
  }

  get #requiredLoop(): SceneLoop<Cue> {
    const loop = this.#runningLoop();
    if (!loop) throw new MotionSyncError('DISPOSED', 'the scene has stopped');
    return loop;
  }

  /** While a restarted scene loads, its old plugin still passes messages to the players that were kept. */
  get #receiver(): RemotePlayers<Cue> | undefined {
    const players = this.#runningLoop()?.players;
    if (players || !this.#kept || !isWaiting(this.#scene, this.#kept)) return players;
    return this.#kept.players as RemotePlayers<Cue>;
  }

  readonly #stop = (): void => {
    this.#scene.sys.events.off('shutdown', this.#stop).off('destroy', this.#stop);
    this.#kept = this.#loop?.stop();
    this.#loop = undefined;
    if (this.#lifetime === 'thisStart') this.#lifetime = 'ended';
  };

  /**
   * The scene's remote players, for settings and statistics. The plugin calls `advance`.
   *
   * To keep players from one scene to another, make a `RemotePlayers` for the whole game, and assign it
   * here in each scene's `create`. The plugin never disposes of players that it is given.
   */
  get players(): RemotePlayers<Cue, Data> {
    return this.#requiredLoop.players as RemotePlayers<Cue, Data>;
  }

  set players(players: RemotePlayers<Cue, Data>) {
    if (typeof players?.advance !== 'function') throw wrongType('players', 'a RemotePlayers');
    this.#requiredLoop.players = players;
  }

  /** Gives each remote player a game object, from a pool or else from `make`. Call it once. */
  show<Shown extends Placeable>(
    make: (kind: string) => Shown,
    options: ShowOptions<Shown, Cue, Data> = {},
  ): void {
    const [loop, objects] = [this.#requiredLoop, new RemoteObjects(make, options as ShowOptions<Shown, Cue>)];
    loop.objects?.destroy();
    loop.objects = objects as unknown as RemoteObjects<Placeable, Cue>;
  }

  /** The game object of a remote player who is drawn. */
  objectOf<Shown extends Placeable = Placeable>(id: Id): Shown | undefined {
    return this.#loop?.objects?.get(idText(id)) as Shown | undefined;
  }

  /** Watches `object` after each frame, and sends the movements that describe it. */
  report<Reported extends Positioned>(
    object: Reported,
    to: Destination<Cue>,
    options: ReportOptions<Reported> = {},
  ): LocalPlayer {
    const loop = this.#requiredLoop;
    const reporter = new Reporter(this.#scene, object, toSink(to), options);
    loop.reporters.add(reporter as unknown as Reporter<Positioned>);
    return reporter;
  }

  /**
   * Moves `object` by a `Predictor` from `motionsync/prediction` on each frame, and exchanges its packets with
   * the server. After a reconnect, call it again with the new socket.
   */
  predict<State extends object, Input extends object>(
    object: { x: number; y: number },
    to: Channel,
    predictor: Predictor<State, Input>,
  ): Predictor<State, Input> {
    if (typeof predictor?.drive !== 'function') throw wrongType('predictor', 'a `new Predictor(options)`');
    void this.#requiredLoop;
    predictor.drive({ scene: this.#scene, object, to });
    return predictor;
  }

  /** Shows a relay client's room until the scene stops. The client stays open, for the next scene. */
  connect(connection: Connection<Cue>): void {
    if (typeof connection?.attach !== 'function') throw wrongType('connection', 'a relay client');
    this.#requiredLoop.connect(connection);
  }

  /** Takes in one entity's state, from a server's own kind of message. */
  set(id: Id, state: EntityState<Data>, options?: SetOptions): Outcome {
    return this.#receiver?.set(id, state, options) ?? 'absent';
  }

  /** Takes in the state of a whole world. An entity that is missing from it is removed. */
  snapshot(entities: Entities<Data>, options?: SnapshotOptions): Outcome {
    return this.#receiver?.snapshot(entities, options) ?? 'absent';
  }

  /** Gives new `data` to an entity that is there, such as one that `ingest` moves. */
  setData(id: Id, data: Data, t?: number | null): Outcome {
    return this.#receiver?.setData(id, data, t) ?? 'absent';
  }

  /** Launches a projectile. `make` is asked for an object of the kind `'projectile'`. */
  launch(id: Id, projectile: Projectile<Data>): Outcome {
    return this.#receiver?.launch(id, projectile) ?? 'absent';
  }

  /** Says where a projectile hit. It is drawn all the way there, and `onLeave` is then called. */
  hit(id: Id, position: { x: number; y: number }): Outcome {
    return this.#receiver?.hit(id, position) ?? 'absent';
  }

  /** Takes in a V1 or V2 message, with the same arguments as `RemotePlayers.ingest`. */
  ingest(...args: Parameters<RemotePlayers['ingest']>): Outcome {
    return this.#receiver?.ingest(...args) ?? 'absent';
  }

  /** Lets a player in, even one who has just left. They appear with their first position. */
  join(id: Id): void {
    this.#receiver?.join(id);
  }

  /** Says that a player has left. They disappear once what is known of them has been shown. */
  leave(id: Id): void {
    this.#receiver?.leave(id);
  }

  /** Schedules a value for `onCue`. `t` is when it happened, on the clock of the player's messages. */
  cue(id: Id, cue: Cue, t?: number | null): Outcome {
    return this.#receiver?.cue(id, cue, t) ?? 'absent';
  }
}
