// A gateway under test, in a process of its own.
import { serveGateway } from "@a2a-es/gateway";
import { memoryStore } from "@a2a-es/server";
import { answerParent, specOfProcess } from "./answering.js";
import { cardNumber } from "./gateway-cards.js";

export interface GatewaySpec {
  agents?: Parameters<typeof serveGateway>[0]["agents"];
  /** How many cards are in the registry when it starts. */
  cards?: number;
}

const { agents, cards = 0 } = specOfProcess<GatewaySpec>();
const store = memoryStore();
const entries = store.records("gateway.agents", { tracked: true });
for (let number = 0; number < cards; number++) {
  const card = cardNumber(number);
  await entries.put(card.name, { owner: `team-${number % 500}`, card, heartbeats: false });
}
// The cards' addresses are made up, so nothing may check them.
const { url } = await serveGateway({ store, agents, health: { check: false } });

answerParent(url);
