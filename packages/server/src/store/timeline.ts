import type { TaskState } from "@a2a-es/core";
import { countWhile } from "./binary-search.js";
import type { ListPosition, TaskHead, TaskQuery } from "./task-store.js";

interface Listed {
  head: TaskHead;
}

/**
 * Tasks in list order, oldest first, so that a page and its total are two binary searches. A task that changes is
 * nearly always among the newest, where moving it costs little.
 */
export class Timeline<Entry extends Listed> {
  #all: Entry[];
  /** Built when a list first asks for a state, and kept up from then on. */
  #byState: Map<TaskState, Entry[]> | undefined;

  constructor(first: Entry) {
    this.#all = [first];
  }

  get size(): number {
    return this.#all.length;
  }

  add(entry: Entry): void {
    insert(this.#all, entry);
    const sameState = this.#byState?.get(entry.head.state);
    if (sameState) insert(sameState, entry);
  }

  /** Call it before the entry's head changes. */
  remove(entry: Entry): void {
    extract(this.#all, entry);
    const sameState = this.#byState?.get(entry.head.state);
    if (sameState) extract(sameState, entry);
  }

  /** Removes many in one pass. */
  removeAll(entries: ReadonlySet<Entry>): void {
    this.#all = this.#all.filter((entry) => !entries.has(entry));
    this.#byState = undefined;
  }

  page({ state, since = 0, after, limit }: TaskQuery): { entries: Entry[]; total: number; more: boolean } {
    const list = state ? this.#inState(state) : this.#all;
    const oldest = countBefore(list, { updatedAt: since, id: "" });
    const end = Math.max(oldest, after ? countBefore(list, after) : list.length);
    const start = Math.max(oldest, end - limit);
    return { entries: list.slice(start, end).reverse(), total: list.length - oldest, more: start > oldest };
  }

  #inState(state: TaskState): Entry[] {
    this.#byState ??= new Map();
    const list = this.#byState.get(state) ?? this.#all.filter((entry) => entry.head.state === state);
    this.#byState.set(state, list);
    return list;
  }
}

function precedes({ head }: Listed, position: ListPosition): boolean {
  return head.updatedAt < position.updatedAt || (head.updatedAt === position.updatedAt && head.id < position.id);
}

function countBefore(list: Listed[], position: ListPosition): number {
  return countWhile(list, (entry) => precedes(entry, position));
}

function insert(list: Listed[], entry: Listed): void {
  const last = list.at(-1);
  if (!last || precedes(last, entry.head)) list[list.length] = entry;
  else list.splice(countBefore(list, entry.head), 0, entry);
}

function extract(list: Listed[], entry: Listed): void {
  if (list.at(-1) === entry) list.pop();
  else list.splice(countBefore(list, entry.head), 1);
}
