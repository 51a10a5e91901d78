import { setTimeout as sleep } from "node:timers/promises";
import type { StreamResponse } from "@a2a-es/types";
import { demand } from "../outcomes.js";
import { describeOutcome } from "../wire/errors.js";
import type { Exchange } from "../wire/exchange.js";

/** An answer that a check reads at its own pace. A unary answer is a stream of one. */
export class EventStream<T = StreamResponse> {
  /** What has been read so far, in 1.0's shapes. */
  readonly events: T[] = [];
  #ahead: Promise<IteratorResult<T, void>> | undefined;

  constructor(
    private readonly source: AsyncGenerator<T, void>,
    private readonly call: { exchange(): Exchange; hangUp(): void },
  ) {}

  /** Known once reading has begun. */
  get exchange(): Exchange {
    return this.call.exchange();
  }

  /** Makes the call, and waits for the first event or for `patienceMs`, whichever is sooner. */
  async begin(patienceMs: number): Promise<void> {
    this.#ahead = this.source.next();
    await Promise.race([this.#ahead, sleep(patienceMs, undefined, { ref: false })]);
  }

  /** Undefined at the end, also when that is an error. */
  async next(): Promise<T | undefined> {
    const step = this.#ahead ?? this.source.next();
    this.#ahead = undefined;
    const { done, value } = await step;
    if (done) return undefined;
    this.events.push(value);
    return value;
  }

  /** The first event, which must come. */
  async first(): Promise<T> {
    const event = this.events[0] ?? (await this.next());
    demand(event, "a first event", describeOutcome(this.exchange), this.exchange);
    return event;
  }

  /** Reads up to an event that satisfies `wanted`, or else to the end. */
  async until(wanted: (event: T) => boolean): Promise<T | undefined> {
    const earlier = this.events.find(wanted);
    if (earlier) return earlier;
    for (let event = await this.next(); event !== undefined; event = await this.next()) {
      if (wanted(event)) return event;
    }
    return undefined;
  }

  /** Reads to the end, which must not be an error. */
  async all(): Promise<T[]> {
    await this.until(() => false);
    demand(!this.exchange.error, "a stream that ends without an error", describeOutcome(this.exchange), this.exchange);
    return this.events;
  }

  close(): void {
    this.call.hangUp();
  }
}
