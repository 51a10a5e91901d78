import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { type Pool, socketOf } from "./postgres-pool.js";

const CHANNEL = "a2a_tasks";
/** A payload must be shorter than 8,000 bytes. An id, in its column's form, has one for each character. */
const MAX_PAYLOAD = 7900;
/** In a column, this character is always followed by hex digits, so no id has it twice in a row. */
const SEPARATOR = "\x01\x01";
/** The least time between two announcements, so that a busy instance makes few. */
const GAP_MS = 10;
const RECONNECT_MS = 1000;

interface NewsSetup {
  pool: Pool;
  /** Its queries must time out. */
  newClient(): pg.Client;
  /** How often to make sure that the listening connection is alive. */
  heartbeatMs: number;
}

/** Tells other instances which tasks have changed. It only wakes them sooner: polling finds whatever it loses. */
export class News {
  readonly #setup: NewsSetup;
  readonly #self = randomUUID();
  readonly #unannounced = new Set<string>();
  #announcing: Promise<void> | undefined;
  #client: pg.Client | undefined;
  #closed = false;

  constructor(setup: NewsSetup) {
    this.#setup = setup;
  }

  /** Sent after the commit, not within it, where NOTIFY's one lock would make all instances' flushes take turns. */
  announce(ids: string[]): void {
    if (ids.length === 0) return;
    for (const id of ids) this.#unannounced.add(id);
    this.#announcing ??= this.#announceAll();
  }

  /** Goes on until `close`, on one connection after another. */
  async listen(listener: (ids: string[]) => void): Promise<void> {
    while (!this.#closed) {
      await this.#listenUntilLost(listener).catch(() => this.#hangUp());
      await sleep(RECONNECT_MS, undefined, { ref: false });
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#hangUp();
    await this.#announcing;
  }

  async #listenUntilLost(listener: (ids: string[]) => void): Promise<never> {
    const client = this.#setup.newClient();
    const lost = new AbortController();
    this.#client = client;
    client.on("error", () => lost.abort()).on("end", () => lost.abort());
    client.on("notification", ({ payload = "" }) => {
      const [from, ...ids] = payload.split(SEPARATOR);
      if (from !== this.#self) listener(ids);
    });
    await client.connect();
    socketOf(client).unref();
    for (;;) {
      // Repeating it changes nothing, but finds out a connection that the network has dropped without a word.
      await client.query(`LISTEN ${CHANNEL}`);
      await sleep(this.#setup.heartbeatMs, undefined, { ref: false, signal: lost.signal });
    }
  }

  #hangUp(): void {
    this.#client?.end().catch(() => {});
    // A server that has gone silent would never close its side.
    this.#client?.connection.stream.destroy();
    this.#client = undefined;
  }

  async #announceAll(): Promise<void> {
    const sql = `SELECT pg_notify('${CHANNEL}', payload) FROM unnest($1::text[]) AS payload`;
    do {
      const payloads = payloadsOf(this.#self, this.#unannounced);
      this.#unannounced.clear();
      await this.#setup.pool.query(sql, [payloads]).catch(() => {});
      await sleep(GAP_MS);
    } while (this.#unannounced.size > 0);
    this.#announcing = undefined;
  }
}

function payloadsOf(sender: string, ids: Iterable<string>): string[] {
  const payloads: string[] = [];
  let payload = sender;
  for (const id of ids) {
    if (payload.length + id.length > MAX_PAYLOAD) {
      payloads.push(payload);
      payload = sender;
    }
    payload += SEPARATOR + id;
  }
  return [...payloads, payload];
}
