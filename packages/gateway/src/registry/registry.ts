// The registered agents: kept in the store that all instances share, and mirrored in this instance's catalogue.
import { A2AError, type Principal } from "@a2a-es/core";
import type { Records, StoredRecord, TaskStore } from "@a2a-es/server";
import type { Catalogue } from "./catalogue.js";
import { isReader, mayName, type StoredEntry } from "./entry.js";

const CHANGES_AT_ONCE = 500;

export interface RegistrySetup {
  store: TaskStore;
  catalogue: Catalogue;
  /** The names of the operator's agents and routers, which no caller can take. */
  reserved: ReadonlySet<string>;
  heartbeatTimeoutMs: number;
  maxAgentsPerOwner: number;
}

export class Registry {
  readonly #entries: Records<StoredEntry>;
  /** Apart from the entries, so that a heartbeat neither rewrites a card nor has it indexed again. */
  readonly #heartbeats: Records<true>;
  readonly #feeds: (() => Promise<void>)[];
  /** Also for agents whose entries have not been read yet. */
  readonly #aliveUntil = new Map<string, number>();
  /** Each owner's latest registration, while any is under way. */
  readonly #registering = new Map<string, Promise<boolean>>();
  #running: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(private readonly setup: RegistrySetup) {
    this.#entries = setup.store.records("gateway.agents", { tracked: true });
    this.#heartbeats = setup.store.records("gateway.heartbeats", { tracked: true });
    this.#feeds = [
      feedOf(this.#entries, (name, record) => this.#onEntry(name, record?.value)),
      feedOf(this.#heartbeats, (name, record) => this.#onHeartbeat(name, record?.expiresAt)),
    ];
  }

  /** Takes in all that any instance had written when this was called. Callers that come together share one reading. */
  sync(): Promise<void> {
    const read = async (): Promise<void> => {
      this.#next = undefined;
      for (const feed of this.#feeds) await feed();
    };
    if (!this.#next) this.#next = this.#running = this.#running.then(read, read);
    return this.#next;
  }

  /** Says whether the entry is new. One owner's take turns, so that each is counted before the next. */
  register(name: string, entry: StoredEntry, principal: Principal): Promise<boolean> {
    const write = (): Promise<boolean> => this.#write(name, entry, principal);
    const turn = (this.#registering.get(principal.id)?.then(write, write) ?? write()).finally(() => {
      if (this.#registering.get(principal.id) === turn) this.#registering.delete(principal.id);
    });
    this.#registering.set(principal.id, turn);
    return turn;
  }

  async #write(name: string, entry: StoredEntry, principal: Principal): Promise<boolean> {
    const { reserved, catalogue, maxAgentsPerOwner } = this.setup;
    if (!mayName(name, principal)) throw new A2AError("PERMISSION_DENIED", "The credential is not good for that name");
    for (;;) {
      const old = await this.#entries.get(name);
      if (reserved.has(name) || (old && old.value.owner !== principal.id)) throw notYours(name);
      if (!old && catalogue.ownedBy(principal.id) >= maxAgentsPerOwner)
        throw new A2AError("RESOURCE_EXHAUSTED", `A caller may register at most ${maxAgentsPerOwner} agents`);
      const written = await (old ? this.#entries.replace(name, old.version, entry) : this.#entries.create(name, entry));
      if (!written) continue;
      if (entry.heartbeats) await this.#beat(name);
      await this.sync();
      return !old;
    }
  }

  async heartbeat(name: string, principal: Principal): Promise<void> {
    await this.#owned(name, principal);
    await this.#beat(name);
    await this.sync();
  }

  async remove(name: string, principal: Principal): Promise<void> {
    while (!(await this.#entries.delete(name, (await this.#owned(name, principal)).version)));
    await this.sync();
  }

  async #beat(name: string): Promise<void> {
    await this.#heartbeats.put(name, true, { ttlMs: this.setup.heartbeatTimeoutMs });
  }

  async #owned(name: string, principal: Principal): Promise<StoredRecord<StoredEntry>> {
    const record = await this.#entries.get(name);
    const entry = this.setup.reserved.has(name) ? this.setup.catalogue.get(name) : record?.value;
    if (!entry || !mayName(name, principal) || !isReader(entry, principal)) throw noSuchAgent();
    if (!record || entry.owner !== principal.id) throw notYours(name);
    return record;
  }

  #onEntry(name: string, stored: StoredEntry | undefined): void {
    const { catalogue, reserved } = this.setup;
    if (reserved.has(name)) return;
    if (stored) catalogue.set({ ...stored, name, aliveUntil: this.#aliveUntil.get(name) ?? 0, failing: false });
    else catalogue.delete(name);
  }

  #onHeartbeat(name: string, until = 0): void {
    if (until > 0) this.#aliveUntil.set(name, until);
    else this.#aliveUntil.delete(name);
    const entry = this.setup.catalogue.get(name);
    if (entry) entry.aliveUntil = until;
  }
}

/** Gives a function that applies what has changed since it was last called. */
function feedOf<Value>(
  records: Records<Value>,
  apply: (key: string, record: StoredRecord<Value> | undefined) => void,
): () => Promise<void> {
  let cursor: string | undefined;
  return async () => {
    for (let more = true; more; ) {
      const page = await records.changes({ cursor, limit: CHANGES_AT_ONCE });
      for (const { key, record } of page.changes) apply(key, record);
      ({ cursor, more } = page);
    }
  };
}

export function noSuchAgent(): A2AError {
  return new A2AError("METHOD_NOT_FOUND", "No agent of that name is registered");
}

function notYours(name: string): A2AError {
  return new A2AError("PERMISSION_DENIED", `The name "${name}" belongs to someone else`);
}
