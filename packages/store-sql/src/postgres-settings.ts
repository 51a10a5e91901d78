import type pg from "pg";

/**
 * Every statement is written for an index, which gives its rows in order. Where statistics are missing or stale, as
 * after a bulk load, the planner would scan or sort whole tables instead, and start workers and a compiler to do so.
 */
const PLANNER = {
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_sort: "off",
  jit: "off",
  max_parallel_workers_per_gather: 0,
};

/** The server's settings that the store's statements run under. They never reach anyone else's statements. */
export class Settings {
  readonly #forSession: string;
  readonly #forTransaction: string;
  readonly #direct = new WeakSet<pg.Connection>();

  constructor(timeoutMs: number) {
    // A server that waits for a lock does not notice that its client has given up, and would keep the connection.
    const settings = Object.entries({ ...PLANNER, lock_timeout: timeoutMs });
    const calls = (local: boolean): string =>
      settings.map(([name, value]) => `set_config('${name}', '${value}', ${local})`).join(", ");
    this.#forSession = `SELECT ${calls(false)} WHERE pg_backend_pid() = $1`;
    this.#forTransaction = `SELECT WHERE concat(${calls(true)}) IS NULL`;
  }

  /** Sets them for good, if the session is this client's own. A pooler shares sessions, and makes up a process id. */
  async onConnect(client: pg.Client & { processID?: number }): Promise<void> {
    const { rowCount } = await client.query(this.#forSession, [client.processID]);
    if (rowCount) this.#direct.add(client.connection);
  }

  /**
   * Behind a pooler, sets them for the statement that is sent next. All that comes before the protocol's Sync is one
   * transaction, so this takes no round trip. It adds a result with no rows.
   */
  beforeStatement(connection: pg.Connection): void {
    if (this.#direct.has(connection)) return;
    connection.parse({ name: "", text: this.#forTransaction, types: [] }, true);
    connection.bind({}, true);
    connection.execute({}, true);
  }
}
