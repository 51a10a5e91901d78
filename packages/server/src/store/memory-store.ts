import { A2AError, isTerminal, type StreamResponse, type Task, TaskFolder, type TaskView } from "@a2a-es/core";
import { advance } from "./advance.js";
import { LogPacker, type PackedLog, unpack } from "./log-packer.js";
import { MemoryCollections } from "./memory-records.js";
import { MemoryWebhooks } from "./memory-webhooks.js";
import type { CollectionOptions, Records } from "./records.js";
import { TaskIndex } from "./task-index.js";
import type { Append, Slice, Snapshot, TaskHead, TaskPage, TaskQuery, TaskStore } from "./task-store.js";
import { Watchers } from "./watchers.js";
import { weigh } from "./weigh.js";

export interface MemoryStoreOptions {
  /** Default 100,000. */
  maxTasks?: number;
  /** An estimate of the heap that the tasks may take. Default 512 MiB. */
  maxBytes?: number;
  /** The same for records, such as idempotency keys. Past it, writes are refused. Default 256 MiB. */
  maxRecordBytes?: number;
}

interface Entry {
  head: TaskHead;
  /** The events, packed once `isPacked` says so of the head. */
  log: StreamResponse[] | PackedLog;
  bytes: number;
  /** Kept for a long log, so that reading it again folds only what is new. */
  folded: { folder: TaskFolder; length: number } | undefined;
}

const LONG_LOG = 16;
/** Finding an event in a packed log means stepping over those before it, so a longer one stays as it is. */
const LONGEST_PACKED = 10_000;
const MIB = 1024 * 1024;

/**
 * Keeps tasks in this process, until it ends. Past either cap it drops the tasks that finished longest ago; it never
 * drops an unfinished one, and refuses new tasks when only those are left.
 */
export function memoryStore(options: MemoryStoreOptions = {}): TaskStore {
  const { maxTasks = 100_000, maxBytes = 512 * MIB, maxRecordBytes = 256 * MIB } = options;
  return new MemoryStore(maxTasks, maxBytes, new MemoryCollections(maxRecordBytes));
}

class MemoryStore implements TaskStore {
  readonly #tasks = new Map<string, Entry>();
  readonly webhooks = new MemoryWebhooks({
    lengthOf: (id) => this.#tasks.get(id)?.head.length,
    makeRoom: () => this.#makeRoom(0),
  });
  readonly #index = new TaskIndex<Entry>();
  readonly #packer = new LogPacker();
  readonly #watchers = new Watchers();
  /** In the order in which they finished. */
  #finished: Entry[] = [];
  #bytes = 0;

  constructor(
    private readonly maxTasks: number,
    private readonly maxBytes: number,
    private readonly collections: MemoryCollections,
  ) {}

  async create(head: TaskHead, events: StreamResponse[]): Promise<boolean> {
    if (this.#tasks.has(head.id)) return false;
    this.#makeRoom(1);
    const entry: Entry = { head, log: events.slice(), bytes: 0, folded: undefined };
    this.#tasks.set(head.id, entry);
    this.#index.add(entry);
    this.#record(entry, events);
    return true;
  }

  async append(id: string, change: Append): Promise<TaskHead | undefined> {
    const entry = this.#tasks.get(id);
    const head = entry && advance(entry.head, change);
    if (!head) return undefined;
    // What a running agent writes is always kept, but a caller can be told to come back.
    if (change.events[0]?.message) this.#makeRoom(0);
    for (const event of change.events) (entry.log as StreamResponse[]).push(event);
    this.#index.update(entry, head);
    this.#record(entry, change.events);
    this.webhooks.onAppend(id);
    return head;
  }

  async head(id: string): Promise<TaskHead | undefined> {
    return this.#tasks.get(id)?.head;
  }

  async read(id: string, after: number, limit: number): Promise<Slice | undefined> {
    const entry = this.#tasks.get(id);
    return entry && { head: entry.head, events: eventsOf(entry, after, after + limit) };
  }

  async load(id: string, view: TaskView): Promise<Snapshot | undefined> {
    const entry = this.#tasks.get(id);
    return entry && snapshotOf(entry, view);
  }

  async list(query: TaskQuery): Promise<TaskPage> {
    const { entries, total, more } = this.#index.page(query);
    return { tasks: entries.map((entry) => snapshotOf(entry, query.view)), total, more };
  }

  watch(id: string, listener: (change?: Slice) => void): () => void {
    return this.#watchers.add(id, listener);
  }

  async delete(id: string): Promise<boolean> {
    const entry = this.#tasks.get(id);
    if (!entry || !isTerminal(entry.head.state)) return false;
    this.#drop(entry);
    this.#unlist(new Set([entry]));
    return true;
  }

  records<Value>(collection: string, options?: CollectionOptions): Records<Value> {
    return this.collections.open(collection, options);
  }

  #record(entry: Entry, events: StreamResponse[]): void {
    const bytes = weigh(events);
    entry.bytes += bytes;
    this.#bytes += bytes;
    if (isTerminal(entry.head.state)) this.#finished.push(entry);
    if (isPacked(entry.head)) entry.log = this.#packer.pack(entry.head, entry.log as StreamResponse[]);
    this.#watchers.notify(entry.head.id, { head: entry.head, events });
  }

  #makeRoom(newTasks: number): void {
    if (this.#fits(newTasks, 1)) return;
    this.#evict();
    if (this.#fits(newTasks, 1)) return;
    throw new A2AError("RESOURCE_EXHAUSTED", "The memory store is full of unfinished tasks", { retryAfterMs: 1000 });
  }

  #fits(newTasks: number, share: number): boolean {
    const bytes = this.#bytes + this.webhooks.bytes;
    return this.#tasks.size + newTasks <= Math.ceil(this.maxTasks * share) && bytes < this.maxBytes * share;
  }

  /** Frees a fiftieth of the cap at once, so that a full store does not sweep its indexes for every new task. */
  #evict(): void {
    const dropped = new Set<Entry>();
    for (const entry of this.#finished) {
      if (this.#fits(1, 0.98)) break;
      // Someone is still reading it.
      if (this.#watchers.has(entry.head.id) || this.webhooks.isDelivering(entry.head.id)) continue;
      this.#drop(entry);
      dropped.add(entry);
    }
    this.#unlist(dropped);
  }

  #drop({ head, bytes }: Entry): void {
    this.#tasks.delete(head.id);
    this.webhooks.deleteAll(head.id);
    this.#bytes -= bytes;
  }

  #unlist(dropped: ReadonlySet<Entry>): void {
    this.#finished = this.#finished.filter((entry) => !dropped.has(entry));
    this.#index.removeAll(dropped);
  }
}

function isPacked({ state, length }: TaskHead): boolean {
  return isTerminal(state) && length <= LONGEST_PACKED;
}

function eventsOf({ head, log }: Entry, start: number, end: number): StreamResponse[] {
  return isPacked(head) ? unpack(head, log, start, end) : (log.slice(start, end) as StreamResponse[]);
}

function snapshotOf(entry: Entry, view: TaskView): Snapshot {
  const { head } = entry;
  const folded = entry.folded ?? { folder: new TaskFolder(), length: 0 };
  if (folded.length < head.length) {
    for (const event of eventsOf(entry, folded.length, head.length)) folded.folder.add(event);
    folded.length = head.length;
  }
  if (head.length > LONG_LOG) entry.folded = folded;
  return { head, task: folded.folder.snapshot(view) as Task };
}
