import { memoryStore, type TaskStore } from "@a2a-es/server";
import { postgresStore, sqliteStore } from "@a2a-es/store-sql";

const DAY_MS = 24 * 3600 * 1000;

/** The store that `--store` and `--retain-days` name. */
export async function openStore({ store, retainDays }: { store: string; retainDays?: number }): Promise<TaskStore> {
  const options = { retentionMs: retainDays === undefined ? undefined : retainDays * DAY_MS };
  const file = /^sqlite:(.+)/.exec(store)?.[1];
  if (file) return sqliteStore(file, options);
  if (/^postgres(ql)?:\/\//.test(store)) return postgresStore(store, options);
  // The value is not repeated, as a mistyped URL may hold a password.
  if (store !== "memory") throw new Error("--store must be memory, sqlite:FILE or postgres://…");
  if (retainDays !== undefined) throw new Error("--retain-days needs a durable store: memory drops tasks by its caps");
  return memoryStore();
}
