// A message that names no task gets a direct reply, or starts one.
import {
  A2AError,
  type CallContext,
  type Content,
  type Message,
  messageFields,
  type StreamResponse,
  TaskFolder,
} from "@a2a-es/core";
import type { TaskHead } from "../store/task-store.js";
import type { Ticket } from "./admission.js";
import { now, timestampOf } from "./clock.js";
import { agentMessage, failure, newId, openingStatus } from "./events.js";
import type { Follower } from "./follower.js";
import { outputsOf } from "./run.js";
import { type Runtime, scopeOf } from "./runtime.js";
import type { Send, StartedTask } from "./send.js";
import { AgentTurn } from "./turn.js";
import { addSentWebhook } from "./webhook-configs.js";

export async function startWork(send: Send): Promise<StartedTask | Message> {
  const { runtime, agent, request, context } = send;
  const ids = { id: send.newTaskId ?? newId(), contextId: request.message.contextId ?? newId() };
  const turn = new AgentTurn(ids, request, context);
  const ticket = runtime.admit(scopeOf(context));
  let follower: Follower | undefined;
  try {
    const returned = agent.handler(turn);
    const result = returned instanceof Promise ? await whileCallerWaits(returned, turn, context) : returned;
    const outputs = outputsOf(result);
    if (!outputs) {
      const reply = directReply(result as Content, ids.contextId, runtime);
      runtime.dismiss(ticket);
      return reply;
    }
    const preparing = runtime.prepare(ticket, agent, turn);
    if (preparing) await preparing;
    const { head, events } = newTask(turn, ticket);
    follower = runtime.follow(ids.id, { after: 0, behind: false });
    if (!(await runtime.store.create(head, events))) throw sentTwice();
    if (request.configuration?.taskPushNotificationConfig) await addFirstWebhook(send, head);
    runtime.run({ head, agent, turn, ticket, sender: follower }, () => outputs);
    return { folder: new TaskFolder(), position: 0, follower, opening: 1 };
  } catch (error) {
    if (follower) runtime.release(follower);
    runtime.dismiss(ticket, follower !== undefined);
    turn.abort.abort(error);
    throw error;
  }
}

function newTask(
  { taskId: id, contextId, message }: AgentTurn,
  ticket: Ticket,
): { head: TaskHead; events: StreamResponse[] } {
  const status = { state: "TASK_STATE_SUBMITTED", timestamp: timestampOf(now()) } as const;
  const opening = openingStatus({ id, contextId }, ticket);
  const task = { id, contextId, status: ticket.ready ? opening.status : status, history: [message] };
  const events = ticket.ready ? [{ task }] : [{ task }, ...opening.events];
  const head = {
    id,
    contextId,
    tenant: ticket.scope.tenant,
    owner: ticket.scope.owner,
    state: opening.status.state,
    updatedAt: opening.set.updatedAt as number,
    length: events.length,
    writer: ticket.writer,
    listening: false,
  };
  return { head, events };
}

/** Only an attempt that was given up for dead can find its task made by the next. */
function sentTwice(): A2AError {
  return new A2AError("UNAVAILABLE", "Another attempt at this request has overtaken it: send it again");
}

/** If this fails, no turn will run. Where there are leases, the task is then found as an orphan. */
async function addFirstWebhook(send: Send, head: TaskHead): Promise<void> {
  const { store } = send.runtime;
  try {
    await addSentWebhook(send, head.id, 0);
  } catch (error) {
    if (!store.leases) await store.append(head.id, { ...failure(head, "The webhook could not be stored"), expect: {} });
    throw error;
  }
}

/** Until there is a task, the work is for this caller alone, and stops if it goes away. */
async function whileCallerWaits<Value>(
  pending: Promise<Value>,
  turn: AgentTurn,
  { signal }: CallContext,
): Promise<Value> {
  const abort = (): void => turn.abort.abort(signal?.reason);
  signal?.addEventListener("abort", abort);
  try {
    const value = await pending;
    signal?.throwIfAborted();
    return value;
  } catch (error) {
    // The failure of a call that the agent made is not an answer for its own caller.
    throw error instanceof A2AError && error.remote ? new Error("The agent failed", { cause: error }) : error;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

function directReply(content: Content, contextId: string, { logger }: Runtime): Message {
  try {
    return agentMessage(messageFields(content), contextId);
  } catch (error) {
    logger.error("The agent returned neither an async iterable nor content for a message", { error });
    throw new A2AError("INVALID_AGENT_RESPONSE", "The agent gave no valid reply");
  }
}
