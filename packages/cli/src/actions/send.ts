import type { JsonObject, Part } from "@a2a-es/core";
import type { PartFlag } from "../commands/send.js";
import type { AgentFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { printNextStep } from "../output/next-step.js";
import { Printer } from "../output/printer.js";
import { printReply, printTask } from "../output/task.js";
import { withAgent } from "../remote/command.js";
import { sendAndFollow } from "../remote/follow.js";
import { showProgress } from "./outcome.js";
import { partOf, readInputText } from "./parts.js";

export interface SendFlags extends AgentFlags {
  taskId?: string;
  contextId?: string;
  metadata?: JsonObject;
  accept?: string[];
  history?: number;
  async?: boolean;
  wait?: boolean;
  pollInterval?: number;
}

export async function send(words: string[], partFlags: PartFlag[], flags: SendFlags): Promise<void> {
  const { taskId, contextId, metadata, pollInterval } = flags;
  // An unset shell variable must not start a new task where an answer was meant.
  if (taskId === "" || contextId === "") throw new CliError("USAGE", "--task-id and --context-id cannot be empty");
  const parts = await partsOf(words, partFlags);
  const out = new Printer(flags);
  const withHistory = flags.verbose || flags.history !== undefined;

  await withAgent(flags, async (client, signal) => {
    const request = { taskId, contextId, metadata, acceptedOutputModes: flags.accept, historyLength: flags.history };
    const live = Boolean(flags.stream);
    const result =
      flags.async && !flags.wait && !live
        ? await client.send(parts, { ...request, signal, returnImmediately: true })
        : await showProgress(sendAndFollow(client, parts, { ...request, signal, pollInterval }), {
            out,
            flags,
            live,
            signal,
          });
    if (!live) {
      out.result(result, () =>
        result.task ? printTask(out, result.task, withHistory) : printReply(out, result.message),
      );
    }
    if (result.task) printNextStep(out, result.task, flags);
  });
}

async function partsOf(words: string[], partFlags: PartFlag[]): Promise<Part[]> {
  const text = words.join(" ");
  const readers = partFlags.filter(({ kind, value }) => kind !== "text" && value === "-").length + Number(text === "-");
  if (readers > 1) throw new CliError("USAGE", "Only one part can come from standard input");
  const parts: Part[] = words.length > 0 ? [{ text: text === "-" ? await readInputText("-") : text }] : [];
  for (const flag of partFlags) parts.push(await partOf(flag));
  if (parts.length > 0) return parts;
  throw new CliError("USAGE", "There is nothing to send", "Give some text, or --text, --file or --data");
}
