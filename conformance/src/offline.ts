// The suite's judgement of a card that it has not fetched itself.
import { cardChecks } from "./checks/card.js";
import { fieldsOf } from "./json.js";
import { settingsOf } from "./options.js";
import { cannotTest, Skip, Violation } from "./outcomes.js";
import type { Result } from "./results.js";
import type { Agent, Card } from "./run/discover.js";
import { resultOf } from "./run/evidence.js";

/** Runs the checks of a card on one that is not served, such as a file. Those of how it is served are not tested. */
export async function checkCard(document: unknown): Promise<Result[]> {
  const settings = settingsOf({});
  const notServed = (): never => cannotTest("the card is not served");
  const json = fieldsOf(document);
  const card = Object.defineProperty({ json }, "exchange", { get: notServed }) as Card;
  const isV03 = json.url !== undefined;
  const cards = { "1.0": json.supportedInterfaces || !isV03 ? card : undefined, "0.3": isV03 ? card : undefined };
  const extendedCard =
    (fieldsOf(json.capabilities).extendedAgentCard ?? json.supportsAuthenticatedExtendedCard) === true;
  const agent = {
    url: new URL("https://card.invalid"),
    cards,
    served: [card],
    extendedCard,
  } as Partial<Agent> as Agent;

  const results: Result[] = [];
  for (const check of cardChecks) {
    const version = (["1.0", "0.3"] as const).find((each) => agent.cards[each] && check.rule.sections[each]);
    if (!version) continue;
    let ending: Violation | Skip | undefined;
    try {
      await check.run({ agent, settings, card, get: notServed });
    } catch (error) {
      if (!(error instanceof Violation || error instanceof Skip)) throw error;
      ending = error;
    }
    results.push(resultOf({ check, version, interface: "card" }, { ending, exchanges: [], durationMs: 0 }, settings));
  }
  return results;
}
