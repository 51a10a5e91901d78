import type { StreamResponse, Task, TaskState, TaskView } from "@a2a-es/core";
import type { CollectionOptions, Records } from "./records.js";
import type { WebhookStore } from "./webhook-store.js";

/** Whose a task is. Each is the empty string for none: the default tenant, an anonymous caller. */
export interface Scope {
  tenant: string;
  owner: string;
}

/** The small row beside a task's log: what it takes to find, list and guard the task without reading its events. */
export interface TaskHead extends Scope {
  id: string;
  contextId: string;
  state: TaskState;
  /** The status's time, in microseconds since 1970. Lists are ordered by it. */
  updatedAt: number;
  /** How many events the log holds. Events are numbered from 1. */
  length: number;
  /** The token of the run that is writing the task, `INSTANCE/NUMBER`, or null when no agent is on it. */
  writer: string | null;
  /** The running agent is waiting for another message. */
  listening: boolean;
}

/** One atomic change to a task. */
export interface Append {
  /** May be empty. A caller's later message is logged as `{ message }`. */
  events: StreamResponse[];
  /** The change is refused unless the head has these values. */
  expect: Partial<Pick<TaskHead, "writer" | "listening" | "length">>;
  set: Partial<Pick<TaskHead, "state" | "updatedAt" | "writer" | "listening">>;
}

/** Consecutive events, with a head that is at least as recent as the last of them. */
export interface Slice {
  head: TaskHead;
  events: readonly StreamResponse[];
}

export interface Snapshot {
  head: TaskHead;
  /** The first `head.length` events, folded. */
  task: Task;
}

/** A place in the order of a list. */
export type ListPosition = Pick<TaskHead, "updatedAt" | "id">;

export interface TaskQuery extends Scope {
  contextId?: string;
  state?: TaskState;
  /** Only tasks whose `updatedAt` is at least this. */
  since?: number;
  /** Only tasks that come after this position. It does not affect the total. */
  after?: ListPosition;
  limit: number;
  view: TaskView;
}

export interface TaskPage {
  /** By `updatedAt` and then `id`, both descending. */
  tasks: Snapshot[];
  total: number;
  more: boolean;
}

/**
 * Which instances are alive, by the store's own clock. A lease only decides when a task may be taken from its writer:
 * what keeps the old writer out is that each of its appends expects its own token.
 */
export interface Leases {
  readonly durationMs: number;
  /** Starts or extends an instance's lease. */
  renew(instance: string): Promise<void>;
  resign(instance: string): Promise<void>;
  /** The tasks whose writer belongs to no instance with a lease. */
  orphans(): Promise<TaskHead[]>;
  /** The tasks whose writer belongs to this instance. */
  heldBy(instance: string): Promise<TaskHead[]>;
}

/**
 * Keeps each task as an append-only log of events under a head. A change is durable when its promise resolves, and no
 * reader sees it earlier. Events and heads that cross this interface are never modified by either side.
 *
 * A store that is out of reach rejects with UNAVAILABLE, and soon. A change that was rejected so may still take effect.
 */
export interface TaskStore {
  /** The first event is the task itself, and `head.length` counts the events. False, changing nothing, if the id is taken. */
  create(head: TaskHead, events: StreamResponse[]): Promise<boolean>;
  /** Gives the new head; or undefined, changing nothing, when the task is missing, terminal or not as expected. */
  append(id: string, change: Append): Promise<TaskHead | undefined>;
  head(id: string): Promise<TaskHead | undefined>;
  /** Events from number `after + 1` on: at most `limit`, and at least one if there is one. */
  read(id: string, after: number, limit: number): Promise<Slice | undefined>;
  load(id: string, view: TaskView): Promise<Snapshot | undefined>;
  list(query: TaskQuery): Promise<TaskPage>;
  /**
   * Calls `listener` after each change to a task, its creation included, until the function returned is called. A store
   * passes the change's events and head when it has them at hand; with none, the listener reads for itself. Changes
   * by other instances may be reported late and as one, and a call need not mean a change.
   */
  watch(id: string, listener: (change?: Slice) => void): () => void;
  /** Deletes a task that has ended, with its events and webhooks. False for any other. */
  delete(id: string): Promise<boolean>;

  readonly webhooks: WebhookStore;
  /** A named collection of JSON records. A name has up to 64 letters, digits, dots, dashes and underscores. */
  records<Value>(collection: string, options?: CollectionOptions): Records<Value>;
  /** Absent from a store that ends with its process. */
  readonly leases?: Leases;
  /** For whoever opened the store to call, after closing the servers that use it. */
  close?(): Promise<void>;
}
