import { type Message, type SendMessageResponse, type StreamResponse, type Task, TaskFolder } from "@a2a-es/core";
import type { AgentFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { say } from "../output/diagnostics.js";
import { waitCommand, warnOfOutcome } from "../output/next-step.js";
import type { Printer } from "../output/printer.js";
import { eventPrinter, printHead } from "../output/task.js";

export interface Following {
  out: Printer;
  flags: AgentFlags & { history?: number };
  /** Prints each event, and not only the outcome. */
  live: boolean;
  signal: AbortSignal;
}

/** Reads events to their end, and gives the outcome. However it is cut short, the user gets the task's id. */
export async function showProgress(
  events: AsyncIterable<StreamResponse>,
  { out, flags, live, signal }: Following,
): Promise<SendMessageResponse> {
  const folder = new TaskFolder();
  const printEvent = eventPrinter(out);
  let reply: Message | undefined;

  const restate = (): void => {
    const task = folder.snapshot({ historyLength: 0, artifacts: false });
    if (task && flags.output === "text") printHead(out, task);
  };
  const goOn = (id: string): string => `Task ${id} was not canceled. To wait for it: ${waitCommand(id, flags)}`;
  const interrupt = (): void => {
    restate();
    if (folder.id) say("note", goOn(folder.id));
    process.kill(process.pid, "SIGINT");
  };

  process.once("SIGINT", interrupt);
  try {
    for await (const event of events) {
      if (event.message && !folder.id) reply = event.message;
      folder.add(event);
      if (live) out.result(event, () => printEvent(event));
    }
  } catch (error) {
    restate();
    if (!folder.id) throw error;
    if (signal.aborted) throw new CliError("TIMEOUT", signal.reason.message, goOn(folder.id));
    say("note", goOn(folder.id));
    throw error;
  } finally {
    process.off("SIGINT", interrupt);
  }

  if (reply) return { message: reply };
  out.close();
  const task = folder.snapshot({ historyLength: flags.history }) as Task;
  warnOfOutcome(task);
  return { task };
}
