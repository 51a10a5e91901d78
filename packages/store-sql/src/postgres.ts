import type pg from "pg";
import { type Database, type Dialect, outage, type Parameter } from "./database.js";
import { GroupCommit } from "./group-commit.js";
import { groupAdmitter, groupStatement } from "./postgres-group.js";
import { News } from "./postgres-news.js";
import { MIGRATIONS, type Migration, upgradeFrom } from "./schema.js";
import { checkOptions, SqlStore, type SqlStoreOptions } from "./sql-store.js";
import type { HeadRow, LogWrite } from "./task-rows.js";

export interface PostgresOptions extends SqlStoreOptions {
  /** Connections for queries. Each instance opens up to three more: for its log, its lease and LISTEN. Default 8. */
  poolSize?: number;
  /** Where to LISTEN, if the main URL is that of a pooler in transaction mode. False relies on polling alone. */
  listenUrl?: string | false;
}

const DIALECT: Dialect = {
  now: "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS bigint)",
  isIn: (column, list) => `${column} = ANY (${list})`,
  nextChange: (collection) => `a2a_next_change(${collection})`,
  forShare: "FOR SHARE",
  skipLocked: "FOR UPDATE SKIP LOCKED",
};

const MIGRATION_LOCK = 0xa2ae5;
/** A large write gets longer, or it would time out at each of its attempts. */
const SLOWEST_BYTES_PER_MS = 1000;
const DEADLOCK = "40P01";
/** SQLSTATEs that say nothing against the statement: connections, rollbacks, resources, shutdowns and standbys. */
const OUT_OF_ORDER = /^(08|28|3D|40|53|55P03|57|58|25006)/;

/**
 * Keeps tasks in PostgreSQL, where any number of instances can share them. It makes its tables, named `a2a_…`.
 *
 * ```ts
 * await serve(hello, { store: await postgresStore("postgres://agent@db.internal/agents") });
 * ```
 */
export async function postgresStore(url: string, options: PostgresOptions = {}): Promise<SqlStore> {
  checkOptions(options);
  return new SqlStore(await openPostgres(url, options), options);
}

export async function openPostgres(url: string, options: PostgresOptions, migrations = MIGRATIONS): Promise<Database> {
  const { default: driver } = await import("pg");
  const { timeoutMs = 5000, poolSize = 8, listenUrl = url } = options;
  const types = new driver.TypeOverrides();
  types.setTypeParser(driver.types.builtins.INT8, Number);
  const config = { connectionString: url, connectionTimeoutMillis: timeoutMs, keepAlive: true, types };
  try {
    await migrate(new driver.Client(config), migrations);
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot use PostgreSQL as a task store: ${message || code}`, { cause: error });
  }
  // The timeout is the client's own, as a server that is gone cannot enforce one.
  const pool = (max: number): pg.Pool =>
    new driver.Pool({ ...config, max, query_timeout: timeoutMs, idleTimeoutMillis: 60_000, allowExitOnIdle: true })
      // An idle connection has died. The pool drops it, and the next query finds out the rest.
      .on("error", () => {});
  const listener =
    listenUrl && (() => new driver.Client({ ...config, connectionString: listenUrl, query_timeout: timeoutMs }));
  return new Postgres({ general: pool(poolSize), reserved: pool(2) }, timeoutMs, listener || undefined);
}

async function migrate(client: pg.Client, migrations: readonly Migration[]): Promise<void> {
  await client.on("error", () => {}).connect();
  try {
    await checkSettings(client);
    // Instances that start together take turns. One that freezes here is cut off, so that the others can go on.
    await client.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'`);
    await client.query("SELECT pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
    const tables = await client.query(
      "SELECT FROM pg_tables WHERE tablename = 'a2a_schema' AND schemaname = current_schema()",
    );
    const [row] = tables.rowCount ? (await client.query("SELECT version FROM a2a_schema")).rows : [];
    await client.query(`${upgradeFrom(row?.version ?? 0, "postgres", migrations)} COMMIT`);
  } finally {
    await client.end();
  }
}

async function checkSettings(client: pg.Client): Promise<void> {
  const needs = { server_encoding: ["UTF8", "SQL_ASCII"], default_transaction_isolation: ["read committed"] };
  for (const [name, values] of Object.entries(needs)) {
    const { rows } = await client.query("SELECT current_setting($1) AS value", [name]);
    if (!values.includes(rows[0].value)) throw new Error(`${name} must be ${values[0]}, not ${rows[0].value}`);
  }
}

class Postgres implements Database {
  readonly dialect = DIALECT;
  readonly #news: News;
  readonly #log = new GroupCommit<LogWrite, HeadRow | undefined>({
    commit: (writes) => this.#commit(writes),
    admitter: groupAdmitter,
  });

  constructor(
    private readonly pools: Record<"general" | "reserved", pg.Pool>,
    private readonly timeoutMs: number,
    listener: (() => pg.Client) | undefined,
  ) {
    this.#news = new News((sql, parameters) => this.read(sql, parameters), listener);
  }

  read<Row>(sql: string, parameters?: Parameter[]): Promise<Row[]> {
    return query(this.pools.general, { text: sql, values: parameters });
  }

  write<Row>(sql: string, parameters?: Parameter[], { urgent } = { urgent: false }): Promise<Row[]> {
    return query(urgent ? this.pools.reserved : this.pools.general, { text: sql, values: parameters });
  }

  log(write: LogWrite): Promise<HeadRow | undefined> {
    return this.#log.add(write);
  }

  onNews(listener: (ids: string[]) => void): void {
    this.#news.listen(listener);
  }

  async close(): Promise<void> {
    await this.#log.idle;
    await this.#news.close();
    await Promise.all(Object.values(this.pools).map((pool) => pool.ending || pool.end()));
  }

  async #commit(writes: LogWrite[]): Promise<(HeadRow | undefined)[]> {
    const { bytes, ...statement } = groupStatement(writes);
    const timeoutMs = this.timeoutMs + Math.round(bytes / SLOWEST_BYTES_PER_MS);
    const rows = await query<HeadRow>(this.pools.reserved, { ...statement, query_timeout: timeoutMs });
    // No other instance can be waiting for a task that it has never heard of.
    this.#news.announce(rows.filter(({ revision }) => revision > 0).map(({ id }) => id));
    const byId = new Map(rows.map((row) => [row.id, row]));
    return writes.map(({ id }) => byId.get(id));
  }
}

async function query<Row>(pool: pg.Pool, config: pg.QueryConfig & { query_timeout?: number }): Promise<Row[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      return (await pool.query({ ...config })).rows;
    } catch (error) {
      // Only an error from the server has a severity. Any other is the connection's.
      const { code = "", severity } = error as pg.DatabaseError;
      if (code !== DEADLOCK || attempt === 3) throw !severity || OUT_OF_ORDER.test(code) ? outage(error) : error;
    }
  }
}
