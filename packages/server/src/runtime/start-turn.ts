// What a sent message sets going: a direct reply, a new task, or the next turn of a task.
import {
  A2AError,
  type CallContext,
  type Content,
  invalidParams,
  isInterrupted,
  isTerminal,
  type Message,
  messageFields,
  type SendMessageRequest,
  type StreamResponse,
  type Task,
  TaskFolder,
} from "@a2a-es/core";
import type { Handler } from "../agent.js";
import type { TaskHead } from "../store/task-store.js";
import { now, timestampOf, within } from "./clock.js";
import { agentMessage, newId, statusChange } from "./events.js";
import type { Follower } from "./follower.js";
import { isOutputs } from "./run.js";
import { type Runtime, scopeOf } from "./runtime.js";
import { AgentTurn } from "./turn.js";
import { addWebhook } from "./webhook-configs.js";

/** How long a message waits for an agent that has just asked for it to stop running. */
const HANDOVER_MS = 2000;

export interface Send {
  runtime: Runtime;
  handler: Handler;
  request: SendMessageRequest;
  context: CallContext;
}

/** A task that is under way. Its follower must be released. */
export interface StartedTask {
  /** Holds the events up to number `position`; the follower gives those after it. */
  folder: TaskFolder;
  position: number;
  follower: Follower;
  /** The number of the event as of which the sender's first snapshot is taken. */
  opening: number;
}

export function startTurn(send: Send): Promise<StartedTask | Message> {
  send.runtime.checkOpen();
  const { taskId } = send.request.message;
  return taskId ? continueTask(send, taskId) : startWork(send);
}

async function startWork(send: Send): Promise<StartedTask | Message> {
  const { runtime, handler, request, context } = send;
  const ids = { id: newId(), contextId: request.message.contextId ?? newId() };
  const turn = new AgentTurn(ids, request, context);
  const returned = handler(turn);
  const result = returned instanceof Promise ? await whileCallerWaits(returned, turn, context) : returned;
  if (!isOutputs(result)) return directReply(result, ids.contextId, runtime);

  const status = { state: "TASK_STATE_SUBMITTED", timestamp: timestampOf(now()) } as const;
  const working = statusChange(ids, "TASK_STATE_WORKING");
  const events = [
    { task: { id: ids.id, contextId: ids.contextId, status, history: [turn.message] } },
    ...working.events,
  ];
  const { tenant, owner } = scopeOf(context);
  const head: TaskHead = {
    id: ids.id,
    contextId: ids.contextId,
    tenant,
    owner,
    state: "TASK_STATE_WORKING",
    updatedAt: working.set.updatedAt as number,
    length: events.length,
    writer: runtime.writerToken(),
    listening: false,
  };
  const follower = runtime.follow(ids.id, { after: 0, behind: false });
  try {
    await runtime.store.create(head, events);
  } catch (error) {
    runtime.release(follower);
    turn.abort.abort(error);
    throw error;
  }
  const webhook = request.configuration?.taskPushNotificationConfig;
  const registered = webhook && addWebhook(runtime, { id: ids.id, ...webhook, taskId: ids.id }, 0, context);
  runtime.run(head, turn, follower, registered ? () => registered.then(() => result) : () => result);
  return { folder: new TaskFolder(), position: 0, follower, opening: 1 };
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

async function continueTask(send: Send, taskId: string): Promise<StartedTask> {
  const { runtime, handler, request, context } = send;
  for (let waited = false; ; ) {
    const { head, task } = await runtime.load(taskId, {}, context);
    checkContinuable(head, request.message);
    if (isBusy(head)) {
      if (waited || !isInterrupted(head.state)) throw taskIsRunning(taskId);
      await awaitHandover(runtime, head);
      waited = true;
      continue;
    }
    const webhook = request.configuration?.taskPushNotificationConfig;
    if (webhook) await addWebhook(runtime, { id: taskId, ...webhook, taskId }, head.length, context);

    const turn = new AgentTurn(head, request, context);
    const working = statusChange(head, "TASK_STATE_WORKING");
    const events: StreamResponse[] = [{ message: turn.message }, ...working.events];
    const follower = runtime.follow(taskId, { after: head.length, behind: false });
    const claimed = await runtime.store
      .append(taskId, {
        events,
        expect: { writer: head.writer, listening: head.listening, length: head.length },
        set: { ...working.set, writer: head.writer ?? runtime.writerToken(), listening: false },
      })
      .catch((error) => {
        runtime.release(follower);
        throw error;
      });
    if (!claimed) {
      runtime.release(follower);
      continue;
    }
    // An agent that is listening finds the message in the log.
    if (!head.listening) {
      turn.task = folderOf(task, events).snapshot();
      runtime.run(claimed, turn, follower, () => handler(turn));
    }
    return { folder: folderOf(task), position: head.length, follower, opening: claimed.length };
  }
}

export function folderOf(task: Task, events: StreamResponse[] = []): TaskFolder {
  const folder = new TaskFolder();
  for (const event of [{ task }, ...events]) folder.add(event);
  return folder;
}

function checkContinuable({ id, contextId, state }: TaskHead, message: Message): void {
  if (message.contextId && message.contextId !== contextId) {
    throw invalidParams("message.contextId", "expected the context of the task that message.taskId names");
  }
  if (isTerminal(state)) {
    const problem = `The task has ended (${state}) and takes no more messages: send the message with its contextId alone`;
    throw new A2AError("UNSUPPORTED_OPERATION", problem, { metadata: { taskId: id } });
  }
}

function isBusy(head: TaskHead): boolean {
  return head.writer !== null && !head.listening;
}

function taskIsRunning(taskId: string): A2AError {
  const problem = "The task is still running and is not waiting for a message: wait for it to pause, or cancel it";
  return new A2AError("UNSUPPORTED_OPERATION", problem, { metadata: { taskId } });
}

async function awaitHandover(runtime: Runtime, head: TaskHead): Promise<void> {
  const follower = runtime.follow(head.id, { after: head.length });
  await within(
    HANDOVER_MS,
    follower.until((latest) => !isBusy(latest) || !isInterrupted(latest.state)),
  );
  runtime.release(follower);
}
