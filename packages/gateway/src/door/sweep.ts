// Nothing tells the gateway when a task that nobody watches has ended, and a store keeps unfinished tasks for ever.
import { isSettled } from "@a2a-es/core";
import type { Records, StoredRecord, TaskStore } from "@a2a-es/server";
import type { Scope, TaskHead } from "@a2a-es/server/store";
import { concurrently } from "../concurrently.js";
import { digest } from "../node/digest.js";
import { agentAt, type Backstage } from "./backstage.js";
import { type Route, type Stub, UNFINISHED } from "./ledger.js";
import { latestOfAll } from "./listing.js";

const PAGE_SIZE = 100;
/** Time for an agent to be registered again, or for every instance to be given a new one. */
const GRACE_MS = 3600 * 1000;

/** A caller with unfinished tasks. A store lists tasks only by caller, so without these a restart would lose sight of them. */
interface Watched {
  scope: Scope;
  /** When all of them are paused: who has them. Until one of those leaves, there is nothing to look at. */
  pausedAt?: Route[];
}

export interface SweeperSetup {
  backstage: Backstage;
  store: TaskStore;
  /** The names of the operator's agents, which have not left even if they have never been up. */
  own: ReadonlySet<string>;
  signal: AbortSignal;
}

export class Sweeper {
  readonly #watched: Records<Watched>;
  /** Since when each agent has been missed: as of this round, and of the one before. */
  #missed = new Map<string, number>();
  #missedBefore = new Map<string, number>();

  constructor(private readonly setup: SweeperSetup) {
    this.#watched = setup.store.records("gateway.watched");
  }

  /** Asks about running tasks, and forgets the unfinished tasks of agents that have left. */
  async sweep(): Promise<void> {
    await this.save();
    [this.#missedBefore, this.#missed] = [this.#missed, new Map()];
    let after: string | undefined;
    do {
      const page = await this.#watched.list({ after, limit: PAGE_SIZE });
      // One that fails is there again in the next round.
      for (const record of page) await this.#sweepCaller(record).catch(() => {});
      after = page[PAGE_SIZE - 1]?.key;
    } while (after && !this.setup.signal.aborted);
  }

  /** Stores the callers whose tasks this instance has seen change. */
  async save(): Promise<void> {
    const { changedScopes } = this.setup.backstage.ledger;
    await concurrently([...changedScopes], async ([key, scope]) => {
      changedScopes.delete(key);
      await this.#watched.put(digest(key), { scope }).catch(() => changedScopes.set(key, scope));
    });
  }

  /** The record is changed only at the version that was read: a later one speaks of tasks that this look may have missed. */
  async #sweepCaller({ key, version, value: { scope, pausedAt } }: StoredRecord<Watched>): Promise<void> {
    // Each is looked at, so that every missing agent's hour begins.
    if (pausedAt && pausedAt.filter((route) => this.#hasLeft(route)).length === 0) return;
    const { backstage } = this.setup;
    const holders = new Map<string, Route>();
    let isAnyRunning = false;
    for await (const stubs of this.#unfinished(scope)) {
      const running: Stub[] = [];
      for (const stub of stubs) {
        const { agent, registrant } = stub.route;
        if (this.#hasLeft(stub.route)) await backstage.ledger.forget(scope, stub.task.id);
        else if (isSettled(stub.task.status.state)) holders.set(keyOf(stub.route), { agent, registrant });
        else running.push(stub);
      }
      isAnyRunning ||= running.length > 0;
      await latestOfAll({ ...backstage, scope, context: {} }, running, 0);
    }
    if (isAnyRunning) return;
    if (holders.size > 0) await this.#watched.replace(key, version, { scope, pausedAt: [...holders.values()] });
    else await this.#watched.delete(key, version);
  }

  async *#unfinished(scope: Scope): AsyncIterable<Stub[]> {
    for (const state of [...UNFINISHED, "TASK_STATE_UNSPECIFIED" as const]) {
      let after: TaskHead | undefined;
      do {
        this.setup.signal.throwIfAborted();
        const page = await this.setup.backstage.ledger.list({ ...scope, state, after, limit: PAGE_SIZE });
        yield page.stubs;
        after = page.more ? page.last : undefined;
      } while (after);
    }
  }

  #hasLeft(route: Route): boolean {
    const { backstage, own } = this.setup;
    if (agentAt(backstage.catalogue, route) || (route.registrant === "" && own.has(route.agent))) return false;
    const key = keyOf(route);
    const since = this.#missed.get(key) ?? this.#missedBefore.get(key) ?? Date.now();
    this.#missed.set(key, since);
    return Date.now() - since >= GRACE_MS;
  }
}

function keyOf({ agent, registrant }: Route): string {
  return `${agent}/${registrant}`;
}
