// The `tck-…` behaviours that test agents implement for upstream's kits.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Message, Task } from "@a2a-es/types";
import { cannotTest, demand } from "../outcomes.js";
import { hasEnded, isSettled } from "../run/events.js";
import type { Tester } from "../run/tester.js";

export const PROBE_MESSAGES = 2;

export const AT_ONCE = { returnImmediately: true };

/** How much history comes unasked is left to the server, and so may differ between its bindings. */
export const WHOLE_HISTORY = { historyLength: 100 };

/** The official kit names a behaviour in the message's id, and ACTS in its text. */
export function script(t: Tester, name: string, fields: Partial<Message> = {}): Message {
  return t.message({ messageId: `${name}-${randomUUID()}`, parts: [{ text: name }], ...fields });
}

/** A real agent might do either of these by chance, but hardly both. */
export async function probeScripts(t: Tester): Promise<void> {
  const reply = await t.ok("sendMessage", { message: script(t, "tck-message-response") });
  demand(reply.message, "a direct reply", reply);
  const { task } = await t.ok("sendMessage", { message: script(t, "tck-input-required") });
  demand(task?.status.state === "TASK_STATE_INPUT_REQUIRED", "a task that waits for input", task);
}

/** Not every test agent has every behaviour. */
export function lacks(name: string): never {
  cannotTest(`the agent does not seem to have the ${name} behaviour`);
}

export async function play(t: Tester, name: string, request: object = {}): Promise<Task> {
  const { task } = await t.ok("sendMessage", { message: script(t, name), ...request });
  return task ?? lacks(name);
}

/** A task that works until it is canceled. */
export async function startEndless(t: Tester, configuration: object = {}): Promise<Task> {
  const { id } = await play(t, "tck-cancel", { configuration: { ...AT_ONCE, ...configuration } });
  const task = await t.getTask(id);
  return hasEnded(task.status.state) ? lacks("tck-cancel") : task;
}

/** A task that waits for input, until it is told `done`. */
export async function startDialogue(t: Tester, fields: Partial<Message> = {}): Promise<Task> {
  const task = await play(t, "tck-multi-turn", { message: script(t, "tck-multi-turn", fields) });
  return task.status.state === "TASK_STATE_INPUT_REQUIRED" ? task : lacks("tck-multi-turn");
}

export function nextTurn(t: Tester, { id, contextId }: Task, text: string): Message {
  return t.message({ taskId: id, contextId, parts: [{ text }] });
}

/** Polls a task until it ends or pauses. */
export async function settle(t: Tester, id: string): Promise<Task> {
  const giveUp = Date.now() + t.run.settings.timeoutMs;
  for (let pause = 50; ; pause = Math.min(pause * 1.5, 1000)) {
    const task = await t.getTask(id);
    if (isSettled(task.status.state)) return task;
    demand(Date.now() < giveUp, "a task that ends", `${task.status.state} after ${t.run.settings.timeoutMs} ms`);
    await sleep(pause);
  }
}
