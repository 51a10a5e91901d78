import type { Logger } from "@a2a-es/core";
import { within } from "../runtime/clock.js";
import { isOutage } from "../runtime/outage.js";
import type { TaskStore } from "../store/task-store.js";
import { type Delivery, originOf } from "../store/webhook-store.js";
import { Courier } from "./courier.js";
import type { PushOptions } from "./options.js";

/** How long a closing server goes on delivering, and then how long it takes to hand back what is left. */
const FLUSH_MS = 1000;

/** Claims the webhooks that are due, as many as there is room for. One that waits to be tried again takes no room. */
export class Dispatcher {
  readonly #courier: Courier;
  readonly #concurrency: number;
  readonly #perOrigin: number;
  readonly #underWay = new Set<Promise<void>>();
  readonly #byOrigin = new Map<string, number>();
  readonly #unsubscribe: () => void;
  #claiming: Promise<void> | undefined;
  #woken = false;
  #stopped = false;

  constructor(
    private readonly store: TaskStore,
    private readonly logger: Logger,
    options: PushOptions,
  ) {
    this.#courier = new Courier(store, logger, options);
    this.#concurrency = options.concurrency ?? 512;
    this.#perOrigin = options.concurrencyPerOrigin ?? 64;
    this.#unsubscribe = store.webhooks.onDue(() => this.#wake());
  }

  async close(): Promise<void> {
    await within(FLUSH_MS, this.#idle());
    this.#stopped = true;
    this.#unsubscribe();
    this.#courier.stop();
    await within(FLUSH_MS, this.#idle());
  }

  async #idle(): Promise<void> {
    while (this.#claiming || this.#underWay.size > 0) await Promise.all([this.#claiming, ...this.#underWay]);
  }

  #wake(): void {
    this.#woken = true;
    // Deferred, so that whoever appended the event does not do this work first.
    this.#claiming ??= Promise.resolve().then(() => this.#claimAll());
  }

  async #claimAll(): Promise<void> {
    while (this.#woken && !this.#stopped && this.#underWay.size < this.#concurrency) {
      this.#woken = false;
      const limit = Math.min(this.#concurrency - this.#underWay.size, this.#perOrigin);
      const except = [...this.#byOrigin].filter(([, count]) => count >= this.#perOrigin).map(([origin]) => origin);
      try {
        const claimed = await this.store.webhooks.claim({ limit, holdMs: this.#courier.holdMs, except });
        const surplus = claimed.filter((delivery) => !this.#start(delivery));
        await Promise.all(surplus.map((delivery) => this.#courier.release(delivery)));
        this.#woken ||= claimed.length === limit;
      } catch (error) {
        this.#report(error);
      }
    }
    this.#claiming = undefined;
  }

  /** False when the webhook's origin has no room. */
  #start(delivery: Delivery): boolean {
    const origin = originOf(delivery);
    const others = this.#byOrigin.get(origin) ?? 0;
    if (others >= this.#perOrigin) return false;
    this.#byOrigin.set(origin, others + 1);
    const done = this.#courier
      .deliver(delivery)
      // The claim runs out, and the webhook is due again.
      .catch((error) => this.#report(error))
      .then(() => {
        const left = (this.#byOrigin.get(origin) as number) - 1;
        if (left > 0) this.#byOrigin.set(origin, left);
        else this.#byOrigin.delete(origin);
        this.#underWay.delete(done);
        this.#wake();
      });
    this.#underWay.add(done);
    return true;
  }

  #report(error: unknown): void {
    if (!isOutage(error)) this.logger.error("Webhooks could not be served", { error });
  }
}
