import { createInterface } from "node:readline";
import { Conversation, type Position } from "../chat/conversation.js";
import type { Candidate } from "../chat/menu.js";
import type { AgentFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { say, secrets } from "../output/diagnostics.js";
import { printNextStep } from "../output/next-step.js";
import { Printer } from "../output/printer.js";
import { chooseInterface, commandOptions, deadlineOf, explainRefusal, withAgent } from "../remote/command.js";
import { untilSettled } from "../remote/follow.js";
import { showProgress } from "./outcome.js";

type ChatFlags = AgentFlags & Position & { registry?: boolean; query?: string };

const MENU_LENGTH = 20;

export async function chat(refs: string[], flags: ChatFlags): Promise<void> {
  const named = refs.length > 0 ? refs : [flags.agentCard ?? ""];
  const agents = flags.registry ? await registered(named, flags) : named;
  if (!process.stdin.isTTY || !process.stdout.isTTY || flags.output === "json") return chatByLines(agents, flags);
  const candidates = await Promise.all(agents.map((ref) => candidateOf({ ...flags, agentCard: ref })));
  if (candidates.every(({ client }) => client instanceof Error)) throw candidates[0]?.client;
  const { chatAtTerminal } = await import("../chat/interactive.js");
  await chatAtTerminal(candidates, flags);
}

async function registered(gateways: string[], flags: ChatFlags): Promise<string[]> {
  const { agentsAt } = await import("../remote/registry.js");
  const search = { q: flags.query, pageSize: MENU_LENGTH };
  const listings = await Promise.all(
    gateways.map((agentCard) => agentsAt({ ...flags, agentCard }, secrets, search)),
  ).catch((error) => {
    throw explainRefusal(error, flags);
  });
  if (listings.some(({ more }) => more)) say("note", "There are more agents: narrow them with --query");
  const urls = listings.flatMap(({ agents }) => agents.map(({ url }) => url));
  if (urls.length === 0) throw new CliError("CARD_NOT_FOUND", "The gateway has no such healthy agent");
  return urls;
}

async function candidateOf(flags: ChatFlags & { agentCard: string }): Promise<Candidate> {
  const ref = flags.agentCard;
  try {
    return { ref, client: await chooseInterface(flags, await commandOptions(flags, deadlineOf(flags))) };
  } catch (error) {
    return { ref, client: explainRefusal(error, flags) as Error };
  }
}

/** Without a terminal, each line of input is a turn, printed as `send --stream` would (section 11.2). */
function chatByLines(agents: string[], given: ChatFlags): Promise<void> {
  if (process.stdin.isTTY)
    throw new CliError(
      "USAGE",
      "Without a terminal to write to, chat does not wait for typing",
      "Pipe it the lines to send",
    );
  if (agents.length > 1)
    throw new CliError(
      "USAGE",
      "Choosing among agents needs a terminal",
      given.registry ? "Narrow them to one with --query" : "Name one agent",
    );
  const flags = { ...given, agentCard: agents[0], stream: true };
  const out = new Printer(flags);
  return withAgent(flags, async (client) => {
    const conversation = new Conversation(client, { contextId: flags.contextId, taskId: flags.taskId });
    for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
      const text = line.replace(/^\uFEFF/, "");
      if (text.trim() === "") continue;
      const signal = deadlineOf(flags);
      const events = untilSettled(conversation.send([{ text }], signal), conversation.position.taskId !== undefined);
      await showProgress(events, { out, flags, signal, live: true });
      if (flags.output === "text") out.gap();
    }
    if (conversation.task) printNextStep(out, conversation.task, flags);
  });
}
