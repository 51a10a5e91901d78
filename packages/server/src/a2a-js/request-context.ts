// A turn as the SDK would describe it to an executor.
import { isInterrupted, type JsonObject, type Task } from "@a2a-es/core";
import * as sdk from "@a2a-js/sdk";
import { RequestContext, ServerCallContext, UnauthenticatedUser } from "@a2a-js/sdk/server";
import type { Turn } from "../agent.js";
import type { TaskStore } from "../store/task-store.js";

const EVENTS_PER_READ = 1000;

export async function requestContextOf(turn: Turn, store: TaskStore): Promise<RequestContext> {
  const { message, metadata, tenant, principal } = turn;
  const request = sdk.SendMessageRequest.fromJSON({
    tenant,
    message,
    metadata,
    configuration: turn.request.configuration,
  });
  const call = new ServerCallContext({
    tenant,
    user: principal ? { isAuthenticated: true, userName: principal.id } : new UnauthenticatedUser(),
    requestedExtensions: [...turn.extensions],
    requestedVersion: "1.0",
  });
  const task = turn.task && (await asSdkKeepsIt(turn.task, store, { paused: true }));
  return new RequestContext(request, turn.taskId, turn.contextId, call, task, await referencedTasks(turn, store));
}

/** Someone else's task is a missing one, and is left out. */
async function referencedTasks(
  { message, principal, tenant = "" }: Turn,
  store: TaskStore,
): Promise<sdk.Task[] | undefined> {
  if (!message.referenceTaskIds) return undefined;
  const tasks: sdk.Task[] = [];
  for (const id of new Set(message.referenceTaskIds)) {
    const found = await store.load(id, {});
    if (found?.head.tenant !== tenant || found.head.owner !== (principal?.id ?? "")) continue;
    tasks.push(await asSdkKeepsIt(found.task, store, { paused: false }));
  }
  return tasks;
}

/**
 * The SDK merges each event's metadata into its task, and hands over a continued task still `paused`. Executors keep
 * their state in both, so both are read back from the log.
 */
async function asSdkKeepsIt(task: Task, store: TaskStore, { paused }: { paused: boolean }): Promise<sdk.Task> {
  let { status } = task;
  let metadata: JsonObject | undefined = task.metadata;
  for (let position = 0; ; ) {
    const events = (await store.read(task.id, position, EVENTS_PER_READ))?.events ?? [];
    // A copy, since executors change what they are given and the store's values are shared.
    if (events.length === 0) return sdk.Task.fromJSON(structuredClone({ ...task, status, metadata }));
    position += events.length;
    for (const { statusUpdate, artifactUpdate } of events) {
      const added = (statusUpdate ?? artifactUpdate)?.metadata;
      if (added) metadata = { ...metadata, ...added };
      if (paused && statusUpdate && isInterrupted(statusUpdate.status.state)) status = statusUpdate.status;
    }
  }
}
