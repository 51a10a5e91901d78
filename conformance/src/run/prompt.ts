// The user's prompt as a part that the agent takes, and telling a refusal of it from a fault.
import type { Part } from "@a2a-es/types";
import { parseJson } from "../json.js";
import { Obstacle } from "../outcomes.js";
import { describeOutcome } from "../wire/errors.js";
import type { Exchange } from "../wire/exchange.js";
import type { Agent } from "./discover.js";
import type { Run, Tester } from "./tester.js";

/** Whether any of the card's modes would take the type. */
export function accepts({ inputModes }: Agent, type: string): boolean {
  return inputModes.some((mode) => ["*", "*/*", type, type.replace(/\/.*/, "/*")].includes(mode));
}

/** Many cards say just `text`, or name no mode at all. */
export function takesText(agent: Agent): boolean {
  const { inputModes } = agent;
  return (
    inputModes.length === 0 || accepts(agent, "text/plain") || inputModes.some((mode) => /^text($|\/plain)/.test(mode))
  );
}

export function promptPart({ agent, settings: { prompt } }: Run): Part {
  const data = takesText(agent) ? undefined : parseJson(prompt);
  return data === undefined ? { text: prompt } : ({ data } as Part);
}

/** An agent may refuse a well-formed message for what it asks or for who asks it. */
export function stopIfRefused(t: Tester, exchange: Exchange): void {
  const unwanted = !takesText(t.run.agent) && t.endedIn(exchange, "CONTENT_TYPE_NOT_SUPPORTED");
  if (!unwanted && !t.endedIn(exchange, "INVALID_PARAMS") && !t.endedIn(exchange, "PERMISSION_DENIED")) return;
  const remedy = unwanted ? "give JSON as --prompt" : "try another --prompt";
  throw new Obstacle(`the agent refuses the prompt, so ${remedy}, or run --tier passive: ${describeOutcome(exchange)}`);
}
