import type pg from "pg";
import type { Database, Dialect, Parameter } from "./database.js";
import { GroupCommit } from "./group-commit.js";
import { checkOptions, DEFAULT_TIMEOUT_MS, type PostgresOptions } from "./options.js";
import { groupAdmitter, groupStatement } from "./postgres-group.js";
import { News } from "./postgres-news.js";
import { Pool } from "./postgres-pool.js";
import { checkUrl, migrate, withConnection } from "./postgres-setup.js";
import { MIGRATIONS } from "./schema.js";
import { SqlStore } from "./sql-store.js";
import type { HeadRow, LogWrite } from "./task-rows.js";

const DIALECT: Dialect = {
  now: "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS bigint)",
  isIn: (column, list) => `${column} = ANY (${list})`,
  nextChange: (collection) => `a2a_next_change(${collection})`,
  otherWebhooks: (task, webhook) => `a2a_other_webhooks(${task}, ${webhook})`,
  forShare: "FOR SHARE",
  skipLocked: "FOR UPDATE SKIP LOCKED",
};

/** A migration may take long and so has no timeout. TCP's probes end it if the server is gone. */
const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 10_000 };

/**
 * Keeps tasks in PostgreSQL, where any number of instances can share them. It makes its tables, named `a2a_…`.
 *
 * ```ts
 * await serve(hello, { store: await postgresStore("postgres://agent@db.internal/agents") });
 * ```
 */
export async function postgresStore(url: string, options: PostgresOptions = {}): Promise<SqlStore> {
  checkOptions(options);
  checkUrl("The URL of a PostgreSQL store", url);
  if (options.listenUrl) checkUrl("listenUrl", options.listenUrl);
  return new SqlStore(await openPostgres(url, options), options);
}

export async function openPostgres(url: string, options: PostgresOptions, migrations = MIGRATIONS): Promise<Database> {
  const { default: driver } = await import("pg");
  const { timeoutMs = DEFAULT_TIMEOUT_MS, poolSize = 8, listenUrl = url } = options;
  const types = new driver.TypeOverrides();
  types.setTypeParser(driver.types.builtins.INT8, Number);
  const config = { connectionString: url, connectionTimeoutMillis: timeoutMs, types, ...KEEP_ALIVE };
  const newClient = (): pg.Client =>
    new driver.Client({ ...config, connectionString: listenUrl as string, query_timeout: timeoutMs });

  await explaining("Cannot use PostgreSQL as a task store", () =>
    withConnection(new driver.Client(config), (client) => migrate(client, migrations)),
  );
  // Later failures to listen are only retried, so a mistake would go unnoticed.
  if (options.listenUrl) await explaining("Cannot use listenUrl", () => withConnection(newClient()));

  const general = new Pool({ driver, config, timeoutMs, size: poolSize });
  const reserved = new Pool({ driver, config, timeoutMs, size: 2 });
  const news = listenUrl ? new News({ pool: general, newClient, heartbeatMs: timeoutMs }) : undefined;
  return new Postgres(general, reserved, news);
}

async function explaining(problem: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    // A failure to connect to each of a name's addresses has no message.
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Error(`${problem}: ${message || code}`, { cause: error });
  }
}

class Postgres implements Database {
  readonly dialect = DIALECT;
  readonly #log = new GroupCommit<LogWrite, HeadRow | undefined>({
    commit: (writes) => this.#commit(writes),
    admitter: groupAdmitter,
  });

  constructor(
    private readonly general: Pool,
    /** For the log and the lease, which callers' queries must not starve. */
    private readonly reserved: Pool,
    private readonly news: News | undefined,
  ) {}

  read<Row>(sql: string, parameters?: Parameter[]): Promise<Row[]> {
    return this.general.query(sql, parameters);
  }

  write<Row>(sql: string, parameters?: Parameter[], { urgent } = { urgent: false }): Promise<Row[]> {
    return (urgent ? this.reserved : this.general).query(sql, parameters);
  }

  log(write: LogWrite): Promise<HeadRow | undefined> {
    return this.#log.add(write);
  }

  onNews(listener: (ids: string[]) => void): void {
    void this.news?.listen(listener);
  }

  async close(): Promise<void> {
    await this.#log.idle;
    await this.news?.close();
    await Promise.all([this.general.close(), this.reserved.close()]);
  }

  async #commit(writes: LogWrite[]): Promise<(HeadRow | undefined)[]> {
    const { sql, parameters } = groupStatement(writes);
    const rows = await this.reserved.query<HeadRow>(sql, parameters);
    // No other instance can be waiting for a task that it has never heard of.
    this.news?.announce(rows.filter(({ revision }) => revision > 0).map(({ id }) => id));
    const byId = new Map(rows.map((row) => [row.id, row]));
    return writes.map(({ id }) => byId.get(id));
  }
}
