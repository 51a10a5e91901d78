import type { JsonObject, Task } from "@a2a-es/core";
import type { AgentFlags } from "../commands/shared.js";
import { printNextStep } from "../output/next-step.js";
import { Printer } from "../output/printer.js";
import { printTask } from "../output/task.js";
import { withAgent } from "../remote/command.js";
import { poll, watch } from "../remote/follow.js";
import { showProgress } from "./outcome.js";

export interface TaskFlags extends AgentFlags {
  history?: number;
  wait?: boolean;
  pollInterval?: number;
  metadata?: JsonObject;
}

function show(out: Printer, task: Task, flags: TaskFlags): void {
  out.result(task, () => printTask(out, task, flags.verbose || flags.history !== undefined));
  printNextStep(out, task, flags);
}

export function getTask(id: string, flags: TaskFlags): Promise<void> {
  const { history: historyLength, pollInterval } = flags;
  const out = new Printer(flags);
  return withAgent(flags, async (client, signal) => {
    if (!flags.wait) return show(out, await client.getTask({ id, historyLength }, { signal }), flags);
    const polls = poll(client, id, { signal, pollInterval, historyLength });
    const { task } = await showProgress(polls, { out, flags, signal, live: false });
    show(out, task as Task, flags);
  });
}

export function cancelTask(id: string, flags: TaskFlags): Promise<void> {
  return withAgent(flags, async (client, signal) => {
    show(new Printer(flags), await client.cancelTask({ id, metadata: flags.metadata }, { signal }), flags);
  });
}

export function subscribe(id: string, flags: TaskFlags): Promise<void> {
  const out = new Printer(flags);
  const live = flags.output === "text" || Boolean(flags.stream);
  return withAgent(flags, async (client, signal) => {
    const events = watch(client, id, { signal, pollInterval: flags.pollInterval });
    const { task } = await showProgress(events, { out, flags, signal, live });
    if (live) printNextStep(out, task as Task, flags);
    else show(out, task as Task, flags);
  });
}
