// What becomes of a task whose instance has died.
import { isInterrupted, type Message, type Task, TaskFolder } from "@a2a-es/core";
import type { Agent } from "../agent.js";
import type { TaskHead, TaskStore } from "../store/task-store.js";
import { type Change, failure, openingStatus } from "./events.js";
import { taskNotFound } from "./follower.js";
import type { Runtime } from "./runtime.js";
import { AgentTurn, type TurnInputs } from "./turn.js";

/** So that a task which kills its instance cannot go on to kill them all, for ever. */
const MAX_ATTEMPTS = 4;
const READ_BATCH = 256;

export async function recover(runtime: Runtime, orphan: TaskHead): Promise<void> {
  const writer = orphan.writer as string;
  const inputs = (await runtime.turnInputs.get(writer))?.value;
  if (isInterrupted(orphan.state)) {
    // It only lacks the agent that was waiting on it. Its next message starts a new turn.
    if (!(await takeOver(runtime, orphan, { events: [], set: { writer: null, listening: false } }))) return;
  } else {
    const agent = inputs && inputs.attempt < MAX_ATTEMPTS ? await runtime.agentFor(orphan.tenant) : undefined;
    const rerunnable = inputs && agent?.profile.rerun;
    if (!(await (rerunnable ? rerun(runtime, orphan, agent, inputs) : fail(runtime, orphan, inputs)))) return;
  }
  if (inputs) await runtime.turnInputs.delete(writer);
}

/** Only one of the instances that try gets the task, and none does if its writer has just written after all. */
function takeOver({ store }: Runtime, { id, writer, length }: TaskHead, change: Change): Promise<TaskHead | undefined> {
  return store.append(id, { ...change, expect: { writer, length } });
}

async function fail(runtime: Runtime, orphan: TaskHead, inputs: TurnInputs | undefined): Promise<boolean> {
  const attempts = inputs && inputs.attempt > 1 ? `, on attempt ${inputs.attempt}` : "";
  const reason = `The server that was running the task stopped or lost its store before the task was finished${attempts}`;
  const failed = await takeOver(runtime, orphan, failure(orphan, reason));
  if (failed) runtime.logger.warn("A task's instance is gone, so the task has failed", { taskId: orphan.id });
  return failed !== undefined;
}

async function rerun(runtime: Runtime, orphan: TaskHead, agent: Agent, inputs: TurnInputs): Promise<boolean> {
  const { task, message, continued } = await asOfLastMessage(runtime.store, orphan);
  const turn = AgentTurn.again(orphan, message, inputs);
  const ticket = runtime.admit({ tenant: orphan.tenant, owner: orphan.owner }, true);
  try {
    await runtime.prepare(ticket, agent, turn);
    const { status, set } = openingStatus(orphan, ticket);
    // A task event replaces all before it for whoever folds the log, so the lost attempt's output is not doubled.
    const restarted = { ...task, status };
    const events = [{ task: restarted }];
    const head = await takeOver(runtime, orphan, { events, set: { ...set, writer: ticket.writer, listening: false } });
    if (!head) {
      runtime.dismiss(ticket);
      return false;
    }
    runtime.logger.warn("A task's instance is gone, so the task is run again", { taskId: orphan.id });
    if (continued) turn.task = structuredClone(restarted);
    runtime.run({ head, agent, turn, ticket }, () => agent.handler(turn));
    return true;
  } catch (error) {
    runtime.dismiss(ticket);
    throw error;
  }
}

/** The task as it was when its caller last spoke. */
async function asOfLastMessage(
  store: TaskStore,
  { id, length }: TaskHead,
): Promise<{ task: Task; message: Message; continued: boolean }> {
  const folder = new TaskFolder();
  let task: Task | undefined;
  let continued = false;
  for (let position = 0; position < length; ) {
    const slice = await store.read(id, position, READ_BATCH);
    if (!slice) throw taskNotFound(id);
    for (const event of slice.events) {
      folder.add(event);
      if (position++ === 0 || event.message) task = folder.snapshot();
      continued ||= event.message !== undefined;
    }
  }
  return { task: task as Task, message: task?.history?.at(-1) as Message, continued };
}
