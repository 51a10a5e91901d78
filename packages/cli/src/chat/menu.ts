import type { Client } from "@a2a-es/client";
import { messageOf } from "../errors.js";
import { secrets } from "../output/diagnostics.js";
import { oneLine } from "../output/escape.js";
import type { Keyboard } from "./keyboard.js";
import type { Screen } from "./screen.js";

export interface Candidate {
  ref: string;
  /** Or why it could not be reached. */
  client: Client | Error;
}

export interface Choice extends Candidate {
  client: Client;
}

/** Undefined when the user leaves without choosing. */
export async function chooseAgent(
  candidates: Candidate[],
  screen: Screen,
  keyboard: Keyboard,
): Promise<Choice | undefined> {
  const usable = candidates.filter((each): each is Choice => !(each.client instanceof Error));
  if (candidates.length === 1) return usable[0];
  for (const [index, { ref, client }] of usable.entries()) {
    screen.write(`${index + 1}. ${oneLine(client.card.name)}`, "bold");
    screen.write(`  ${ref}\n   ${oneLine(client.card.description)}\n`, "dim");
  }
  for (const { ref, client } of candidates)
    if (client instanceof Error) screen.line(`-  ${ref}: ${secrets.redact(messageOf(client))}`, "red");
  keyboard.onInterrupt = () => keyboard.close();
  for (;;) {
    const answer = (await keyboard.ask(`Which agent? [1-${usable.length}] `))?.trim().toLowerCase();
    if (answer === undefined) return undefined;
    const named = usable.filter(({ client }) => answer && client.card.name.toLowerCase().startsWith(answer));
    const choice = usable[Number(answer) - 1] ?? (named.length === 1 ? named[0] : undefined);
    if (choice) return choice;
  }
}
