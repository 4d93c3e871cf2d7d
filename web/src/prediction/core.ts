// Starts the prediction module, and owns one of its objects for a `Predictor` or an `Authority`.

import { disposed, MotionSyncError, wrongType } from '../error.js';
import { initSync, Timing } from '../generated/prediction.js';
import packed from '../generated/prediction.packed.js';
import { checkOptions, type Expected } from '../options.js';
import { start } from '../start.js';
import { callWith, pack, pose, unpack, type Game } from './host.js';

const RULES: Record<string, Expected> = {
  state: 'any',
  neutral: 'any',
  step: 'function',
  pose: 'function',
  stepHz: 'number',
  stateHz: 'number',
  maxCreditMs: 'number',
  correctionMs: 'number',
};

let instance: object | undefined;

export class Core<Side extends { free(): void }> {
  readonly #game: Game;
  readonly #side: Side;
  #status: 'idle' | 'busy' | 'disposed' = 'idle';
  readonly #deferred: (() => void)[] = [];

  /** `settings` names the options besides the rules. */
  constructor(
    options: object,
    settings: Record<string, Expected>,
    make: (state: object, timing: Timing) => Side,
  ) {
    const game = Object.fromEntries(checkOptions(options, { ...RULES, ...settings })) as unknown as Game;
    for (const name of ['state', 'neutral'] as const)
      if (typeof game[name] !== 'object') throw wrongType(name, 'an object', 'BAD_CONFIG');
    if (!game.step) throw wrongType('step', 'a function', 'BAD_CONFIG');
    const { stepHz, stateHz, maxCreditMs, correctionMs } = game;
    if (stepHz !== undefined && stepHz !== stepHz >>> 0)
      throw wrongType('stepHz', 'a whole number from 10 to 240', 'BAD_CONFIG');

    instance ??= start(packed, initSync);
    this.#game = { ...game, neutral: copy('neutral', game.neutral) };
    const state = copy('state', game.state);
    callWith(this.#game, () => pose(state));
    this.#side = callWith(this.#game, () =>
      make(state, new Timing(stepHz, stateHz, maxCreditMs, correctionMs)),
    );
  }

  call<T>(call: (side: Side) => T): T {
    if (this.#status === 'disposed') disposed();
    if (this.#status === 'busy')
      throw new MotionSyncError(
        'BAD_ARGUMENT',
        "this cannot be called from the same player's `step` or `input`",
      );
    this.#status = 'busy';
    try {
      return callWith(this.#game, () => call(this.#side));
    } finally {
      this.#status = 'idle';
      for (const deferred of this.#deferred.splice(0)) deferred();
    }
  }

  /** Runs `action` now, or after the call that is running, if the game's step asks for it. */
  whenIdle(action: () => void): void {
    if (this.#status === 'busy') this.#deferred.push(action);
    else action();
  }

  dispose(): void {
    this.whenIdle(() => {
      if (this.#status === 'idle') this.#side.free();
      this.#status = 'disposed';
    });
  }
}

/** Through MessagePack, so that the first state is like every one that comes from the server. */
function copy(name: string, value: object): object {
  try {
    return unpack(pack(value, false), false) as object;
  } catch (cause) {
    throw wrongType(name, `plain data (${String(cause)})`, 'BAD_CONFIG');
  }
}
