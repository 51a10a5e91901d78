import type { Logger } from "@a2a-es/core";
import { sleep, within } from "../runtime/clock.js";
import { isOutage } from "../runtime/outage.js";
import type { TaskStore } from "../store/task-store.js";
import { type Delivery, originOf } from "../store/webhook-store.js";
import { Courier } from "./courier.js";
import { checkDeliveryOptions, type PushOptions } from "./options.js";
import { type Offer, Places } from "./places.js";

/** How long a closing server goes on delivering, and then how long it takes to hand back what is left. */
const FLUSH_MS = 1000;

/** Claims the webhooks that are due, as many as there is room for. One that waits to be tried again takes no room. */
export class Dispatcher {
  readonly #courier: Courier;
  readonly #places: Places;
  readonly #underWay = new Set<Promise<void>>();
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
    const { concurrency = 512, concurrencyPerOrigin = 64 } = options;
    this.#places = new Places({ total: concurrency, perOrigin: concurrencyPerOrigin, onRoom: () => this.#wake() });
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
    // Deferred, so that whoever appended the event goes first. It may be about to replace the webhook.
    this.#claiming ??= sleep(0).then(() => this.#claimAll());
  }

  async #claimAll(): Promise<void> {
    while (this.#woken && !this.#stopped) {
      this.#woken = false;
      try {
        for (const offer of this.#places.offers()) if (!this.#stopped) await this.#claim(offer);
      } catch (error) {
        this.#report(error);
      }
    }
    this.#claiming = undefined;
  }

  async #claim(offer: Offer): Promise<void> {
    const claimed = await this.store.webhooks.claim({ ...offer, holdMs: this.#courier.holdMs });
    for (const delivery of claimed) this.#start(delivery);
    this.#woken ||= claimed.length === offer.limit;
  }

  #start(delivery: Delivery): void {
    const leave = this.#places.take(originOf(delivery));
    const done = this.#courier
      .deliver(delivery)
      // The claim runs out, and the webhook is due again.
      .catch((error) => this.#report(error))
      .then((acknowledged) => {
        this.#underWay.delete(done);
        leave(acknowledged === true);
      });
    this.#underWay.add(done);
  }

  #report(error: unknown): void {
    if (!isOutage(error)) this.logger.error("Webhooks could not be served", { error });
  }
}
