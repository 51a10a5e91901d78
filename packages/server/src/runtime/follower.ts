import { A2AError } from "@a2a-es/core";
import type { Slice, TaskHead, TaskStore } from "../store/task-store.js";
import { weigh } from "../store/weigh.js";

/** The most that is held for one reader. One that falls further behind goes back to the store. */
const BATCH = 256;
const MAX_READY_BYTES = 1024 * 1024;

export function taskNotFound(taskId: string): A2AError {
  return new A2AError("TASK_NOT_FOUND", `There is no task ${JSON.stringify(taskId.slice(0, 200))}`, {
    metadata: { taskId: taskId.slice(0, 200) },
  });
}

/** Reads a task's log in order from a given event on, at the reader's own pace, waiting when it has caught up. */
export class Follower {
  readonly #unwatch: () => void;
  #ready: Slice[] = [];
  #readyEvents = 0;
  /** Of the slices that have had to wait behind another since the reader last caught up. */
  #readyBytes = 0;
  /** The number of the last event handed out or ready. */
  #known: number;
  /** The store may hold a change that is not ready here. */
  #behind: boolean;
  #reading = false;
  #ended: { error: unknown } | undefined;
  #wake: (() => void) | undefined;

  /** Pass `behind: false` only when nothing can have been logged since event `after`. */
  constructor(
    private readonly store: TaskStore,
    readonly id: string,
    { after, behind = true }: { after: number; behind?: boolean },
  ) {
    this.#known = after;
    this.#behind = behind;
    this.#unwatch = store.watch(id, (change) => this.#onChange(change));
  }

  /** The next events. There are none when only the head has changed. */
  async next(): Promise<Slice> {
    for (;;) {
      const ready = this.#ready.shift();
      if (ready) {
        this.#readyEvents -= ready.events.length;
        if (this.#ready.length === 0) this.#readyBytes = 0;
        return ready;
      }
      if (this.#behind) return this.#read();
      if (this.#ended) throw this.#ended.error;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  /** Waits for a head that passes `test`, skipping the events on the way. */
  async until(test: (head: TaskHead) => boolean): Promise<TaskHead> {
    for (;;) {
      const { head } = await this.next();
      if (test(head)) return head;
    }
  }

  /** Stops watching. `next` gives what was logged until now, and then throws `error`. */
  end(error?: unknown): void {
    this.#ended ??= { error };
    this.#unwatch();
    this.#wake?.();
  }

  #onChange(change: Slice | undefined): void {
    const follows = change && change.head.length - change.events.length === this.#known;
    const hasRoom = this.#readyEvents < BATCH && this.#readyBytes < MAX_READY_BYTES;
    if (follows && hasRoom && !this.#behind && !this.#reading) {
      if (this.#ready.length > 0) this.#readyBytes += weigh(change.events);
      this.#ready.push(change);
      this.#readyEvents += change.events.length;
      this.#known = change.head.length;
    } else this.#behind = true;
    this.#wake?.();
  }

  async #read(): Promise<Slice> {
    this.#behind = false;
    this.#reading = true;
    const slice = await this.store.read(this.id, this.#known, BATCH).catch((error) => {
      this.#behind = true;
      throw error;
    });
    this.#reading = false;
    if (!slice) throw taskNotFound(this.id);
    this.#known += slice.events.length;
    this.#behind ||= this.#known < slice.head.length;
    return slice;
  }
}
