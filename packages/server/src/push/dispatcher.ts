import type { Logger } from "@a2a-es/core";
import { within } from "../runtime/clock.js";
import { isOutage } from "../runtime/outage.js";
import type { TaskStore } from "../store/task-store.js";
import { type Delivery, originOf } from "../store/webhook-store.js";
import { Courier } from "./courier.js";
import { checkDeliveryOptions, type PushOptions } from "./options.js";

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
    checkDeliveryOptions(options);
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
      try {
        // The quiet origins go first, so that one with little room left does not make every claim small.
        const half = Math.ceil(this.#perOrigin / 2);
        await this.#claim(half);
        const counts = [...this.#byOrigin.values()];
        if (counts.some((count) => count >= half && count < this.#perOrigin)) await this.#claim(this.#perOrigin);
      } catch (error) {
        this.#report(error);
      }
    }
    this.#claiming = undefined;
  }

  /** Claims for the origins with fewer than `busy` requests under way, and no more than the fullest has room for. */
  async #claim(busy: number): Promise<void> {
    const except: string[] = [];
    let limit = Math.min(this.#concurrency - this.#underWay.size, this.#perOrigin);
    for (const [origin, count] of this.#byOrigin) {
      if (count >= busy) except.push(origin);
      else limit = Math.min(limit, this.#perOrigin - count);
    }
    if (limit === 0 || this.#stopped) return;
    const claimed = await this.store.webhooks.claim({ limit, holdMs: this.#courier.holdMs, except });
    for (const delivery of claimed) this.#start(delivery);
    this.#woken ||= claimed.length === limit;
  }

  #start(delivery: Delivery): void {
    const origin = originOf(delivery);
    this.#byOrigin.set(origin, (this.#byOrigin.get(origin) ?? 0) + 1);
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
  }

  #report(error: unknown): void {
    if (!isOutage(error)) this.logger.error("Webhooks could not be served", { error });
  }
}
