// A message that names a task goes to the agent that is listening for it, or starts the task's next turn.
import { A2AError, invalidParams, isInterrupted, isTerminal, type Message, type StreamResponse } from "@a2a-es/core";
import type { Snapshot, TaskHead } from "../store/task-store.js";
import { within } from "./clock.js";
import { openingStatus } from "./events.js";
import { type Runtime, scopeOf } from "./runtime.js";
import { folderOf, type Send, type StartedTask } from "./send.js";
import { AgentTurn } from "./turn.js";
import { addSentWebhook, checkRoomForSentWebhook } from "./webhook-configs.js";

/** How long a message waits for an agent that has just asked for it to stop running. */
const HANDOVER_MS = 2000;

export async function continueTask(send: Send, taskId: string): Promise<StartedTask> {
  const { runtime, request, context } = send;
  const hasWebhook = request.configuration?.taskPushNotificationConfig !== undefined;
  for (let waited = false; ; ) {
    const snapshot = await runtime.load(taskId, {}, context);
    const { head } = snapshot;
    const rejoined = send.rejoinIfTaken && (await send.rejoinIfTaken(snapshot));
    if (rejoined) return rejoined;
    checkContinuable(head, request.message);
    if (isBusy(head)) {
      if (waited || !isInterrupted(head.state)) throw taskIsRunning(taskId);
      await awaitHandover(runtime, head);
      waited = true;
      continue;
    }
    if (hasWebhook) await checkRoomForSentWebhook(send, taskId);
    const started = await deliverMessage(send, snapshot);
    if (!started) continue;
    if (hasWebhook) await addNextWebhook(send, taskId, started);
    return started;
  }
}

/** It is registered after its message is logged, so that a refused one leaves nothing behind. It misses no event. */
async function addNextWebhook(send: Send, taskId: string, { position, follower }: StartedTask): Promise<void> {
  try {
    await addSentWebhook(send, taskId, position);
  } catch (error) {
    send.runtime.release(follower);
    if (!(error instanceof A2AError)) throw error;
    // Without `retryAfterMs`, which would invite the caller to send the message again.
    const problem = `The task has taken the message, but not its webhook: ${error.message}`;
    throw new A2AError(error.code, problem, { metadata: { taskId }, cause: error });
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
