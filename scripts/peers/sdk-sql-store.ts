// The official SDK's SQL store, as durable as ours: every commit is flushed to disk.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { DatabaseTaskStore } from "@a2a-js/sdk/server/database";
import { type Dialect, Kysely, PostgresDialect, SqliteDialect } from "kysely";
import Libsql from "libsql";
import pg from "pg";

const MIGRATOR = fileURLToPath(new URL("cli/a2a_db.js", import.meta.resolve("@a2a-js/sdk")));

function schemaFor(dialect: "sqlite" | "postgres"): string {
  return execFileSync(process.execPath, [MIGRATOR, "upgrade", "--sql", "--dialect", dialect], { encoding: "utf8" });
}

/** Its documentation uses better-sqlite3, which needs a compiler. libsql has the same API, and is what we use. */
function sqlite(file: string): Dialect {
  const connection = new Libsql(file);
  connection.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; ${schemaFor("sqlite")}`);
  return new SqliteDialect({ database: connection });
}

async function postgres(url: string): Promise<Dialect> {
  const pool = new pg.Pool({ connectionString: url });
  await pool.query(schemaFor("postgres"));
  return new PostgresDialect({ pool });
}

/** `database` is a new SQLite file, or the URL of an empty PostgreSQL database. */
export async function sdkSqlStore(database: string): Promise<DatabaseTaskStore> {
  const dialect = database.startsWith("postgres://") ? await postgres(database) : sqlite(database);
  return new DatabaseTaskStore(new Kysely({ dialect }));
}
