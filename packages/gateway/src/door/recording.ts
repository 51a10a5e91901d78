// An answer's way back: it is given its caller's context id, and entered in the ledger.
import { A2AError, type StreamResponse, type Task } from "@a2a-es/core";
import { restoreContext } from "./aliases.js";
import { checkTask, type Visit } from "./backstage.js";
import type { Thread } from "./sending.js";

/** Makes an event the caller's. What it gives must be awaited before the caller sees the event. */
export function takeIn(visit: Visit, thread: Thread, event: StreamResponse): Promise<unknown> | undefined {
  return record(visit, thread, event)?.catch((cause) => {
    if (cause instanceof A2AError && cause.code === "INVALID_AGENT_RESPONSE") throw cause;
    // A store's own error may invite the caller to send again what the agent already has.
    throw new A2AError("INTERNAL", "The agent has answered, but the gateway could not record its answer", { cause });
  });
}

function record({ ledger, scope }: Visit, thread: Thread, event: StreamResponse): Promise<unknown> | undefined {
  const { stub, contextId } = thread;
  restoreContext(event, { contextId, alias: thread.route.alias });
  const update = event.statusUpdate ?? event.artifactUpdate;
  const status = event.task?.status ?? event.statusUpdate?.status;
  if (stub && (event.task?.id ?? update?.taskId) === stub.task.id) {
    if (event.task) checkTask(event.task, stub);
    // Progress notes are many, and a list asks the agent for the latest time.
    return status && status.state !== stub.task.status.state ? ledger.update(scope, stub, status) : undefined;
  }

  const given = (event.task ?? event.message ?? update)?.contextId;
  // An agent may begin a context of its own in place of the one that it was given.
  const { alias: _, ...unaliased } = thread.route;
  const route = given === contextId ? thread.route : unaliased;
  if (event.message) return given && !stub ? ledger.pin(scope, given, route) : undefined;
  const { state = "TASK_STATE_WORKING", timestamp } = status ?? {};
  const task: Task = {
    id: (event.task?.id ?? update?.taskId) as string,
    contextId: given,
    status: { state, timestamp },
  };
  thread.stub = { task, route };
  return ledger.add(scope, task, route);
}
