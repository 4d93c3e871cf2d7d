// An opponent who paces, hops, and shoots at whoever is in front. It is a client like any other.

import { RemotePlayers, type Player } from 'motionsync';
import { isPredictionPacket, Predictor } from 'motionsync/prediction';
import { headlessScene } from 'motionsync/prediction/arcade';

import { aim, buildLevel, HEADLESS, type Input, type State } from './rules.js';

const [LEFT_END, RIGHT_END] = [380, 620];
const HOP_STEPS = 170;
const SHOT_STEPS = 150;

export async function startBot(send: (packet: Uint8Array) => void, phaser?: string) {
  const { rules } = buildLevel(await headlessScene({ ...HEADLESS, phaser }), () => {});
  const others = new RemotePlayers();
  let drawn: readonly Player[] = [];
  let [steps, shotAt] = [0, 0];

  const me: Predictor<State, Input> = new Predictor({
    ...rules,
    input() {
      const { x, facing } = me.state;
      const right = x < LEFT_END || (facing > 0 && x < RIGHT_END);
      const shot = ++steps - shotAt > SHOT_STEPS ? aim(me.state, drawn) : undefined;
      if (shot) shotAt = steps;
      return { right, left: !right, jump: steps % HOP_STEPS === 0, fire: Boolean(shot), ...shot };
    },
  });

  return {
    receive(data: string | Uint8Array): void {
      if (isPredictionPacket(data)) return me.receive(data);
      const message = JSON.parse(data);
      if (message.type === 'left') others.leave(message.id);
      else if (!message.type) others.ingest(message);
    },
    frame(now: number): void {
      drawn = others.advance(now);
      me.advance(now);
      me.poll().forEach(send);
    },
  };
}
