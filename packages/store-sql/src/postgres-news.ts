import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import type { Database } from "./database.js";

const CHANNEL = "a2a_tasks";
/** A payload must be shorter than 8,000 bytes. */
const IDS_PER_PAYLOAD = 150;
/** The least time between two announcements, so that a busy instance makes few. */
const GAP_MS = 10;
const RECONNECT_MS = 1000;

/** Tells other instances which tasks have changed. It only wakes them sooner: polling finds whatever it loses. */
export class News {
  readonly #self = randomUUID();
  readonly #unannounced = new Set<string>();
  #announcing: Promise<void> | undefined;
  #client: pg.Client | undefined;
  #reconnect: ReturnType<typeof setTimeout> | undefined;
  #closed = false;

  constructor(
    private readonly query: Database["read"],
    private readonly newClient: (() => pg.Client) | undefined,
  ) {}

  /** Sent after the commit, not within it, where NOTIFY's one lock would make all instances' flushes take turns. */
  announce(ids: string[]): void {
    if (!this.newClient || ids.length === 0) return;
    for (const id of ids) this.#unannounced.add(id);
    this.#announcing ??= this.#announceAll();
  }

  listen(listener: (ids: string[]) => void): void {
    if (!this.newClient || this.#closed) return;
    const client = this.newClient();
    const retry = (): void => {
      if (this.#client !== client) return;
      this.#hangUp();
      this.#reconnect = setTimeout(() => this.listen(listener), RECONNECT_MS).unref();
    };
    this.#client = client;
    client.on("error", retry).on("end", retry);
    client.on("notification", ({ payload = "" }) => {
      const [from, ...ids] = payload.split("\n");
      if (from !== this.#self) listener(ids);
    });
    client
      .connect()
      .then(() => client.query(`LISTEN ${CHANNEL}`))
      .catch(retry);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#reconnect);
    this.#hangUp();
    await this.#announcing;
  }

  #hangUp(): void {
    const client = this.#client;
    this.#client = undefined;
    client?.end().catch(() => {});
    // A server that has gone silent would never close its side, and the socket would keep the process alive.
    client?.connection.stream.destroy();
  }

  async #announceAll(): Promise<void> {
    do {
      const ids = [...this.#unannounced];
      this.#unannounced.clear();
      const payloads: string[] = [];
      while (ids.length > 0) payloads.push([this.#self, ...ids.splice(-IDS_PER_PAYLOAD)].join("\n"));
      const sql = `SELECT pg_notify('${CHANNEL}', payload) FROM unnest($1::text[]) AS payload`;
      await this.query(sql, [payloads]).catch(() => {});
      await sleep(GAP_MS);
    } while (this.#unannounced.size > 0);
    this.#announcing = undefined;
  }
}
