import { setImmediate as nextTick } from "node:timers/promises";
import type { StreamResponse } from "@a2a-es/core";
import { type Slice, type TaskHead, Watchers } from "@a2a-es/server/store";
import type { Database } from "./database.js";
import { HEAD, type HeadRow, headOf } from "./task-rows.js";
import { fromColumn, toColumn } from "./text.js";

/** Tasks looked at in one query. */
const BATCH = 500;

/** Tells watchers of changes: at once for this instance's own, and for others' when it hears of them or polls. */
export class ChangeFeed {
  readonly #watchers = new Watchers();
  /** The latest revision that each watched task's watchers have been told of. */
  readonly #told = new Map<string, number>();
  readonly #suspects = new Set<string>();
  /** Tasks that are watched from before they exist. */
  readonly unborn = new Set<string>();
  #checking = false;

  constructor(private readonly database: Database) {
    database.onNews?.((ids) => this.#check(ids.map(fromColumn)));
  }

  watch(id: string, listener: (change?: Slice) => void): () => void {
    const unwatch = this.#watchers.add(id, listener);
    // The newcomer has been told nothing, so the next poll must speak even if the others know it all.
    this.#told.delete(id);
    return () => {
      unwatch();
      if (!this.#watchers.has(id)) this.#told.delete(id);
    };
  }

  /** Reports a head that has been committed, with the events that led to it if they are at hand. */
  tell(row: HeadRow, events: StreamResponse[]): TaskHead {
    const head = headOf(row);
    if (this.#watchers.has(head.id) && row.revision > (this.#told.get(head.id) ?? -1)) {
      this.#told.set(head.id, row.revision);
      this.#watchers.notify(head.id, { head, events });
    }
    return head;
  }

  poll(): void {
    this.#check(this.#watchers.ids());
  }

  /** A task that ends and is deleted between two polls leaves no row to tell of. Its watchers find out by reading. */
  async findDeleted(): Promise<void> {
    const watched = this.#watchers.ids().filter((id) => !this.unborn.has(id));
    const sql = `SELECT id FROM a2a_tasks WHERE ${this.database.dialect.isIn("id", "$1")}`;
    while (watched.length > 0) {
      const ids = watched.splice(-BATCH);
      const rows = await this.database.read<{ id: string }>(sql, [ids.map(toColumn)]);
      const present = new Set(rows.map(({ id }) => fromColumn(id)));
      for (const id of ids) if (!present.has(id)) this.#watchers.notify(id);
      await nextTick();
    }
  }

  #check(ids: string[]): void {
    for (const id of ids) if (this.#watchers.has(id)) this.#suspects.add(id);
    if (this.#checking || this.#suspects.size === 0) return;
    this.#checking = true;
    // What a failure leaves unchecked, the next poll checks.
    this.#checkSuspects().catch(() => this.#suspects.clear());
  }

  async #checkSuspects(): Promise<void> {
    const { isIn } = this.database.dialect;
    // The database leaves out the rows that are no news, which for idle watchers is all of them.
    const sql = `SELECT ${HEAD} FROM a2a_tasks WHERE ${isIn("id", "$1")} AND NOT (${isIn("revision || ' ' || id", "$2")})`;
    try {
      while (this.#suspects.size > 0) {
        const ids: string[] = [];
        for (const id of this.#suspects) {
          this.#suspects.delete(id);
          if (ids.push(id) === BATCH) break;
        }
        const known = ids.map((id) => `${this.#told.get(id)} ${toColumn(id)}`);
        for (const row of await this.database.read<HeadRow>(sql, [ids.map(toColumn), known])) this.tell(row, []);
        // SQLite answers without ever leaving the event loop to others.
        await nextTick();
      }
    } finally {
      this.#checking = false;
    }
  }
}
