// Runs statements on pooled connections, each in a transaction of its own.
import type { Socket } from "node:net";
import type pg from "pg";
import { outage } from "./database.js";
import { Settings } from "./postgres-settings.js";

/** The time that the server gets to take in a large write, or it would time out at each of its attempts. */
const SLOWEST_BYTES_PER_MS = 1000;
const DEADLOCK = "40P01";
const MAX_ATTEMPTS = 3;
/** SQLSTATEs that say nothing against the statement: connections, rollbacks, resources, locks, shutdowns, standbys. */
const OUT_OF_ORDER = /^(08|28|3D|40|53|55|57|58|25006)/;

interface PoolSetup {
  driver: typeof pg;
  config: pg.ClientConfig;
  size: number;
  timeoutMs: number;
}

export class Pool {
  readonly #driver: typeof pg;
  readonly #pool: pg.Pool;
  readonly #timeoutMs: number;
  readonly #settings: Settings;
  readonly #underWay = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor({ driver, config, size, timeoutMs }: PoolSetup) {
    this.#driver = driver;
    this.#timeoutMs = timeoutMs;
    this.#settings = new Settings(timeoutMs);
    this.#pool = new driver.Pool({
      ...config,
      max: size,
      idleTimeoutMillis: 60_000,
      allowExitOnIdle: true,
      onConnect: (client) => this.#onConnect(client as pg.Client),
    });
    // An idle connection has died. The pool drops it, and the next query finds out the rest.
    this.#pool.on("error", () => {});
    this.#pool.on("release", (_error, client) => socketOf(client).setTimeout(0));
  }

  async query<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    if (this.#closing) throw outage(new Error("The store has been closed"));
    const running = this.#run<Row>(sql, parameters);
    this.#underWay.add(running);
    return running.finally(() => this.#underWay.delete(running));
  }

  /** pg's pool never answers those who are still waiting for a connection when it ends, so they go first. */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#underWay).then(() => this.#pool.end());
    return this.#closing;
  }

  #onConnect(client: pg.Client): Promise<void> {
    // What times out is silence. pg's own `query_timeout` would also cut off a large answer that is still arriving.
    const socket = socketOf(client).setTimeout(this.#timeoutMs);
    socket.on("timeout", () => socket.destroy(new Error(`PostgreSQL was silent for ${socket.timeout} ms`)));
    return this.#settings.onConnect(client);
  }

  async #run<Row>(sql: string, parameters: unknown[]): Promise<Row[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        const results: unknown = await this.#pool.query(this.#statement(sql, parameters));
        return ([results].flat().at(-1) as pg.QueryResult).rows;
      } catch (error) {
        // Only an error from the server has a severity. Any other is the connection's.
        const { code = "", severity } = error as pg.DatabaseError;
        if (code === DEADLOCK && attempt < MAX_ATTEMPTS) continue;
        throw !severity || OUT_OF_ORDER.test(code) ? outage(error) : error;
      }
    }
  }

  #statement(text: string, values: unknown[]): pg.Submittable {
    const query = new this.#driver.Query({ text, values, queryMode: "extended" } as pg.QueryConfig);
    const submit = query.submit.bind(query);
    const bytes = values.reduce<number>((sum, value) => sum + (typeof value === "string" ? value.length : 0), 0);
    query.submit = (connection) => {
      const socket = connection.stream as Socket;
      socket.setTimeout(this.#timeoutMs + Math.round(bytes / SLOWEST_BYTES_PER_MS));
      socket.cork();
      this.#settings.beforeStatement(connection);
      submit(connection);
      socket.uncork();
    };
    return query;
  }
}

export function socketOf(client: pg.ClientBase): Socket {
  return (client as pg.Client).connection.stream as Socket;
}
