import { randomUUID } from "node:crypto";
import {
  checkKey,
  checkTracked,
  RECORD_PAGE,
  type RecordChanges,
  type Records,
  type StoredRecord,
  type WriteOptions,
} from "@a2a-es/server/store";
import type { Database, Parameter } from "./database.js";
import { fromColumn, toColumn } from "./text.js";

interface RecordRow {
  key: string;
  value: string;
  version: string;
  expires_at: number | null;
}

const RECORD = "key, value, version, expires_at";

function recordOf<Value>({ key, value, version, expires_at: expiresAt }: RecordRow): StoredRecord<Value> {
  return { key: fromColumn(key), value: JSON.parse(value), version, ...(expiresAt !== null && { expiresAt }) };
}

/** In every statement $1 is the collection, and $2 the key if there is one. */
export class SqlRecords<Value> implements Records<Value> {
  readonly #live: string;
  readonly #change: string;
  readonly #expiry: string;

  constructor(
    private readonly database: Database,
    private readonly name: string,
    private readonly tracked: boolean,
  ) {
    const { now, nextChange } = database.dialect;
    this.#live = `(a2a_records.value IS NOT NULL AND coalesce(a2a_records.expires_at > ${now}, true))`;
    this.#change = tracked ? nextChange("$1") : "0";
    this.#expiry = `${now} + $5`;
  }

  async get(key: string): Promise<StoredRecord<Value> | undefined> {
    const sql = `SELECT ${RECORD} FROM a2a_records WHERE collection = $1 AND key = $2 AND ${this.#live}`;
    const [row] = await this.database.read<RecordRow>(sql, [this.name, toColumn(key)]);
    return row && recordOf(row);
  }

  async put(key: string, value: Value, options?: WriteOptions): Promise<string> {
    return (await this.#write(this.#upsert("true"), { key, value, ...options })) as string;
  }

  create(key: string, value: Value, options?: WriteOptions): Promise<string | undefined> {
    return this.#write(this.#upsert(`NOT ${this.#live}`), { key, value, ...options });
  }

  replace(key: string, version: string, value: Value, options?: WriteOptions): Promise<string | undefined> {
    const sql = `UPDATE a2a_records SET version = $3, value = $4, expires_at = ${this.#expiry}, change = ${this.#change}
      WHERE collection = $1 AND key = $2 AND version = $6 AND ${this.#live}`;
    return this.#write(sql, { key, value, ...options }, toColumn(version));
  }

  async delete(key: string, version?: string): Promise<boolean> {
    const action = this.tracked
      ? `UPDATE a2a_records SET value = NULL, expires_at = NULL, change = ${this.#change}`
      : "DELETE FROM a2a_records";
    const rows = await this.database.write(
      `${action} WHERE collection = $1 AND key = $2 AND version = coalesce($3, version) AND ${this.#live} RETURNING 1`,
      [this.name, toColumn(key), version === undefined ? null : toColumn(version)],
    );
    return rows.length > 0;
  }

  async list({ after, limit = RECORD_PAGE }: { after?: string; limit?: number } = {}): Promise<StoredRecord<Value>[]> {
    const rows = await this.database.read<RecordRow>(
      `SELECT ${RECORD} FROM a2a_records
       WHERE collection = $1 AND key ${after === undefined ? ">=" : ">"} $2 AND ${this.#live} ORDER BY key LIMIT $3`,
      [this.name, toColumn(after ?? ""), limit],
    );
    return rows.map(recordOf<Value>);
  }

  async changes({ cursor = "0 ", limit = RECORD_PAGE } = {}): Promise<RecordChanges<Value>> {
    checkTracked(this.name, this.tracked);
    // Records that expire together may share a number, so a cursor holds the key too.
    const space = cursor.indexOf(" ");
    // SQLite starts its search at the first of two lower bounds, so the cursor comes before the index's condition.
    const rows = await this.database.read<RecordRow & { change: number; live: number }>(
      `SELECT ${RECORD}, change, CAST(${this.#live} AS integer) AS live FROM a2a_records
       WHERE collection = $1 AND (change, key) > ($3, $2) AND change > 0 ORDER BY change, key LIMIT $4`,
      [this.name, cursor.slice(space + 1), Number(cursor.slice(0, space)), limit + 1],
    );
    const page = rows.slice(0, limit);
    const last = page.at(-1);
    return {
      changes: page.map((row) => ({ key: fromColumn(row.key), record: row.live ? recordOf(row) : undefined })),
      cursor: last ? `${last.change} ${last.key}` : cursor,
      more: rows.length > limit,
    };
  }

  #upsert(mayReplace: string): string {
    return `INSERT INTO a2a_records (collection, key, version, value, expires_at, change)
      VALUES ($1, $2, $3, $4, ${this.#expiry}, ${this.#change})
      ON CONFLICT (collection, key) DO UPDATE SET
        version = excluded.version, value = excluded.value, expires_at = excluded.expires_at, change = excluded.change
      WHERE ${mayReplace}`;
  }

  async #write(
    sql: string,
    { key, value, ttlMs = Infinity }: { key: string; value: Value } & WriteOptions,
    ...more: Parameter[]
  ): Promise<string | undefined> {
    checkKey(key);
    const version = randomUUID();
    const lifetime = ttlMs < Infinity ? Math.ceil(ttlMs) : null;
    const parameters = [this.name, toColumn(key), version, JSON.stringify(value), lifetime, ...more];
    return (await this.database.write(`${sql} RETURNING 1`, parameters)).length > 0 ? version : undefined;
  }
}
