// What all doors share, and one caller's way through one of them to a task that it owns.
import { A2AError, type CallContext, type OperationName, type Task } from "@a2a-es/core";
import { callService } from "@a2a-es/core/binding";
import type { Scope } from "@a2a-es/server/store";
import type { Catalogue } from "../registry/catalogue.js";
import type { Entry } from "../registry/entry.js";
import { restoreContext } from "./aliases.js";
import type { Claims } from "./claims.js";
import type { Ledger, Route, Stub } from "./ledger.js";
import type { Relay } from "./relay.js";
import type { Upstreams } from "./upstreams.js";

export interface Backstage {
  catalogue: Catalogue;
  ledger: Ledger;
  claims: Claims;
  upstreams: Upstreams;
  /** Absent when webhooks are refused. */
  relay: Relay | undefined;
}

/** One call through a door. */
export interface Visit extends Backstage {
  scope: Scope;
  context: CallContext;
}

/** Undefined when the agent has left the registry. */
export function agentAt(catalogue: Catalogue, { agent, registrant }: Route): Entry | undefined {
  const entry = catalogue.get(agent);
  return entry?.owner === registrant ? entry : undefined;
}

/** An agent that is not healthy is still tried: nobody else has what it holds. */
export function holderOf({ catalogue }: Visit, route: Route): Entry {
  const entry = agentAt(catalogue, route);
  if (!entry) throw new A2AError("UNAVAILABLE", "The agent that has this task or context is no longer registered");
  return entry;
}

export async function ownTask({ ledger, scope }: Visit, taskId: string): Promise<Stub> {
  const stub = await ledger.find(scope, taskId);
  if (!stub) throw taskNotFound(taskId);
  return stub;
}

export function taskNotFound(taskId: string): A2AError {
  return new A2AError("TASK_NOT_FOUND", "No such task was found", { metadata: { taskId: taskId.slice(0, 200) } });
}

/** Calls an operation that does not stream, at the agent that holds a route. */
export async function forward<Result>(
  visit: Visit,
  route: Route,
  method: OperationName,
  request: unknown,
  secret?: string,
): Promise<Result> {
  const { upstreams, context } = visit;
  const entry = holderOf(visit, route);
  try {
    const client = await upstreams.clientOf(entry);
    return (await callService(client, method, request, upstreams.optionsFor(entry, context))) as Result;
  } catch (error) {
    throw upstreams.publicError(entry, error, secret);
  }
}

/** Forwards a call that answers with the task, and keeps the ledger up with it. */
export async function forwardForTask(visit: Visit, stub: Stub, method: OperationName, request: unknown): Promise<Task> {
  const task = await forward<Task>(visit, stub.route, method, request);
  checkTask(task, stub);
  await visit.ledger.update(visit.scope, stub, task.status);
  return task;
}

/** Gives the task its caller's context id, and refuses another task that has come to have its id. */
export function checkTask(task: Task, { task: known, route }: Stub): void {
  restoreContext({ task }, { contextId: known.contextId, alias: route.alias });
  if (task.contextId && known.contextId && task.contextId !== known.contextId) throw taskNotFound(known.id);
}
