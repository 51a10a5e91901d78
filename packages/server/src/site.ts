import { A2AError, type A2AService, type AgentCard } from "@a2a-es/core";
import type { Agent } from "./agent.js";
import { cardOf, type Hosting, hostedCard } from "./card.js";
import { AgentService } from "./runtime/agent-service.js";
import type { Runtime } from "./runtime/runtime.js";

/** Any implementation of the service that has a card, such as a client: serving one makes a proxy. */
export interface CardedService extends Partial<A2AService> {
  readonly card: AgentCard;
}

export type Servable = Agent | CardedService;

/** One agent as it is served: its card, and the service that keeps the card's promises. */
export interface Site {
  readonly card: AgentCard;
  readonly service: Partial<A2AService>;
  /** Absent when the tasks are run elsewhere. */
  readonly agent?: Agent;
}

export interface SiteSetup {
  runtime(): Runtime;
  hosting: Hosting;
  tenant: string | undefined;
}

export function siteOf(servable: Servable, { runtime, hosting, tenant }: SiteSetup): Site {
  if (!("handler" in servable)) {
    // The extended card would name the other server's interfaces.
    const capabilities = { ...servable.card.capabilities, extendedAgentCard: false };
    return { card: hostedCard({ ...servable.card, capabilities }, hosting, tenant), service: servable };
  }
  const { profile } = servable;
  const service = new AgentService({
    runtime: runtime(),
    agent: servable,
    async extendedCard({ principal }) {
      const { extendedCard } = profile;
      const extra = typeof extendedCard === "function" ? principal && (await extendedCard(principal)) : extendedCard;
      if (!extra)
        throw new A2AError("EXTENDED_AGENT_CARD_NOT_CONFIGURED", "The agent has no extended card for this caller");
      return cardOf({ ...profile, ...extra }, hosting, tenant);
    },
  });
  return { card: cardOf(profile, hosting, tenant), service, agent: servable };
}
