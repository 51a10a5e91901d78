import { A2AError } from "@a2a-es/core";
import { countWhile } from "./binary-search.js";
import {
  type CollectionOptions,
  checkCollection,
  checkKey,
  checkTracked,
  RECORD_PAGE,
  type RecordChanges,
  type Records,
  type StoredRecord,
  type WriteOptions,
} from "./records.js";

interface Entry {
  key: string;
  /** Kept as text, so that no caller can modify it. Absent from the marker of a deleted record. */
  json: string | undefined;
  change: number;
  expiresAt: number;
}

interface Budget {
  freeBytes: number;
  /** Throws unless there is room for `bytes` more. */
  reserve(bytes: number): void;
}

const ENTRY_BYTES = 150;
/** Expired records are invisible at once, and looked for at most this often. */
const SWEEP_MS = 1000;

/** The collections of a memory store, under one cap. */
export class MemoryCollections implements Budget {
  readonly #byName = new Map<string, MemoryRecords<unknown>>();

  constructor(public freeBytes: number) {}

  open<Value>(name: string, { tracked = false }: CollectionOptions = {}): Records<Value> {
    checkCollection(name);
    const collection = this.#byName.get(name) ?? new MemoryRecords(name, tracked, this);
    this.#byName.set(name, collection);
    return collection as Records<Value>;
  }

  reserve(bytes: number): void {
    for (const collection of this.#byName.values()) collection.sweep();
    if (bytes <= this.freeBytes) return;
    throw new A2AError("RESOURCE_EXHAUSTED", "The memory store is full of records", { retryAfterMs: SWEEP_MS });
  }
}

class MemoryRecords<Value> implements Records<Value> {
  readonly #entries = new Map<string, Entry>();
  /** In the order of their changes, with some that later ones have replaced. */
  #history: Entry[] = [];
  /** Built when first listed, and kept up from then on. */
  #sortedKeys: string[] | undefined;
  #changes = 0;
  #sweepAt = Infinity;

  constructor(
    private readonly name: string,
    private readonly tracked: boolean,
    private readonly budget: Budget,
  ) {}

  async get(key: string): Promise<StoredRecord<Value> | undefined> {
    return this.#live(key) && recordOf(this.#entries.get(key));
  }

  async put(key: string, value: Value, options?: WriteOptions): Promise<string> {
    return this.#write(key, value, options);
  }

  async create(key: string, value: Value, options?: WriteOptions): Promise<string | undefined> {
    return this.#live(key) ? undefined : this.#write(key, value, options);
  }

  async replace(key: string, version: string, value: Value, options?: WriteOptions): Promise<string | undefined> {
    return this.#live(key, version) && this.#write(key, value, options);
  }

  async delete(key: string, version?: string): Promise<boolean> {
    if (!this.#live(key, version)) return false;
    this.#set(key, undefined, Infinity);
    return true;
  }

  async list({ after, limit = RECORD_PAGE }: { after?: string; limit?: number } = {}): Promise<StoredRecord<Value>[]> {
    this.#sortedKeys ??= [...this.#entries.keys()].sort();
    const keys = this.#sortedKeys;
    const records: StoredRecord<Value>[] = [];
    let index = after === undefined ? 0 : countWhile(keys, (key) => key <= after);
    for (; index < keys.length && records.length < limit; index++) {
      const record = recordOf<Value>(this.#entries.get(keys[index] as string));
      if (record) records.push(record);
    }
    return records;
  }

  async changes({ cursor = "0", limit = RECORD_PAGE } = {}): Promise<RecordChanges<Value>> {
    checkTracked(this.name, this.tracked);
    this.sweep();
    const page: RecordChanges<Value> = { changes: [], cursor, more: false };
    let index = countWhile(this.#history, ({ change }) => change <= Number(cursor));
    for (; index < this.#history.length && page.changes.length < limit; index++) {
      const entry = this.#history[index] as Entry;
      if (this.#entries.get(entry.key) === entry) page.changes.push({ key: entry.key, record: recordOf(entry) });
      page.cursor = String(entry.change);
    }
    page.more = index < this.#history.length;
    return page;
  }

  sweep(): void {
    const now = Date.now();
    if (now < this.#sweepAt) return;
    let earliest = Infinity;
    for (const { key, expiresAt } of this.#entries.values()) {
      if (expiresAt <= now) this.#set(key, undefined, Infinity);
      else earliest = Math.min(earliest, expiresAt);
    }
    this.#sweepAt = Math.max(earliest, now + SWEEP_MS);
  }

  #live(key: string, version?: string): true | undefined {
    const entry = this.#entries.get(key);
    return (isLive(entry) && (version === undefined || version === String(entry.change))) || undefined;
  }

  #write(key: string, value: Value, { ttlMs = Infinity }: WriteOptions = {}): string {
    checkKey(key);
    const json = JSON.stringify(value);
    this.budget.reserve(bytesOf({ key, json }) - bytesOf(this.#entries.get(key)));
    const expiresAt = Date.now() + ttlMs;
    this.#sweepAt = Math.min(this.#sweepAt, Math.max(expiresAt, Date.now() + SWEEP_MS));
    this.#set(key, json, expiresAt);
    return String(this.#changes);
  }

  #set(key: string, json: string | undefined, expiresAt: number): void {
    const old = this.#entries.get(key);
    const entry = { key, json, change: ++this.#changes, expiresAt };
    const kept = json !== undefined || this.tracked;
    this.budget.freeBytes += bytesOf(old) - (kept ? bytesOf(entry) : 0);
    if (kept) this.#entries.set(key, entry);
    else this.#entries.delete(key);

    const keys = this.#sortedKeys;
    const place = keys ? countWhile(keys, (other) => other < key) : 0;
    if (!old) keys?.splice(place, 0, key);
    else if (!kept) keys?.splice(place, 1);

    if (!this.tracked) return;
    if (old) old.json = undefined;
    if (this.#history.push(entry) > 2 * this.#entries.size) {
      this.#history = this.#history.filter((each) => this.#entries.get(each.key) === each);
    }
  }
}

function isLive(entry: Entry | undefined): entry is Entry & { json: string } {
  return entry?.json !== undefined && entry.expiresAt > Date.now();
}

function bytesOf(entry: Pick<Entry, "key" | "json"> | undefined): number {
  return entry ? ENTRY_BYTES + entry.key.length + (entry.json?.length ?? 0) : 0;
}

function recordOf<Value>(entry: Entry | undefined): StoredRecord<Value> | undefined {
  if (!isLive(entry)) return undefined;
  const { key, json, change, expiresAt } = entry;
  return { key, value: JSON.parse(json), version: String(change), ...(expiresAt < Infinity && { expiresAt }) };
}
