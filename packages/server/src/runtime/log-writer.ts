import type { Append, TaskHead, TaskStore } from "../store/task-store.js";
import { weigh } from "../store/weigh.js";
import { sleep } from "./clock.js";
import type { Change } from "./events.js";
import { backoffMs, isOutage } from "./outage.js";

/** The agent waits once this much of its output is not yet stored. */
const MAX_QUEUED = 256;
const MAX_QUEUED_BYTES = 1024 * 1024;
/** An outage shorter than this goes unnoticed by callers. */
const PATIENCE_MS = 2000;

export interface WriterEvents {
  /** The task has another writer now, or has ended. */
  onRefused(latest: TaskHead | undefined): void;
  /** The store has been out of reach for a while. The writer keeps trying. */
  onOutage(): void;
  /** The store has failed in a way that trying again will not mend. */
  onError(error: unknown): void;
}

/**
 * Stores one run's changes in order, each exactly once. Those that arrive while a write is under way go into the next
 * one together.
 */
export class LogWriter {
  /** The number of events known to be stored. */
  length: number;
  readonly #id: string;
  readonly #writer: string | null;
  #queued: Change | undefined;
  #queuedBytes = 0;
  #draining: Promise<void> | undefined;
  #stopped = false;

  constructor(
    private readonly store: TaskStore,
    head: TaskHead,
    private readonly events: WriterEvents,
  ) {
    this.#id = head.id;
    this.#writer = head.writer;
    this.length = head.length;
  }

  /** Gives a promise when the store is behind: wait for it before writing more. */
  write({ events, set }: Change): Promise<void> | undefined {
    if (this.#stopped) return undefined;
    const queued = this.#queued;
    if (queued) {
      queued.events.push(...events);
      queued.set = { ...queued.set, ...set };
      this.#queuedBytes += weigh(events);
    } else this.#queued = { events, set };
    this.#draining ??= this.#drain();
    const full = queued && (queued.events.length >= MAX_QUEUED || this.#queuedBytes >= MAX_QUEUED_BYTES);
    return full ? this.#draining : undefined;
  }

  /** It never goes back: news of a caller's message can overtake the answer to an earlier write. */
  advanceTo(length: number): void {
    if (length > this.length) this.length = length;
  }

  /** Settles when everything written so far is stored, or never will be. */
  get idle(): Promise<void> | undefined {
    return this.#draining;
  }

  /** Drops what is not stored yet, and all that is written from now on. */
  stop(): void {
    this.#stopped = true;
    this.#queued = undefined;
  }

  async #drain(): Promise<void> {
    for (let change = this.#queued; change; change = this.#queued) {
      this.#queued = undefined;
      this.#queuedBytes = 0;
      const append = { events: change.events, set: change.set, expect: { writer: this.#writer, length: this.length } };
      try {
        const head = await this.store.append(this.#id, append);
        if (head) this.advanceTo(head.length);
        else await this.#insist(append);
      } catch (error) {
        if (isOutage(error)) await this.#insist(append);
        else this.events.onError(error);
      }
    }
    this.#draining = undefined;
  }

  /** Sees a change through that was refused or may have been lost. */
  async #insist(append: Append): Promise<void> {
    const since = Date.now();
    for (let failures = 0; !this.#stopped; ) {
      try {
        if (await this.#tryAgain(append)) return;
      } catch (error) {
        if (!isOutage(error)) return this.events.onError(error);
        if (Date.now() - since >= PATIENCE_MS) this.events.onOutage();
        await sleep(backoffMs(++failures));
      }
    }
  }

  /**
   * Every attempt expects the length of the log, so of all the attempts at one place only one can land, however late,
   * and the event at that place says whether one did.
   */
  async #tryAgain({ events, set, expect }: Append): Promise<boolean> {
    const place = expect.length as number;
    const slice = await this.store.read(this.#id, place, 1);
    if (events.length > 0 && JSON.stringify(slice?.events[0]) === JSON.stringify(events[0])) {
      this.advanceTo(place + events.length);
      return true;
    }
    if (slice?.head.writer !== this.#writer) {
      this.events.onRefused(slice?.head);
      return true;
    }
    if (slice.events.length > 0) {
      // A caller's message has come in between. It can only have done so if the task was listening.
      if (events.length === 0 && set.listening) return true;
      expect.length = slice.head.length;
    }
    const head = this.#stopped ? undefined : await this.store.append(this.#id, { events, set, expect: { ...expect } });
    if (head) this.advanceTo(head.length);
    return head !== undefined;
  }
}
