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
import type { Agent } from "../agent.js";
import type { Snapshot, TaskHead } from "../store/task-store.js";
import type { Ticket } from "./admission.js";
import { now, timestampOf, within } from "./clock.js";
import { agentMessage, failure, newId, openingStatus } from "./events.js";
import type { Follower } from "./follower.js";
import { outputsOf } from "./run.js";
import { type Runtime, scopeOf } from "./runtime.js";
import { AgentTurn } from "./turn.js";
import { addWebhook } from "./webhook-configs.js";

/** How long a message waits for an agent that has just asked for it to stop running. */
const HANDOVER_MS = 2000;

export interface Send {
  runtime: Runtime;
  agent: Agent;
  request: SendMessageRequest;
  context: CallContext;
  /** The id for a new task, if it has been chosen already. */
  newTaskId?: string;
  /** Whether the task has taken this very message already, from an earlier attempt to send it. */
  isTaken?(task: Task): boolean;
}

/** A task that is under way. Its follower must be released. */
export interface StartedTask {
  /** Holds the events up to number `position`; the follower gives those after it. */
  folder: TaskFolder;
  position: number;
  follower: Follower;
  /** The number of the event as of which the sender's first snapshot is taken. */
  opening: number;
  /** Present when the message was sent before: the head as of `position`, where the task may have settled already. */
  rejoined?: TaskHead;
}

export function startTurn(send: Send): Promise<StartedTask | Message> {
  send.runtime.checkOpen();
  const { taskId } = send.request.message;
  return taskId ? continueTask(send, taskId) : startWork(send);
}

async function startWork(send: Send): Promise<StartedTask | Message> {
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

/** Registers the webhook that came with a message, if one did. Unless it has an id of its own, it takes the task's. */
export async function addSentWebhook(
  { runtime, request, context }: Send,
  taskId: string,
  after: number,
): Promise<void> {
  const webhook = request.configuration?.taskPushNotificationConfig;
  if (webhook) await addWebhook(runtime, { id: taskId, ...webhook, taskId }, after, context);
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

/** Picks up a task where it is now, for a caller that has sent its message a second time. */
export function rejoin(runtime: Runtime, { head, task }: Snapshot): StartedTask {
  const follower = runtime.follow(head.id, { after: head.length });
  return { folder: folderOf(task), position: head.length, follower, opening: head.length, rejoined: head };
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
  const { runtime, request, context } = send;
  for (let waited = false; ; ) {
    const snapshot = await runtime.load(taskId, {}, context);
    const { head, task } = snapshot;
    if (send.isTaken?.(task)) return rejoin(runtime, snapshot);
    checkContinuable(head, request.message);
    if (isBusy(head)) {
      if (waited || !isInterrupted(head.state)) throw taskIsRunning(taskId);
      await awaitHandover(runtime, head);
      waited = true;
      continue;
    }
    const started = await deliverMessage(send, snapshot);
    if (started) return started;
  }
}

/** Logs the message, and starts a turn unless the agent is listening for it. Undefined if the task has changed meanwhile. */
async function deliverMessage(send: Send, { head, task }: Snapshot): Promise<StartedTask | undefined> {
  const { runtime, agent, request, context } = send;
  const turn = new AgentTurn(head, request, context);
  const ticket = head.listening ? undefined : runtime.admit(scopeOf(context));
  const follower = runtime.follow(head.id, { after: head.length, behind: false });
  let claimed: TaskHead | undefined;
  let inDoubt = false;
  try {
    if (ticket) await runtime.prepare(ticket, agent, turn);
    await addSentWebhook(send, head.id, head.length);
    const opening = openingStatus(head, ticket);
    const events: StreamResponse[] = [{ message: turn.message }, ...opening.events];
    inDoubt = true;
    claimed = await runtime.store.append(head.id, {
      events,
      expect: { writer: head.writer, listening: head.listening, length: head.length },
      set: { ...opening.set, writer: ticket?.writer ?? head.writer, listening: false },
    });
    inDoubt = false;
    if (!claimed) return undefined;
    if (ticket) {
      turn.task = folderOf(task, events).snapshot();
      runtime.run({ head: claimed, agent, turn, ticket, sender: follower }, () => agent.handler(turn));
    }
    return { folder: folderOf(task), position: head.length, follower, opening: claimed.length };
  } finally {
    if (!claimed) runtime.release(follower);
    if (!claimed && ticket) runtime.dismiss(ticket, inDoubt);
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
