import {
  type ClaimOptions,
  type Delivery,
  originOf,
  type Progress,
  type PutOptions,
  type Webhook,
  type WebhookStore,
} from "./webhook-store.js";
import { weigh } from "./weigh.js";

/** What webhooks need of the store that holds their tasks. */
interface Tasks {
  lengthOf(taskId: string): number | undefined;
  /** Throws if the store is full. */
  makeRoom(): void;
}

interface Entry {
  state: Delivery;
  origin: string;
  /** Runs for as long as nobody may claim the webhook. */
  hold?: ReturnType<typeof setTimeout>;
}

export class MemoryWebhooks implements WebhookStore {
  readonly #byTask = new Map<string, Map<string, Entry>>();
  /** Behind and not on hold, by origin, so that a claim passes over a busy origin's backlog in one step. */
  readonly #due = new Map<string, Set<Entry>>();
  readonly #listeners = new Set<() => void>();
  #claims = 0;
  /** An estimate of the heap that the configs take. */
  bytes = 0;

  constructor(private readonly tasks: Tasks) {}

  async put(webhook: Webhook, { limit = Infinity, withMessage }: PutOptions = {}): Promise<boolean> {
    const { config, version } = webhook;
    const entries = this.#byTask.get(config.taskId) ?? new Map<string, Entry>();
    const replaced = entries.get(config.id);
    if (!replaced && entries.size >= limit) return false;
    const growth = weigh(config) - (replaced ? weigh(replaced.state.config) : 0);
    if (growth > 0 && !withMessage) this.tasks.makeRoom();
    if (this.tasks.lengthOf(config.taskId) === undefined) return false;
    const entry = replaced ?? { state: { ...webhook, failures: 0, claim: "" }, origin: "" };
    if (withMessage && JSON.stringify(entry.state.config) !== JSON.stringify(config))
      entry.state = { ...entry.state, claim: "", delivered: Math.min(entry.state.delivered, webhook.delivered) };
    this.bytes += growth;
    this.#withdraw(entry);
    entry.state = { ...entry.state, config, version, failures: 0 };
    entry.origin = originOf(webhook);
    this.#byTask.set(config.taskId, entries.set(config.id, entry));
    if (entry.state.claim === "") this.#hold(entry, 0);
    else this.#offer(entry);
    return true;
  }

  async list(taskId: string): Promise<Webhook[]> {
    return this.#entriesOf(taskId)
      .map(({ state: { config, version, delivered } }) => ({ config, version, delivered }))
      .sort((a, b) => (a.config.id < b.config.id ? -1 : 1));
  }

  async delete(taskId: string, id: string): Promise<void> {
    const entry = this.#byTask.get(taskId)?.get(id);
    if (entry) this.#forget(entry);
  }

  async claim({ limit, holdMs, except, only }: ClaimOptions): Promise<Delivery[]> {
    const [excepted, wanted] = [new Set(except), only && new Set(only)];
    const claimed: Delivery[] = [];
    for (const [origin, entries] of this.#due) {
      if (claimed.length === limit) break;
      if (excepted.has(origin) || wanted?.has(origin) === false) continue;
      const entry = entries.values().next().value as Entry;
      entry.state = { ...entry.state, claim: String(++this.#claims) };
      this.#hold(entry, holdMs);
      claimed.push(entry.state);
      // Origins take turns: this one goes to the back, where the loop meets it again.
      if (this.#due.get(origin) === entries && this.#due.delete(origin)) this.#due.set(origin, entries);
    }
    return claimed;
  }

  async report({ config, claim }: Delivery, progress: Progress): Promise<Delivery | undefined> {
    const entry = this.#byTask.get(config.taskId)?.get(config.id);
    if (entry?.state.claim !== claim) return undefined;
    const { delivered, failures, holdMs, release } = progress;
    entry.state = { ...entry.state, delivered, failures, claim: release ? "" : claim };
    this.#hold(entry, holdMs);
    return entry.state;
  }

  onDue(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  onAppend(taskId: string): void {
    const entries = this.#byTask.get(taskId);
    if (entries) for (const entry of entries.values()) this.#offer(entry);
  }

  /** One that is failing does not count, or dead webhooks could fill the store with tasks that it may not drop. */
  isDelivering(taskId: string): boolean {
    if (!this.#byTask.has(taskId)) return false;
    return this.#entriesOf(taskId).some((entry) => entry.state.failures === 0 && this.#isBehind(entry));
  }

  deleteAll(taskId: string): void {
    if (this.#byTask.has(taskId)) for (const entry of this.#entriesOf(taskId)) this.#forget(entry);
  }

  #entriesOf(taskId: string): Entry[] {
    return [...(this.#byTask.get(taskId)?.values() ?? [])];
  }

  #forget(entry: Entry): void {
    const { id, taskId } = entry.state.config;
    const entries = this.#byTask.get(taskId);
    if (entries?.delete(id) && entries.size === 0) this.#byTask.delete(taskId);
    clearTimeout(entry.hold);
    this.#withdraw(entry);
    this.bytes -= weigh(entry.state.config);
  }

  #withdraw(entry: Entry): void {
    const entries = this.#due.get(entry.origin);
    if (entries?.delete(entry) && entries.size === 0) this.#due.delete(entry.origin);
  }

  #hold(entry: Entry, milliseconds: number): void {
    clearTimeout(entry.hold);
    this.#withdraw(entry);
    entry.hold = milliseconds > 0 ? setTimeout(() => this.#hold(entry, 0), milliseconds) : undefined;
    entry.hold?.unref?.();
    this.#offer(entry);
  }

  #isBehind({ state }: Entry): boolean {
    return state.delivered < (this.tasks.lengthOf(state.config.taskId) ?? 0);
  }

  #offer(entry: Entry): void {
    const entries = this.#due.get(entry.origin);
    if (entry.hold !== undefined || entries?.has(entry) || !this.#isBehind(entry)) return;
    this.#due.set(entry.origin, (entries ?? new Set<Entry>()).add(entry));
    for (const listener of this.#listeners) listener();
  }
}
