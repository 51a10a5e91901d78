// Whose each task and context is, and which agent has it. An agent sees the gateway as one caller, so only this can tell.
//
// Each is a stub in the task store, without content. That gives it the store's indexes, retention and bounds.
import { A2AError, isTerminal, type Task, type TaskState, type TaskStatus } from "@a2a-es/core";
import type { TaskStore } from "@a2a-es/server";
import type { Scope, Snapshot, TaskHead, TaskPage, TaskQuery } from "@a2a-es/server/store";
import { digest } from "../node/digest.js";

/** Where a task or a context is. */
export interface Route {
  agent: string;
  /** Who had registered that name: its next owner inherits no tasks. */
  registrant: string;
  /** The id of the context at the agent, where it differs from the caller's. */
  alias?: string;
}

/** A task as last seen. */
export interface Stub {
  task: Task;
  route: Route;
}

/** The id of a context, or anything else that is tied to a route. */
type PinKey = string | object;

export const UNFINISHED: readonly TaskState[] = [
  "TASK_STATE_SUBMITTED",
  "TASK_STATE_WORKING",
  "TASK_STATE_INPUT_REQUIRED",
  "TASK_STATE_AUTH_REQUIRED",
];

const BARE = { historyLength: 0, artifacts: false };
const ENDED: TaskStatus = { state: "TASK_STATE_COMPLETED" };

export class Ledger {
  /** The callers whose unfinished tasks this instance has added to or changed, until the sweeper takes them. */
  readonly changedScopes = new Map<string, Scope>();

  constructor(private readonly store: TaskStore) {}

  /** Undefined when the task is unknown or someone else's. */
  async find(scope: Scope, taskId: string): Promise<Stub | undefined> {
    const found = await this.store.load(keyOf(scope, taskId), BARE);
    return found?.head.owner === scope.owner ? stubOf(found) : undefined;
  }

  async isAnothers(scope: Scope, taskId: string): Promise<boolean> {
    const head = await this.store.head(keyOf(scope, taskId));
    return head !== undefined && head.owner !== scope.owner;
  }

  async list(query: Omit<TaskQuery, "view">): Promise<Omit<TaskPage, "tasks"> & { stubs: Stub[]; last?: TaskHead }> {
    const { tasks, total, more } = await this.store.list({ ...query, view: BARE });
    return { stubs: tasks.map(stubOf), last: tasks.at(-1)?.head, total, more };
  }

  /** Enters a task that an agent has given to this caller. It throws if the task is another's. */
  async add(scope: Scope, task: Task, route: Route): Promise<void> {
    const id = keyOf(scope, task.id);
    if (await this.#create(scope, id, task, route)) {
      if (!isTerminal(task.status.state)) this.#noteChange(scope);
      return;
    }
    const known = await this.store.load(id, BARE);
    if (known) {
      const stub = stubOf(known);
      const sameAgent = stub.route.agent === route.agent;
      const sameContext = (stub.route.alias ?? stub.task.contextId ?? "") === (route.alias ?? task.contextId ?? "");
      const sameTask = sameAgent && sameContext && stub.route.registrant === route.registrant;
      if (!sameAgent || (sameTask && known.head.owner !== scope.owner))
        throw new A2AError("INVALID_AGENT_RESPONSE", "The agent answered with the id of another task");
      if (sameTask) return this.update(scope, stub, task.status);
      // An agent that counts its tasks begins again when it restarts. The earlier task of this id is no more.
      await this.forget(scope, task.id);
    }
    return this.add(scope, task, route);
  }

  async update(scope: Scope, { task }: Stub, { state, timestamp }: TaskStatus): Promise<void> {
    if (state === task.status.state && timestamp === task.status.timestamp) return;
    task.status = { state, timestamp };
    const events = [{ statusUpdate: { taskId: task.id, contextId: task.contextId ?? "", status: task.status } }];
    await this.store.append(keyOf(scope, task.id), { events, expect: {}, set: { state, updatedAt: timeOf(task) } });
    this.#noteChange(scope);
  }

  async forget(scope: Scope, taskId: string): Promise<void> {
    const id = keyOf(scope, taskId);
    // A store deletes only a task that has ended.
    const events = [{ statusUpdate: { taskId, contextId: "", status: ENDED } }];
    await this.store.append(id, { events, expect: {}, set: { state: ENDED.state } });
    await this.store.delete(id);
  }

  /** Where a context is: with its latest task, or else where a reply in it came from. */
  async routeOf(scope: Scope, contextId: string): Promise<Route | undefined> {
    const [latest] = (await this.list({ ...scope, contextId, limit: 1 })).stubs;
    return latest?.route ?? this.pinned(scope, contextId);
  }

  /** Ties a key to a route. False if it is tied already. */
  pin(scope: Scope, key: PinKey, route: Route): Promise<boolean> {
    const id = pinOf(scope, key);
    return this.#create({ tenant: "gateway", owner: "" }, id, { id, contextId: "pins", status: ENDED }, route);
  }

  async pinned(scope: Scope, key: PinKey): Promise<Route | undefined> {
    const found = await this.store.load(pinOf(scope, key), BARE);
    return found && stubOf(found).route;
  }

  async unpin(scope: Scope, key: PinKey): Promise<void> {
    await this.store.delete(pinOf(scope, key));
  }

  #noteChange(scope: Scope): void {
    this.changedScopes.set(keyOf(scope, scope.owner), scope);
  }

  #create({ tenant, owner }: Scope, id: string, task: Task, route: Route): Promise<boolean> {
    const { contextId = "", status } = task;
    const { state, timestamp } = status;
    const updatedAt = timeOf(task);
    const head = { id, contextId, tenant, owner, state, updatedAt, length: 1, writer: null, listening: false };
    const stub = { id: task.id, contextId, status: { state, timestamp }, metadata: { ...route } };
    return this.store.create(head, [{ task: stub }]);
  }
}

/** A door's tasks are apart from those of any agent that is served from the same store. */
export function scopeAt(door: string, principal: { id: string } | undefined): Scope {
  return { tenant: `gateway/${door}`, owner: principal?.id ?? "" };
}

function keyOf({ tenant }: Scope, taskId: string): string {
  return `${tenant}/${taskId}`;
}

function pinOf({ tenant, owner }: Scope, key: PinKey): string {
  return `gateway:${digest(tenant, owner, key)}`;
}

function stubOf({ task: { metadata, ...task } }: Snapshot): Stub {
  return { task, route: metadata as unknown as Route };
}

/** In microseconds. A task that has no time of its own, or one that a store cannot hold, takes the present. */
export function timeOf({ status }: Task): number {
  const time = Date.parse(status.timestamp ?? "") * 1000;
  return Number.isSafeInteger(time) ? time : Date.now() * 1000;
}
