// Tells the user how to go on with a task (section 8.2 of the A2A CLI specification).
import { isInterrupted, isTerminal, type Task } from "@a2a-es/core";
import type { ConnectionFlags } from "../commands/shared.js";
import { stateName } from "../words.js";
import { say } from "./diagnostics.js";
import { shellWord } from "./escape.js";
import type { Printer } from "./printer.js";

/** Under npx the command is not on the user's own PATH. */
export const COMMAND = process.env.npm_command === "exec" ? "npx a2a-es" : "a2a-es";

/** A command for the same agent. It never holds credentials. */
export function commandLine(command: string, { agentCard, tenant }: ConnectionFlags, ...rest: string[]): string {
  const words = [...(agentCard ? ["-a", agentCard] : []), ...(tenant ? ["--tenant", tenant] : []), ...rest];
  return [COMMAND, command, ...words.map(shellWord)].join(" ");
}

export function waitCommand(id: string, flags: ConnectionFlags): string {
  // The id is the agent's text, and must not be read as an option.
  return commandLine("task get", flags, "--wait", ...(id.startsWith("-") ? ["--"] : []), id);
}

export function printNextStep(out: Printer, { id, status: { state } }: Task, flags: ConnectionFlags): void {
  if (out.flags.output === "text") {
    if (isInterrupted(state)) out.field("Resume", `${commandLine("send", flags, "--task-id", id)} "<reply>"`);
    else if (!isTerminal(state)) out.field("Resume", waitCommand(id, flags));
    out.close();
  }
}

/** The exit code is 0 whatever the agent decided (section 6.6), so a task that did not complete is pointed out. */
export function warnOfOutcome({ id, status: { state } }: Task): void {
  if (isInterrupted(state)) say("warning", `Task ${id} is paused: ${stateName(state)}`);
  else if (isTerminal(state) && state !== "TASK_STATE_COMPLETED")
    say("warning", `Task ${id} ended as ${stateName(state)}`);
}
