// What is checked and done once, when a PostgreSQL store is opened.
import type pg from "pg";
import { type Migration, upgradeFrom } from "./schema.js";

const MIGRATION_LOCK = 0xa2ae5;
const NEEDED_SETTINGS = { server_encoding: ["UTF8", "SQL_ASCII"], default_transaction_isolation: ["read committed"] };

/** pg takes a missing URL for the local server, and any other text for a database on a host named "base". */
export function checkUrl(name: string, url: string): void {
  // The value is not repeated, as it may hold a password.
  if (!/^postgres(ql)?:\/\//.test(url)) throw new TypeError(`${name} must begin with postgres:// or postgresql://`);
}

/** Connects for the length of `use`. */
export async function withConnection(client: pg.Client, use?: (client: pg.Client) => Promise<void>): Promise<void> {
  await client.on("error", () => {}).connect();
  try {
    await use?.(client);
  } finally {
    await client.end();
  }
}

export async function migrate(client: pg.Client, migrations: readonly Migration[]): Promise<void> {
  await checkSettings(client);
  // Instances that start together take turns. One that freezes here is cut off, so that the others can go on.
  await client.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'`);
  await client.query("SELECT pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
  const tables = await client.query(
    "SELECT FROM pg_tables WHERE tablename = 'a2a_schema' AND schemaname = current_schema()",
  );
  const [row] = tables.rowCount ? (await client.query("SELECT version FROM a2a_schema")).rows : [];
  await client.query(`${upgradeFrom(row?.version ?? 0, "postgres", migrations)} COMMIT`);
}

async function checkSettings(client: pg.Client): Promise<void> {
  for (const [name, values] of Object.entries(NEEDED_SETTINGS)) {
    const { rows } = await client.query("SELECT current_setting($1) AS value", [name]);
    if (!values.includes(rows[0].value)) throw new Error(`${name} must be ${values[0]}, not ${rows[0].value}`);
  }
}
