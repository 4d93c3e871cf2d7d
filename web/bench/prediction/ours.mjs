// Motion Sync's predictor and authority, behind the interface that session.mjs plays.

import { Authority, Predictor } from '../../dist/prediction.js';
import { move, NEUTRAL, START, STATE_HZ, STEP_HZ } from './game.mjs';

export function ours({ input, onServerStep, sendUp, sendDown }) {
  const step = (state, keys, tick) => {
    move(state, keys, tick.dt);
    if (tick.serverTime !== undefined) onServerStep(keys);
  };
  const rules = { state: START, neutral: NEUTRAL, step, stepHz: STEP_HZ, stateHz: STATE_HZ };
  const [me, player] = [new Predictor({ ...rules, input }), new Authority(rules)];
  return {
    me,
    player,
    corrections: () => me.stats().corrections,
    clientReceive: (packet) => me.receive(packet),
    serverReceive: (packet) => player.receive(packet),
    frame(clock) {
      const pose = me.advance(clock);
      me.poll().forEach((packet) => sendUp(packet));
      return pose;
    },
    tick(now) {
      player.advance(now);
      player.poll().forEach((packet) => sendDown(packet));
    },
  };
}
