// Limits on call rate and open streams. Each instance counts for itself.
import { A2AError } from "@a2a-es/core";

export interface Quota {
  /** Calls per second, on average. Default: no limit. */
  rate?: number;
  /** How many calls may come at once. Default: one second's worth. */
  burst?: number;
  openStreams?: number;
  runningTasks?: number;
}

export interface Quotas {
  /** For each authenticated caller. Anonymous ones cannot be told apart, so only their tenant's quota applies to them. */
  principal?: Quota;
  /** For each tenant, and for the agent at the root. */
  tenant?: Quota;
}

const STREAM_RETRY_MS = 1000;
const FIRST_SWEEP = 1024;

/** Counts one kind of holder's use of its quota. */
export class Meter {
  readonly #interval: number;
  readonly #tolerance: number;
  /** When each holder's calls so far will have been paid for, at the allowed rate. */
  readonly #paidAt = new Map<string, number>();
  readonly #streams = new Map<string, number>();
  #sweepAbove = FIRST_SWEEP;

  constructor(
    private readonly holder: string,
    private readonly quota: Quota = {},
  ) {
    for (const [name, value] of Object.entries(quota)) {
      if (value !== undefined && !(value > 0)) throw new TypeError(`The ${holder}'s quota ${name} must be above zero`);
    }
    const { rate = Number.POSITIVE_INFINITY, burst = rate } = quota;
    this.#interval = 1000 / rate;
    this.#tolerance = this.#interval * Math.max(0, burst - 1);
  }

  countCall(key: string): void {
    if (this.#interval === 0) return;
    const now = performance.now();
    const paidAt = Math.max(now, this.#paidAt.get(key) ?? 0);
    const retryAfterMs = Math.ceil(paidAt - this.#tolerance - now);
    if (retryAfterMs > 0) throw this.#exceeded(`${this.quota.rate} calls a second`, retryAfterMs);
    this.#paidAt.set(key, paidAt + this.#interval);
    if (this.#paidAt.size <= this.#sweepAbove) return;
    for (const [each, time] of this.#paidAt) if (time <= now) this.#paidAt.delete(each);
    this.#sweepAbove = Math.max(FIRST_SWEEP, 2 * this.#paidAt.size);
  }

  checkStream(key: string): void {
    const { openStreams = Number.POSITIVE_INFINITY } = this.quota;
    if ((this.#streams.get(key) ?? 0) >= openStreams)
      throw this.#exceeded(`${openStreams} open streams`, STREAM_RETRY_MS);
  }

  countStream(key: string, change: 1 | -1): void {
    const open = (this.#streams.get(key) ?? 0) + change;
    if (open > 0) this.#streams.set(key, open);
    else this.#streams.delete(key);
  }

  #exceeded(limit: string, retryAfterMs: number): A2AError {
    return new A2AError("RESOURCE_EXHAUSTED", `The ${this.holder}'s quota of ${limit} is used up`, { retryAfterMs });
  }
}
