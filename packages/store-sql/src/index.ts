export { type PostgresOptions, postgresStore } from "./postgres.js";
export type { SqlStore, SqlStoreOptions } from "./sql-store.js";
export { sqliteStore } from "./sqlite.js";
