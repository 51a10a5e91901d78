// Empty databases of each kind, cleared away when the test ends.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { postgresStore, sqliteStore } from "@a2a-es/store-sql";
import { afterAll, onTestFinished } from "vitest";
import { POSTGRES_MISSING, startPostgres } from "./postgres-server.js";

export const ENGINES = ["sqlite", "postgres"] as const;

let server: ReturnType<typeof startPostgres> | undefined;
afterAll(async () => (await server?.catch(() => undefined))?.close());

/** The file's one server. Without PostgreSQL the test is skipped, unless skipping is forbidden. */
export function postgres({ skip }) {
  if (POSTGRES_MISSING && !process.env.A2A_ES_NO_SKIP) skip(POSTGRES_MISSING);
  server ??= startPostgres();
  return server;
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "a2a-es-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** `open` gives a store of its own each time, as each instance has. */
export async function newDatabase(engine, context) {
  const location =
    engine === "sqlite" ? join(scratchFolder(), "tasks.sqlite") : await (await postgres(context)).newDatabase();
  async function open(options = {}) {
    const store = await (engine === "sqlite" ? sqliteStore : postgresStore)(location, { pollMs: 50, ...options });
    onTestFinished(() => store.close());
    return store;
  }
  return { location, open, flag: engine === "sqlite" ? `sqlite:${location}` : location };
}
