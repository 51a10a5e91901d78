// Each instance checks for itself, as an agent may be out of reach of one and not of another.
import { findCard } from "@a2a-es/client";
import { A2AError, type Logger } from "@a2a-es/core";
import { concurrently } from "../concurrently.js";
import type { Upstreams } from "../door/upstreams.js";
import type { AgentOptions, HealthOptions } from "../options.js";
import { repeat } from "../repeat.js";
import type { Catalogue } from "./catalogue.js";
import type { Entry } from "./entry.js";

/** How soon one of the operator's agents is tried again while it is down. */
const RECOVERY_MS = 1000;
/** An agent that answers a ping with one of these, or with a task, is up. */
const ANSWERS = ["TASK_NOT_FOUND", "INVALID_PARAMS", "UNSUPPORTED_OPERATION", "EXTENSION_SUPPORT_REQUIRED"];
const TURNED_AWAY = ["UNAUTHENTICATED", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED"];

export interface HealthSetup extends HealthOptions {
  agents: ReadonlyMap<string, AgentOptions>;
  catalogue: Catalogue;
  upstreams: Upstreams;
  logger: Logger;
  signal: AbortSignal;
}

export class HealthChecks {
  readonly #failures = new WeakMap<Entry, number>();
  readonly #loading = new Map<string, Promise<void>>();
  readonly #reportedMissing = new Set<string>();

  constructor(private readonly setup: HealthSetup) {}

  /** Resolves once each of the operator's agents has been asked for its card. One that is down is asked again. */
  async start(): Promise<void> {
    const { agents, catalogue, signal, intervalMs = 10_000 } = this.setup;
    await Promise.all([...agents.keys()].map((name) => this.load(name)));
    for (const name of agents.keys()) {
      const pauseMs = (): number =>
        catalogue.get(name)?.failing === false ? intervalMs : Math.min(intervalMs, RECOVERY_MS);
      const step = async (): Promise<number> => {
        const entry = catalogue.get(name);
        await (entry ? this.#check(entry) : this.load(name));
        return pauseMs();
      };
      repeat(step, pauseMs(), signal);
    }
    const checkRegistered = async (): Promise<number> => {
      const registered = catalogue.entries().filter(({ options }) => !options);
      await concurrently(registered, (entry) => this.#check(entry));
      return intervalMs;
    };
    if (this.setup.check !== false) repeat(checkRegistered, intervalMs, signal);
  }

  /** Fetches the first card of one of the operator's agents. */
  load(name: string): Promise<void> {
    const report = (error: unknown): void => {
      if (!this.#reportedMissing.has(name) && !this.setup.signal.aborted)
        this.setup.logger.warn("An agent's card could not be fetched yet", { agent: name, error: String(error) });
      this.#reportedMissing.add(name);
    };
    const loading =
      this.#loading.get(name) ??
      this.#fetchOwn(name, this.setup.agents.get(name) as AgentOptions)
        .catch(report)
        .finally(() => this.#loading.delete(name));
    this.#loading.set(name, loading);
    return loading;
  }

  async #check(entry: Entry): Promise<void> {
    const { logger, signal, failures: allowed = 2 } = this.setup;
    if (signal.aborted || (entry.heartbeats && entry.aliveUntil <= Date.now())) return;
    try {
      await this.#probe(entry);
      if (entry.failing) logger.info("An agent passes its health checks again", { agent: entry.name });
      this.#failures.delete(entry);
      entry.failing = false;
    } catch (error) {
      const failures = (this.#failures.get(entry) ?? 0) + 1;
      this.#failures.set(entry, failures);
      if (failures !== allowed || signal.aborted) return;
      logger.warn("An agent fails its health checks", { agent: entry.name, error: String(error) });
      entry.failing = true;
    }
  }

  async #probe(entry: Entry): Promise<void> {
    const { upstreams } = this.setup;
    const { name, options, cardUrl } = entry;
    const check = options?.check ?? this.setup.check ?? "card";
    if (check === false) return;
    if (check === "card" && options) return this.#fetchOwn(name, options);
    if (check === "card" && cardUrl) return void (await findCard(cardUrl, { ...upstreams.guarded, ...this.#limits }));
    const client = await upstreams.connect(entry);
    const signal = AbortSignal.timeout(this.#limits.timeoutMs);
    if (typeof check === "function") {
      const late = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
      late.catch(() => {});
      if ((await Promise.race([check(client, { name, signal }), late])) === false) throw new Error("It said false");
      return;
    }
    await client.getTask({ id: crypto.randomUUID() }, { signal }).catch((error) => {
      if (!(error instanceof A2AError) || ![...ANSWERS, ...TURNED_AWAY].includes(error.code)) throw error;
    });
  }

  /** A card that has changed takes the old one's place. */
  async #fetchOwn(name: string, options: AgentOptions): Promise<void> {
    const { catalogue } = this.setup;
    const { card, url: cardUrl } = await findCard(options.url, { ...options.client, ...this.#limits });
    if (JSON.stringify(card) === JSON.stringify(catalogue.get(name)?.card)) return;
    const { readers } = options;
    catalogue.set({
      name,
      owner: "",
      card,
      cardUrl,
      readers,
      options,
      heartbeats: false,
      aliveUntil: 0,
      failing: false,
    });
  }

  get #limits(): { cache: false; retries: 0; timeoutMs: number } {
    return { cache: false, retries: 0, timeoutMs: this.setup.timeoutMs ?? 5000 };
  }
}
