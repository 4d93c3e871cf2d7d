// The page's simulated link, and the queue that holds packets until it lets them arrive.

import { MotionSyncError, wrongType } from '../error.js';
import { checkOptions } from '../options.js';
import { Carrier, LINKS, type Link, type LinkName } from './carrier.js';

/** Each number of a link goes from 0 to this. */
const MAXIMUMS = {
  latencyMs: 60_000,
  jitterMs: 60_000,
  loss: 0.5,
  stallsPerMin: 600,
  stallMs: 60_000,
  detourMs: 60_000,
  dropoutMs: 15_000,
};

let current: Link | undefined;

/**
 * Sends the traffic of the page's WebSockets, and its WebTransport datagrams, over a simulated link in both
 * directions. That comes on top of the real network. `null` switches it off.
 */
export function simulateLink(link: LinkName | Link | null): void {
  if (link === null) current = undefined;
  else if (typeof link === 'object') current = checkLink(link);
  else if (Object.hasOwn(LINKS, link)) current = LINKS[link];
  else throw wrongType('link', `an object, null, or one of ${Object.keys(LINKS).join(', ')}`, 'BAD_CONFIG');
}

export function linkName(): string {
  return current ? (Object.entries(LINKS).find(([, link]) => link === current)?.[0] ?? 'custom') : 'off';
}

function checkLink(link: Link): Link {
  const numbers = Object.fromEntries(Object.keys(MAXIMUMS).map((name) => [name, 'number' as const]));
  const given = checkOptions(link, { ...numbers, resends: 'boolean' }, 'link');
  for (const [name, value] of given) {
    const max = MAXIMUMS[name as keyof typeof MAXIMUMS];
    if (typeof value === 'number' && !(value >= 0 && value <= max))
      throw new MotionSyncError('BAD_CONFIG', `\`${name}\` is ${value}, but must be from 0 to ${max}`);
  }
  return Object.fromEntries(given);
}

/**
 * Wraps a message handler, so that its calls come over the simulated link. It is for other transports,
 * such as WebRTC. Unless they are `reliable`, calls can be lost or reordered.
 */
export function throughLink<Args extends unknown[]>(
  handler: (...args: Args) => unknown,
  options: { reliable?: boolean } = {},
): (...args: Args) => void {
  if (typeof handler !== 'function') throw wrongType('handler', 'a function');
  checkOptions(options, { reliable: 'boolean' });
  const queue = new DelayQueue(options.reliable ?? false);
  return (...args) => queue.send(() => handler(...args));
}

/** One direction of one connection. */
export class DelayQueue {
  readonly #carrier = new Carrier({});
  readonly #isReliable: boolean;
  /** In order of arrival. Timers alone would not keep that order, because they round their delays. */
  readonly #inFlight: { arrival: number; deliver: () => unknown }[] = [];

  constructor(isReliable: boolean) {
    this.#isReliable = isReliable;
  }

  /** After the link is switched off, new packets must still wait for those that are on their way. */
  get isDelaying(): boolean {
    return current !== undefined || this.#inFlight.length > 0;
  }

  send(deliver: () => unknown): void {
    if (!this.isDelaying) return void deliver();
    const now = performance.now();
    this.#carrier.link = current ?? {};
    const arrival = this.#carrier.carry(now, this.#isReliable);
    if (arrival === undefined) return;
    let place = this.#inFlight.length;
    while (place > 0 && this.#inFlight[place - 1]!.arrival > arrival) place--;
    this.#inFlight.splice(place, 0, { arrival, deliver });
    setTimeout(() => this.#inFlight.shift()!.deliver(), arrival - now);
  }
}
