// ListTasks from the ledger. The agent's own list has every caller's tasks, and an agent that speaks 0.3 has none.
import { A2AError, type ListTasksRequest, type ListTasksResponse, type Task } from "@a2a-es/core";
import { listQueryOf, MAX_PAGE_SIZE, writePageToken } from "@a2a-es/server/proxy";
import { concurrently } from "../concurrently.js";
import { restoreContext } from "./aliases.js";
import { agentAt, forward, forwardForTask, type Visit } from "./backstage.js";
import { type Stub, timeOf, UNFINISHED } from "./ledger.js";

/** How long one round of questions to the agents may take. */
const PATIENCE_MS = 10_000;

export async function listTasks(visit: Visit, request: ListTasksRequest): Promise<ListTasksResponse> {
  const { view, ...query } = listQueryOf(request, visit.scope);
  const { contextId, state, after, limit: pageSize } = query;
  // Anonymous callers cannot be told apart, so each sees only the contexts whose ids it knows.
  if (!visit.context.principal && !contextId) return { tasks: [], nextPageToken: "", pageSize, totalSize: 0 };
  if (!after) await catchUp(visit, contextId);

  const page = await visit.ledger.list(query);
  const fetched = await latestOfAll(visit, page.stubs, view.historyLength);
  const tasks = fetched.flatMap((task) => (task && (!state || task.status.state === state) ? [task] : []));
  if (!view.artifacts) for (const task of tasks) delete task.artifacts;
  if (tasks.every(({ status }) => status.timestamp)) tasks.sort((a, b) => timeOf(b) - timeOf(a));
  const nextPageToken = page.more && page.last ? writePageToken(page.last) : "";
  return { tasks, nextPageToken, pageSize, totalSize: page.total - (fetched.length - tasks.length) };
}

/** Tasks change while nobody is watching, so the latest of those that had not ended are asked for again. */
async function catchUp(visit: Visit, contextId: string | undefined): Promise<void> {
  const { ledger, scope } = visit;
  if (contextId) await adoptUnseen(visit, contextId);
  const pages = UNFINISHED.map((state) => ledger.list({ ...scope, contextId, state, limit: MAX_PAGE_SIZE }));
  const stubs = (await Promise.all(pages)).flatMap((page) => page.stubs);
  await latestOfAll(visit, stubs, 0);
}

/** The task of a blocking send is unknown until the answer. But all that is in an aliased context is the caller's. */
async function adoptUnseen(visit: Visit, contextId: string): Promise<void> {
  const { ledger, claims, scope } = visit;
  const route = (await ledger.routeOf(scope, contextId)) ?? (await claims.find(scope, { contextId }))?.route;
  const alias = route?.alias;
  if (!route || !alias) return;
  const request = { contextId: alias, pageSize: MAX_PAGE_SIZE, historyLength: 0 };
  const context = {
    request: visit.context.request,
    extensions: visit.context.extensions,
    signal: AbortSignal.timeout(PATIENCE_MS),
  };
  const page = await forward<ListTasksResponse>({ ...visit, context }, route, "listTasks", request).catch(
    () => undefined,
  );
  await concurrently(page?.tasks.filter((task) => task.contextId === alias) ?? [], (task) => {
    restoreContext({ task }, { contextId, alias });
    return ledger.add(scope, task, route);
  });
}

/**
 * Undefined stands for a task that is gone. One agent that fails or hangs must not take a router's whole list with it:
 * its tasks are as last seen, and say so.
 */
export function latestOfAll(
  visit: Visit,
  stubs: Stub[],
  historyLength: number | undefined,
): Promise<(Task | undefined)[]> {
  const late = AbortSignal.timeout(PATIENCE_MS);
  return concurrently(stubs, (stub) => latestOf(within(visit, late), stub, historyLength));
}

async function latestOf(visit: Visit, stub: Stub, historyLength: number | undefined): Promise<Task | undefined> {
  const asLastSeen = { ...stub.task, metadata: { stale: true } };
  const entry = agentAt(visit.catalogue, stub.route);
  const knowsCallers = entry?.options?.forwardHeaders !== undefined;
  // Without its caller's credentials, such an agent would deny that the task exists.
  if (!entry || entry.failing || (knowsCallers && !visit.context.request)) return asLastSeen;
  try {
    return await forwardForTask(visit, stub, "getTask", { id: stub.task.id, historyLength });
  } catch (error) {
    const code = error instanceof A2AError ? error.code : undefined;
    if (code === "UNAUTHENTICATED" || code === "PERMISSION_DENIED") throw error;
    if (code !== "TASK_NOT_FOUND") return asLastSeen;
    // With other credentials, it may still be there.
    if (!knowsCallers) await visit.ledger.forget(visit.scope, stub.task.id);
    return undefined;
  }
}

/** Each call has a signal of its own, as Node.js takes many listeners on one for a leak. */
function within(visit: Visit, late: AbortSignal): Visit {
  const { signal, request, extensions } = visit.context;
  return { ...visit, context: { request, extensions, signal: AbortSignal.any(signal ? [signal, late] : [late]) } };
}
