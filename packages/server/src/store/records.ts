import { invalidParams } from "@a2a-es/core";

export interface CollectionOptions {
  /**
   * Keeps the history that `changes` reads. Writes to a tracked collection take turns, and each deleted key leaves a
   * small marker. Open a collection the same way everywhere.
   */
  tracked?: boolean;
}

export interface StoredRecord<Value> {
  key: string;
  value: Value;
  /** Differs after every write. */
  version: string;
  /** In milliseconds since 1970, by the store's clock. */
  expiresAt?: number;
}

export interface WriteOptions {
  /** The record is gone after this long. Each write sets it anew; by default a record stays. */
  ttlMs?: number;
}

export interface RecordChanges<Value> {
  /** Each key's latest state, oldest change first. There is no record if it was deleted or has expired. */
  changes: { key: string; record?: StoredRecord<Value> }[];
  /** Gives what happens next. */
  cursor: string;
  more: boolean;
}

/** JSON values by key, as durable and as widely shared as the store's tasks. A key is any text of up to 500 characters. */
export interface Records<Value> {
  get(key: string): Promise<StoredRecord<Value> | undefined>;
  /** Gives the new version. */
  put(key: string, value: Value, options?: WriteOptions): Promise<string>;
  /** Gives the version; or undefined, changing nothing, if the key has a record. */
  create(key: string, value: Value, options?: WriteOptions): Promise<string | undefined>;
  /** Gives the new version; or undefined, changing nothing, unless the record has `version`. */
  replace(key: string, version: string, value: Value, options?: WriteOptions): Promise<string | undefined>;
  /** Says whether it deleted a record. With `version`, it deletes no other. */
  delete(key: string, version?: string): Promise<boolean>;
  /** At most `limit` (default 100) records whose keys follow `after`, in the order of JavaScript's `<`. */
  list(page?: { after?: string; limit?: number }): Promise<StoredRecord<Value>[]>;
  /** What has changed in a tracked collection since `cursor`, or ever, at most `limit` (default 100) keys at a time. */
  changes(page?: { cursor?: string; limit?: number }): Promise<RecordChanges<Value>>;
}

export const RECORD_PAGE = 100;
const MAX_KEY_LENGTH = 500;

export function checkCollection(name: string): void {
  if (/^[\w.-]{1,64}$/.test(name)) return;
  throw new TypeError(`A collection's name is up to 64 letters, digits, dots, dashes and underscores, not "${name}"`);
}

export function checkKey(key: string): void {
  if (key.length > MAX_KEY_LENGTH) throw invalidParams("key", `expected at most ${MAX_KEY_LENGTH} characters`);
}

export function checkTracked(name: string, tracked: boolean): void {
  if (!tracked) throw new TypeError(`Open the collection "${name}" with { tracked: true } to read its changes`);
}
