import type { Append, TaskHead, TaskStore } from "../store/task-store.js";
import type { Change } from "./events.js";

/** The agent waits once this many of its events are not yet stored. */
const MAX_QUEUED = 256;

export interface WriterEvents {
  /** The task has another writer now, or has ended. */
  onRefused(): void;
  onError(error: unknown): void;
}

/** Stores one run's changes in order. Those that arrive while a write is under way go into the next one together. */
export class LogWriter {
  /** The number of events known to be stored. */
  length: number;
  readonly #id: string;
  readonly #expect: Append["expect"];
  #queued: Append | undefined;
  #draining: Promise<void> | undefined;
  #stopped = false;

  constructor(
    private readonly store: TaskStore,
    head: TaskHead,
    private readonly events: WriterEvents,
  ) {
    this.#id = head.id;
    this.#expect = { writer: head.writer };
    this.length = head.length;
  }

  /** Gives a promise when the store is behind: wait for it before writing more. */
  write({ events, set }: Change): Promise<void> | undefined {
    if (this.#stopped) return undefined;
    const queued = this.#queued;
    if (queued) {
      queued.events.push(...events);
      queued.set = { ...queued.set, ...set };
    } else this.#queued = { events, expect: this.#expect, set };
    this.#draining ??= this.#drain();
    return queued && queued.events.length >= MAX_QUEUED ? this.#draining : undefined;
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
    try {
      for (let change = this.#queued; change; change = this.#queued) {
        this.#queued = undefined;
        const head = await this.store.append(this.#id, change);
        if (head) this.length = head.length;
        else this.events.onRefused();
      }
    } catch (error) {
      this.events.onError(error);
    }
    this.#draining = undefined;
  }
}
