// The game that every library plays: eight-way running, and a knock-back that wears off.

import { SPEED } from '../score.mjs';
import { seeded } from './links.mjs';

export const STEP_HZ = 30;
export const STATE_HZ = 20;
export const KNOCK_BACK = 500;
const FRICTION = 1200;

export const START = { x: 0, y: 0, push: 0 };
/** `id` tells the inputs apart, to time them. */
export const NEUTRAL = { dx: 0, dy: 0, id: 0 };

export function move(state, { dx, dy }, dt) {
  const scale = SPEED / (Math.hypot(dx, dy) || 1);
  state.x += (dx * scale + state.push) * dt;
  state.y += dy * scale * dt;
  state.push = Math.sign(state.push) * Math.max(0, Math.abs(state.push) - FRICTION * dt);
}

/** The yardstick's `keys` motion, as a list of what is held from when. */
export function keyPresses(seed, lengthMs) {
  const [random, presses] = [seeded(seed), [{ at: 0, dx: 0, dy: 0 }]];
  for (let at = 1000; at < lengthMs;) {
    const [isStop, angle] = [random() < 0.2, (Math.floor(random() * 8) * Math.PI) / 4];
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)].map((part) => (isStop ? 0 : Math.round(part) + 0));
    presses.push({ at, dx, dy });
    at += isStop ? 500 + random() * 2000 : 300 + random() * 1500;
  }
  return presses;
}
