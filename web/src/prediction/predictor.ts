// The client's side: runs inputs at once, and replays them when the server disagrees.

import { checkTime, wrongType } from '../error.js';
import { ClientSide } from '../generated/prediction.js';
import type { Pose } from '../message.js';
import { poseFromNumbers } from '../pose.js';
import { Core } from './core.js';
import { packetBytes, type Packet } from './packet.js';
import type { Rules } from './rules.js';
import { driveFromScene, type Driven } from './scene.js';

declare const process: { env: { NODE_ENV?: string } };

export interface PredictorOptions<State extends object, Input extends object> extends Rules<State, Input> {
  /** Reads the controls. It is called once for each step, and a field that it leaves out is neutral. */
  input: () => Partial<Input>;
  /**
   * Is told when the step is not deterministic, once for each field. By default that goes to the console,
   * unless `NODE_ENV` is `production`.
   */
  onWarning?: (text: string) => void;
}

export interface PredictorStats {
  /** How often the server's state has differed from the prediction. */
  readonly corrections: number;
  /** The steps that were run again. */
  readonly replayedSteps: number;
  /** The inputs that the server has not acknowledged. They last about one round trip. */
  readonly pendingInputs: number;
  /** The distance between the drawn and the predicted position, while a correction is blended away. */
  readonly error: number;
  /** Whether the player is held still, because the server has acknowledged nothing for two seconds. */
  readonly isWaiting: boolean;
}

/**
 * The local player, on the client. Call `receive` for each packet and `advance` on each frame, and then send
 * what `poll` gives. In Phaser, `motion.predict` does all three.
 */
export class Predictor<State extends object, Input extends object> {
  readonly #core: Core<ClientSide>;
  readonly #warn: (text: string) => void;
  /** These two are kept here, so that `input` and `step` can read them while the core is busy. */
  #state!: State;
  #serverState: State | undefined;
  #stopDriving: (() => void) | undefined;

  constructor(options: PredictorOptions<State, Input>) {
    const settings = { input: 'function', onWarning: 'function' } as const;
    this.#core = new Core(options, settings, (state, timing) => {
      this.#state = state as State;
      return new ClientSide(state, timing);
    });
    if (!options.input) throw wrongType('input', 'a function', 'BAD_CONFIG');
    this.#warn = options.onWarning ?? warnInDevelopment;
  }

  /** The predicted state after the last step. A replay replaces the object, so do not keep it. */
  get state(): Readonly<State> {
    return this.#state;
  }

  /** The newest state from the server. It is about one round trip behind the prediction. */
  get serverState(): Readonly<State> | undefined {
    return this.#serverState;
  }

  /** Takes a packet from the player's `Authority`. It takes effect in the next `advance`. */
  receive(packet: Packet): void {
    this.#core.call((side) => {
      side.receive(packetBytes(packet));
      this.#serverState = side.server_state() as State | undefined;
    });
  }

  /** Runs the steps that are due at `now`, in milliseconds, and gives the pose to draw. */
  advance(now: number = performance.now()): Pose {
    return this.#core.call((side) => {
      const pose = poseFromNumbers(side.advance(checkTime(now)))!;
      this.#state = side.state() as State;
      for (let text; (text = side.take_warning());) this.#core.whenIdle(this.#warn.bind(undefined, text));
      return pose;
    });
  }

  /** The packets that are due for the server: usually one or none. */
  poll(): Uint8Array<ArrayBuffer>[] {
    return this.#core.call((side) => {
      const due: Uint8Array<ArrayBuffer>[] = [];
      for (let packet; (packet = side.poll());) due.push(packet as Uint8Array<ArrayBuffer>);
      return due;
    });
  }

  stats(): PredictorStats {
    const [corrections, replayedSteps, pendingInputs, error, isWaiting] = this.#core.call((it) => it.stats());
    return { corrections, replayedSteps, pendingInputs, error, isWaiting: isWaiting === 1 } as PredictorStats;
  }

  /** @internal The plugin calls this, so that it needs to import nothing of prediction. */
  drive(driven: Driven): void {
    const stop = driveFromScene(this, driven);
    this.#stopDriving?.();
    this.#stopDriving = stop;
  }

  /** Frees the memory now, and ends `motion.predict`. Without this call, the garbage collector frees it. */
  dispose(): void {
    this.#stopDriving?.();
    this.#core.dispose();
  }
}

function warnInDevelopment(text: string): void {
  try {
    // Bundlers replace this expression. Without one, a browser has no `process`.
    if (process.env.NODE_ENV === 'production') return;
  } catch {
    // That counts as development.
  }
  console.warn(`motionsync: ${text}`);
}
