import type { ConnectOptions, FoundCard } from "@a2a-es/client";
import { A2AError, type AgentCard } from "@a2a-es/core";
import { isObject } from "@a2a-es/core/binding";
import type { Problem } from "../cards/problems.js";
import { signatureOf } from "../cards/signature.js";
import type { AgentFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { printCard } from "../output/card.js";
import { say } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";
import { chooseInterface, commandOptions, deadlineOf, explainRefusal } from "../remote/command.js";
import { fetchCard } from "../remote/reach.js";

export interface CardFlags extends AgentFlags {
  validate?: boolean;
  extended?: boolean;
  jwks?: string;
}

export async function getCard(ref: string | undefined, given: CardFlags): Promise<void> {
  const flags = { ...given, agentCard: ref ?? given.agentCard };
  const options = await commandOptions(flags, deadlineOf(flags));
  const published = await fetchCard(flags, options).catch(async (error) => {
    // A card too broken to use is the one whose problems are most wanted.
    if (flags.validate && error instanceof CliError && error.code === "CARD_INVALID") {
      await validate(undefined, flags, options);
      throw new CliError("CARD_INVALID", error.message);
    }
    throw explainRefusal(error, flags);
  });
  const found = flags.extended ? await extendedCard(published.card, flags, options) : published;
  if (flags.validate) await validate(found, flags, options);

  const { state, detail } = await signatureOf(found.document, flags.jwks);
  const signature = detail ? `${state} (${detail})` : state;
  if (flags.jwks && state !== "verified" && state !== "absent")
    throw new CliError("CARD_INVALID", `The card's signature is ${signature}`);
  if (flags.jwks && state === "absent") say("warning", "The card is not signed, so nothing was verified");
  else if (flags.output === "json" && state !== "absent") say("note", `The card's signature is ${signature}`);

  const out = new Printer(flags);
  // As published, so that its signature still holds; but a script gets a 1.0 card unless it asks for 0.3.
  const asPublished = flags.a2aVersion === "0.3" || (isObject(found.document) && found.document.supportedInterfaces);
  out.result(asPublished ? found.document : found.card, () => {
    printCard(out, found.card);
    out.field("Signature", signature);
    out.field("Valid", flags.validate ? "yes" : undefined);
  });
}

async function extendedCard(card: AgentCard, flags: CardFlags, options: ConnectOptions): Promise<FoundCard> {
  if (!card.capabilities.extendedAgentCard)
    throw new A2AError("UNSUPPORTED_OPERATION", "The agent's card does not offer an extended card");
  try {
    const client = await chooseInterface(flags, options);
    const extended = await client.getExtendedAgentCard({}, { signal: options.signal });
    return { card: extended, document: extended };
  } catch (error) {
    throw explainRefusal(error, flags, card);
  }
}

/** Warns of each broken SHOULD, and throws for the MUSTs. */
async function validate(found: FoundCard | undefined, flags: CardFlags, options: ConnectOptions): Promise<void> {
  const { cardProblems } = await import("../cards/problems.js");
  const problems = await cardProblems(found, flags, options);
  const line = ({ section, text }: Problem): string => `${text} (${section})`;
  for (const problem of problems) if (!problem.must) say("warning", line(problem));
  const broken = problems.filter(({ must }) => must).map(line);
  if (broken.length > 0)
    throw new CliError("CARD_INVALID", ["The card breaks the specification:", ...broken].join("\n"));
}
