import { A2AError, type StreamResponse, type TaskView } from "@a2a-es/core";
import {
  type Append,
  type CollectionOptions,
  checkCollection,
  type Leases,
  type Records,
  type Slice,
  type Snapshot,
  type TaskHead,
  type TaskPage,
  type TaskQuery,
  type TaskStore,
} from "@a2a-es/server/store";
import { ChangeFeed } from "./change-feed.js";
import type { Database } from "./database.js";
import { dropExpired, dropFinished } from "./housekeeping.js";
import type { SqlStoreOptions } from "./options.js";
import { sqlLeases } from "./sql-leases.js";
import { SqlRecords } from "./sql-records.js";
import { SqlWebhooks } from "./sql-webhooks.js";
import { listTasks, readHead, readSlice, readSnapshot } from "./task-queries.js";
import { advancement, creation, TERMINAL } from "./task-rows.js";
import { toColumn } from "./text.js";

const POLLS_PER_SWEEP = 10;

/** The event log on an SQL database. Close it after the servers that use it. */
export class SqlStore implements TaskStore {
  readonly webhooks: SqlWebhooks;
  readonly leases: Leases;
  readonly #database: Database;
  readonly #options: SqlStoreOptions;
  readonly #feed: ChangeFeed;
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #unstartedReads = new Map<string, Promise<Slice | undefined>>();
  #polls = 0;
  #sweeping = false;

  constructor(database: Database, options: SqlStoreOptions) {
    this.#database = database;
    this.#options = options;
    this.#feed = new ChangeFeed(database);
    this.webhooks = new SqlWebhooks(database);
    this.leases = sqlLeases(database, options.leaseMs ?? 10_000);
    this.#timer = setInterval(() => this.#poll(), options.pollMs ?? 1000).unref();
  }

  async create(head: TaskHead, events: StreamResponse[]): Promise<boolean> {
    const write = creation(head, events);
    this.#feed.unborn.add(head.id);
    const row = await this.#database.log(write).finally(() => this.#feed.unborn.delete(head.id));
    if (row) this.#feed.tell(row, events);
    return row !== undefined;
  }

  async append(id: string, change: Append): Promise<TaskHead | undefined> {
    const row = await this.#database.log(advancement(id, change));
    if (row?.hooked) this.webhooks.wake();
    return row && this.#feed.tell(row, change.events);
  }

  head(id: string): Promise<TaskHead | undefined> {
    return readHead(this.#database, id);
  }

  /** All of a task's subscribers wake together and ask the same, so they share a query that has not yet begun. */
  read(id: string, after: number, limit: number): Promise<Slice | undefined> {
    const key = `${after} ${limit} ${id}`;
    const reading =
      this.#unstartedReads.get(key) ??
      Promise.resolve().then(() => {
        this.#unstartedReads.delete(key);
        return readSlice(this.#database, id, after, limit);
      });
    this.#unstartedReads.set(key, reading);
    return reading;
  }

  load(id: string, view: TaskView): Promise<Snapshot | undefined> {
    return readSnapshot(this.#database, id, view);
  }

  list(query: TaskQuery): Promise<TaskPage> {
    return listTasks(this.#database, query);
  }

  watch(id: string, listener: (change?: Slice) => void): () => void {
    return this.#feed.watch(id, listener);
  }

  async delete(id: string): Promise<boolean> {
    const sql = `DELETE FROM a2a_tasks WHERE id = $1 AND state IN ${TERMINAL} RETURNING 1`;
    return (await this.#database.write(sql, [toColumn(id)])).length > 0;
  }

  records<Value>(collection: string, { tracked = false }: CollectionOptions = {}): Records<Value> {
    checkCollection(collection);
    return new SqlRecords(this.#database, collection, tracked);
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#database.close();
  }

  #poll(): void {
    this.#feed.poll();
    this.webhooks.wake();
    if (this.#polls++ % POLLS_PER_SWEEP === 0 && !this.#sweeping) void this.#sweep();
  }

  async #sweep(): Promise<void> {
    const { retentionMs, logger = console } = this.#options;
    this.#sweeping = true;
    try {
      await this.#feed.findDeleted();
      await dropExpired(this.#database);
      if (retentionMs !== undefined) await dropFinished(this.#database, retentionMs);
    } catch (error) {
      if (!(error instanceof A2AError)) logger.error("The store's housekeeping failed", { error });
    }
    this.#sweeping = false;
  }
}
