// All that the plugin holds from a scene's start to its stop.

import type Phaser from 'phaser';

import { RemotePlayers } from '../players.js';
import type { Crowd, Placeable } from './crowd.js';
import type { Positioned, Reporter } from './local.js';

/** A frame's time that is further than this from the real clock is not on that clock, or is old. */
const FRAME_TIME_SLACK_MS = 100;
/** With no frame for this long, the tab is hidden or the scene is paused. */
const FRAMELESS_MS = 250;
const FRAMELESS_REPORT_MS = 100;

export class Run<Cue> {
  readonly players = new RemotePlayers<Cue>();
  crowd: Crowd<Placeable, Cue> | undefined;
  readonly reporters = new Set<Reporter<Positioned>>();
  readonly detachers: (() => void)[] = [];
  readonly #events: Phaser.Events.EventEmitter;
  readonly #timer: ReturnType<typeof setInterval>;
  #frameAt = 0;
  #reportedAt = 0;

  constructor(events: Phaser.Events.EventEmitter) {
    this.#events = events.on('preupdate', this.#draw).on('postupdate', this.#reportFrame);
    this.#timer = setInterval(this.#reportFrameless, FRAMELESS_REPORT_MS);
  }

  /**
   * `time` is when the browser began the frame, which is steadier than when our turn in it came.
   * Phaser's `delta` is smoothed and capped, so a sum of it falls behind.
   */
  readonly #draw = (time: number): void => {
    const now = performance.now();
    this.#frameAt = Math.max(this.#frameAt, Math.abs(now - time) <= FRAME_TIME_SLACK_MS ? time : now);
    const drawn = this.players.advance(this.#frameAt);
    this.crowd?.draw(this.players, drawn);
  };

  readonly #reportFrame = (): void => this.#report(this.#frameAt);

  /** Without this, one who changes tabs while running is never heard to stop. */
  readonly #reportFrameless = (): void => {
    const now = performance.now();
    if (now - this.#frameAt > FRAMELESS_MS) this.#report(now);
  };

  #report(now: number): void {
    // A pose at the time of one that was sent would replace it unheard. A coarse clock gives such times too.
    this.#reportedAt = Math.max(this.#reportedAt + 1, now);
    for (const reporter of this.reporters) {
      reporter.report(this.#reportedAt);
      if (reporter.isStopped) this.reporters.delete(reporter);
    }
  }

  end(): void {
    clearInterval(this.#timer);
    this.#events.off('preupdate', this.#draw).off('postupdate', this.#reportFrame);
    for (const detach of this.detachers) detach();
    for (const reporter of this.reporters) reporter.stop();
    this.crowd?.destroy();
    this.players.dispose();
  }
}
