import type { Slice } from "./task-store.js";

type Listener = (change?: Slice) => void;

/** The listeners of each task, for a store's `watch`. */
export class Watchers {
  readonly #byTask = new Map<string, Set<Listener>>();

  add(id: string, listener: Listener): () => void {
    const listeners = this.#byTask.get(id) ?? new Set();
    if (listeners.add(listener).size === 1) this.#byTask.set(id, listeners);
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#byTask.delete(id);
    };
  }

  has(id: string): boolean {
    return this.#byTask.has(id);
  }

  ids(): string[] {
    return [...this.#byTask.keys()];
  }

  notify(id: string, change?: Slice): void {
    const listeners = this.#byTask.get(id);
    if (listeners) for (const listener of listeners) listener(change);
  }
}
