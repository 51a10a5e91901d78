import type { Logger } from "@a2a-es/core";
import type { Leases, TaskHead } from "../store/task-store.js";
import { isOutage } from "./outage.js";

/** Renewals in one lease's time. Orphans are looked for as often. */
const BEATS = 5;
/** Orphans dealt with at once. */
const BATCH = 256;

export interface KeeperSetup {
  leases: Leases;
  instance: string;
  logger: Logger;
  /** Deals with a task whose writer is gone. */
  recover(orphan: TaskHead): Promise<void>;
  /** The store has been out of reach for longer than the lease. */
  onCutOff(): void;
}

/** Keeps this instance's lease, and looks for the tasks that other instances have left behind. */
export class LeaseKeeper {
  /** The writer tokens of the turns that are alive here. */
  readonly writers = new Set<string>();
  readonly #timer: ReturnType<typeof setInterval>;
  #renewing: Promise<void> | undefined;
  #sweeping: Promise<void> | undefined;
  #renewedAt: number | undefined;
  #sweepFrom = 0;
  #sweeps = 0;
  #reachable = true;
  #stopped = false;

  constructor(private readonly setup: KeeperSetup) {
    this.#timer = setInterval(() => void this.#beat(), setup.leases.durationMs / BEATS);
    this.#timer.unref?.();
    void this.#beat();
  }

  /** Gives a promise if the lease may have run out: a task begun without one would be taken for an orphan. */
  ensure(): Promise<void> | undefined {
    return this.#isFresh() ? undefined : this.#renew();
  }

  /** Stops taking over tasks. The lease is kept until `resign`. */
  stopSweeping(): Promise<void> | undefined {
    this.#stopped = true;
    return this.#sweeping;
  }

  /** Ends the lease, so that others need not wait for it to run out. */
  async resign(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewing;
    await this.setup.leases.resign(this.setup.instance);
  }

  #isFresh(): boolean {
    return this.#renewedAt !== undefined && performance.now() - this.#renewedAt < this.setup.leases.durationMs / 2;
  }

  async #beat(): Promise<void> {
    const { logger, leases, onCutOff } = this.setup;
    try {
      await this.#renew();
    } catch (error) {
      if (this.#reachable) logger.error("The store is out of reach", { error });
      this.#reachable = false;
      if (performance.now() - (this.#renewedAt ?? 0) > leases.durationMs) onCutOff();
      return;
    }
    if (!this.#reachable) logger.info("The store is back");
    this.#reachable = true;
    if (this.#stopped || performance.now() < this.#sweepFrom) return;
    this.#sweeping ??= this.#sweep()
      .catch((error) => this.#report(error))
      .finally(() => {
        this.#sweeping = undefined;
      });
  }

  #renew(): Promise<void> {
    const { leases, instance } = this.setup;
    const startedAt = performance.now();
    this.#renewing ??= leases
      .renew(instance)
      .then(() => {
        // An outage lets every lease run out. The other instances get time to renew theirs before they count as dead.
        if (this.#renewedAt !== undefined && !this.#isFresh())
          this.#sweepFrom = performance.now() + leases.durationMs / 2;
        this.#renewedAt = startedAt;
      })
      .finally(() => {
        this.#renewing = undefined;
      });
    return this.#renewing;
  }

  async #sweep(): Promise<void> {
    const { leases, instance, recover } = this.setup;
    const found = await leases.orphans();
    // A write that was reported as failed may have landed, leaving a task in this instance's name that no turn is on.
    const own = ++this.#sweeps % BEATS === 0 ? await leases.heldBy(instance) : [];
    const orphans = [...found, ...own].filter(({ writer }) => !this.writers.has(writer as string));
    for (let start = 0; start < orphans.length && !this.#stopped; start += BATCH) {
      const batch = orphans.slice(start, start + BATCH);
      await Promise.all(batch.map((orphan) => recover(orphan).catch((error) => this.#report(error))));
    }
  }

  #report(error: unknown): void {
    if (!isOutage(error)) this.setup.logger.error("An abandoned task could not be recovered", { error });
  }
}
