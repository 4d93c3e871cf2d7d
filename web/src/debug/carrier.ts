// What a network does to packets in one direction. It follows the model of the latency lab, in net/lab.

/** A kind of network. */
export interface Link {
  /** The least time that a packet takes, one way. */
  latencyMs?: number;
  /** The mean of the exponential delay that comes on top. */
  jitterMs?: number;
  /** The share of packets that are lost, up to 0.5. */
  loss?: number;
  /** How often it holds everything for a moment. */
  stallsPerMin?: number;
  /** The longest such stall. The shortest is three eighths of it. */
  stallMs?: number;
  /** As in TCP, a lost packet comes late, and holds up all that follows. */
  resends?: boolean;
  /** Extra delay during every other 20 s. */
  detourMs?: number;
  /** Everything is lost for this long at the end of every 15 s. */
  dropoutMs?: number;
}

export const LINKS = {
  fibre: { latencyMs: 10, jitterMs: 1 },
  wifi: { latencyMs: 25, jitterMs: 10, loss: 0.01, stallsPerMin: 4, stallMs: 220 },
  mobile: { latencyMs: 60, jitterMs: 25, loss: 0.03, stallsPerMin: 4 },
  awful: { latencyMs: 140, jitterMs: 50, loss: 0.1 },
  reroute: { latencyMs: 30, jitterMs: 6, loss: 0.005, detourMs: 150 },
  tcp: { latencyMs: 40, jitterMs: 12, loss: 0.01, resends: true },
  dropouts: { latencyMs: 30, jitterMs: 6, dropoutMs: 500 },
  perfect: {},
} as const satisfies Record<string, Link>;

/** The presets of the latency lab. */
export type LinkName = keyof typeof LINKS;

/** The chance that a loss is followed by another. */
const LOSS_AFTER_LOSS = 0.3;
const DETOUR_PERIOD_MS = 20_000;
const DROPOUT_PERIOD_MS = 15_000;
/** TCP's minimum retransmission timeout. A round trip comes on top. */
const RESEND_MS = 200;

export class Carrier {
  link: Link;
  readonly #random: () => number;
  #wasLost = false;
  #latestInOrder = -Infinity;
  #stall = { start: -Infinity, end: -Infinity };

  constructor(link: Link, random: () => number = Math.random) {
    this.link = link;
    this.#random = random;
  }

  /** When a packet arrives, or nothing if it is lost. A reliable one is resent, and keeps its order. */
  carry(sent: number, isReliable: boolean): number | undefined {
    const { latencyMs = 0, jitterMs = 0, loss = 0, detourMs = 0, dropoutMs = 0, resends } = this.link;
    const chance = this.#wasLost && loss > 0 ? LOSS_AFTER_LOSS : (loss * (1 - LOSS_AFTER_LOSS)) / (1 - loss);
    this.#wasLost = this.#random() < chance;
    const detour = detourMs * (Math.floor(sent / DETOUR_PERIOD_MS) & 1);
    const arrival = this.#afterStall(sent + latencyMs + detour + this.#exponential(jitterMs));
    const periodLeft = DROPOUT_PERIOD_MS - (sent % DROPOUT_PERIOD_MS);
    const dropoutLeft = periodLeft < dropoutMs ? periodLeft : 0;
    if (!isReliable && !resends) return this.#wasLost || dropoutLeft > 0 ? undefined : arrival;
    const resent = this.#wasLost ? RESEND_MS + 2 * latencyMs : 0;
    return (this.#latestInOrder = Math.max(arrival + resent + dropoutLeft, this.#latestInOrder + 0.01));
  }

  #exponential(mean: number): number {
    return -mean * Math.log(1 - this.#random());
  }

  #afterStall(arrival: number): number {
    const { stallsPerMin = 0, stallMs = 400 } = this.link;
    if (stallsPerMin === 0) return arrival;
    if (arrival >= this.#stall.end) {
      const start = arrival + this.#exponential(60_000 / stallsPerMin);
      this.#stall = { start, end: start + (stallMs * (3 + 5 * this.#random())) / 8 };
    }
    const { start, end } = this.#stall;
    return arrival < start ? arrival : end + (arrival - start) / 1000;
  }
}
