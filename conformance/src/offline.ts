// The suite's judgement of a card that it has not fetched itself.
import { cardChecks } from "./checks/card.js";
import { fieldsOf } from "./json.js";
import { settingsOf } from "./options.js";
import { cannotTest, Skip, Violation } from "./outcomes.js";
import type { Result } from "./results.js";
import { agentOf, type Card } from "./run/discover.js";
import { resultOf } from "./run/evidence.js";
import { cardVersionFor } from "./run/plan.js";

/** Runs the checks of a card on one that is not served, such as a file. Those of how it is served are not tested. */
export async function checkCard(document: unknown): Promise<Result[]> {
  const settings = settingsOf({});
  const notServed = (): never => cannotTest("the card is not served");
  const card: Card = {
    json: fieldsOf(document),
    get exchange() {
      return notServed();
    },
  };
  const agent = agentOf(new URL("https://card.invalid"), [card]);

  const results: Result[] = [];
  for (const check of cardChecks) {
    const version = cardVersionFor(check, agent);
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
