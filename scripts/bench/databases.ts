// Empty databases for the stores' rows.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { postgresStore, type SqlStore, sqliteStore } from "@a2a-es/store-sql";
import pg from "pg";

export type Engine = "SQLite" | "PostgreSQL";

export function openDatabase(database: string): Promise<SqlStore> {
  return database.startsWith("postgres://") ? postgresStore(database) : sqliteStore(database);
}

/** Gives PostgreSQL's planner the statistics that autovacuum would have gathered while a real store grew. */
export async function analyze(database: string): Promise<void> {
  if (!database.startsWith("postgres://")) return;
  const client = new pg.Client(database);
  await client.connect();
  await client.query("ANALYZE");
  await client.end();
}

/** Gives `use` one database for each side of a row. */
export async function withDatabases<Value>(
  engine: Engine,
  use: (pair: [string, string]) => Promise<Value>,
): Promise<Value> {
  if (engine === "SQLite") {
    const folder = mkdtempSync(join(tmpdir(), "a2a-es-bench-"));
    const files: [string, string] = [join(folder, "ours.sqlite"), join(folder, "baseline.sqlite")];
    return use(files).finally(() => rmSync(folder, { recursive: true }));
  }
  const server = await (await import("../../packages/store-sql/test/postgres-server.js")).startPostgres();
  try {
    return await use([await server.newDatabase(), await server.newDatabase()]);
  } finally {
    await server.close();
  }
}
