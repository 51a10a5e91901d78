import { closeSync, openSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type Libsql from "libsql";
import { type Database, type Dialect, outage, type Parameter } from "./database.js";
import { GroupCommit } from "./group-commit.js";
import { checkOptions, DEFAULT_TIMEOUT_MS, type SqlStoreOptions } from "./options.js";
import { MIGRATIONS, type Migration, nextChange, otherWebhooks, upgradeFrom } from "./schema.js";
import { SqlStore } from "./sql-store.js";
import { ADVANCE, CREATE, type HeadRow, type HeadStatement, type LogWrite } from "./task-rows.js";

const DIALECT: Dialect = {
  now: "CAST(unixepoch('subsec') * 1000 AS integer)",
  isIn: (column, list) => `${column} IN (SELECT value FROM json_each(${list}))`,
  nextChange,
  otherWebhooks,
  // There is one writer at a time.
  forShare: "",
  skipLocked: "",
};

const HEAD_SQL = new Map([CREATE, ADVANCE].map((statement) => [statement, forOneTask(statement)]));
const INSERT_EVENT = "INSERT INTO a2a_events VALUES ($1, $2, $3, $4, $5)";
/** Without a limit, the -wal file stays as large as the largest commit, or the longest backup, has made it. */
const SETTINGS = `PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = ${16 * 1024 * 1024}`;
const BUSY = /^SQLITE_(BUSY|LOCKED)/;
const OUT_OF_ORDER = /^SQLITE_(BUSY|LOCKED|FULL|IOERR|CANTOPEN|READONLY|NOMEM)/;

/**
 * Keeps tasks in an SQLite file, which is made if need be. Every commit is flushed to disk.
 *
 * ```ts
 * await serve(hello, { store: await sqliteStore("tasks.sqlite") });
 * ```
 */
export async function sqliteStore(file: string, options: SqlStoreOptions = {}): Promise<SqlStore> {
  checkOptions(options);
  return new SqlStore(await openSqlite(file, options), options);
}

export async function openSqlite(file: string, options: SqlStoreOptions, migrations = MIGRATIONS): Promise<Database> {
  const { default: Connection } = await import("libsql");
  // As an absolute path it cannot be taken for a URL or for ":memory:".
  const path = resolve(file);
  let database: Sqlite | undefined;
  try {
    // It holds callers' messages and webhooks' credentials, so a new file is its owner's alone.
    createIfAbsent(path);
    database = new Sqlite(new Connection(path), options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    await database.migrate(migrations);
    return database;
  } catch (error) {
    await database?.close();
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new Error(`Cannot use ${path} as a task store: ${message}`, { cause: error });
  }
}

/** Closing any descriptor of a file drops all of this process's locks on it, so one that exists is not opened. */
function createIfAbsent(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

function forOneTask({ inputs, sql }: HeadStatement): string {
  const columns = Object.keys(inputs).map((name, index) => `$${index + 1} AS ${name}`);
  return sql(`(SELECT ${columns.join(", ")})`);
}

class Sqlite implements Database {
  readonly dialect = DIALECT;
  readonly #statements = new Map<string, Libsql.Statement>();
  readonly #writes = new GroupCommit<() => unknown, unknown>({
    commit: (jobs) => this.#whenFree(() => this.#transaction(() => jobs.map((job) => job()))),
  });
  #inUse = false;
  #closed = false;

  constructor(
    private readonly connection: Libsql.Database,
    private readonly timeoutMs: number,
  ) {}

  async migrate(migrations: readonly Migration[]): Promise<void> {
    const upgrade = (): string => {
      const [exists] = this.#all("SELECT 1 FROM sqlite_schema WHERE name = 'a2a_schema'");
      const [row] = exists ? this.#all<{ version: number }>("SELECT version FROM a2a_schema") : [];
      return upgradeFrom(row?.version ?? 0, "sqlite", migrations);
    };
    // Asked before anything is set, so that a newer file is left as it is.
    const needed = await this.#whenFree(upgrade);
    await this.#whenFree(() => this.connection.exec(SETTINGS));
    // Asked again under the lock, as another process may be doing the same.
    if (needed) await this.#writes.add(() => this.connection.exec(upgrade()));
    this.#inUse = true;
  }

  read<Row>(sql: string, parameters?: Parameter[]): Promise<Row[]> {
    return this.#whenFree(() => this.#all<Row>(sql, parameters));
  }

  write<Row>(sql: string, parameters?: Parameter[]): Promise<Row[]> {
    return this.#writes.add(() => this.#all(sql, parameters)) as Promise<Row[]>;
  }

  log({ id, statement, values, events }: LogWrite): Promise<HeadRow | undefined> {
    const job = (): HeadRow | undefined => {
      const [head] = this.#all<HeadRow>(HEAD_SQL.get(statement) as string, values);
      if (!head) return undefined;
      let number = head.length - events.length;
      const insert = this.#prepared(INSERT_EVENT);
      for (const { artifact, body } of events) insert.run([id, ++number, artifact, body.length, body]);
      return head;
    };
    return this.#writes.add(job) as Promise<HeadRow | undefined>;
  }

  async close(): Promise<void> {
    await this.#writes.idle;
    if (this.#closed) return;
    this.#closed = true;
    this.#statements.clear();
    // The driver really closes only once its statements are collected. This leaves the file whole without its -wal.
    if (this.#inUse) this.connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    this.connection.close();
  }

  #prepared(sql: string): Libsql.Statement {
    const statement = this.#statements.get(sql) ?? this.connection.prepare(sql.replace(/\$(?=\d)/g, "?"));
    this.#statements.set(sql, statement);
    return statement;
  }

  #all<Row>(sql: string, parameters: Parameter[] = []): Row[] {
    return this.#prepared(sql).all(
      parameters.map((each) => (Array.isArray(each) ? JSON.stringify(each) : each)),
    ) as Row[];
  }

  #transaction<Result>(work: () => Result): Result {
    this.connection.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.connection.exec("COMMIT");
      return result;
    } finally {
      if (this.connection.inTransaction) this.connection.exec("ROLLBACK");
    }
  }

  /** Waits for another process's lock here. SQLite's own wait would stop the event loop. */
  async #whenFree<Result>(work: () => Result): Promise<Result> {
    for (const deadline = Date.now() + this.timeoutMs; ; await sleep(1 + 4 * Math.random())) {
      if (this.#closed) throw outage(new Error("The store has been closed"));
      try {
        return work();
      } catch (error) {
        const { code = "" } = error as { code?: string };
        if (!BUSY.test(code) || Date.now() > deadline) throw OUT_OF_ORDER.test(code) ? outage(error) : error;
      }
    }
  }
}
