import { A2AError, type A2AService, type AgentCard, type Principal } from "@a2a-es/core";
import type { Agent } from "./agent.js";
import { needsScopes, type ScopePolicy } from "./auth/scopes.js";
import { cardOf, type Hosting, hostedCard } from "./card.js";
import { forwardingTo } from "./forwarding.js";
import { AgentService } from "./runtime/agent-service.js";
import type { Runtime } from "./runtime/runtime.js";

/** Any implementation of the service that has a card, such as a client: serving one makes a proxy. */
export interface CardedService extends Partial<A2AService> {
  readonly card: AgentCard;
  /**
   * It shows each caller only that caller's tasks, by `context.principal` or by passing the caller's credentials on.
   * A server with `auth` refuses any other service. A client does not do this: all its calls have one identity.
   */
  readonly keepsCallersApart?: boolean;
  /** To a caller for whom this is false, neither the tenant nor its card exists. */
  visibleTo?(principal: Principal | undefined): boolean;
}

export type Servable = Agent | CardedService;

/** One agent as it is served: its card, and the service that keeps the card's promises. */
export interface Site {
  readonly card: AgentCard;
  readonly service: Partial<A2AService>;
  /** Absent when the tasks are run elsewhere. */
  readonly agent?: Agent;
  /** Absent when no call needs a scope. */
  readonly scopes?: ScopePolicy;
  /** Absent when everyone may know of it. */
  readonly visibleTo?: CardedService["visibleTo"];
}

export interface SiteSetup {
  runtime(): Runtime;
  hosting: Hosting;
  tenant: string | undefined;
}

export function siteOf(servable: Servable, setup: SiteSetup): Site {
  return "handler" in servable ? agentSite(servable, setup) : serviceSite(servable, setup);
}

function agentSite(agent: Agent, { runtime, hosting, tenant }: SiteSetup): Site {
  const { profile } = agent;
  const scopes = needsScopes(profile) ? profile : undefined;
  if (scopes && hosting.auth.length === 0)
    throw new TypeError(`${profile.name} is only for authenticated callers, so the server needs auth`);
  const service = new AgentService({
    runtime: runtime(),
    agent,
    async extendedCard({ principal }) {
      const { extendedCard = {} } = profile;
      const extra = typeof extendedCard === "function" ? principal && (await extendedCard(principal)) : extendedCard;
      if (!extra)
        throw new A2AError("EXTENDED_AGENT_CARD_NOT_CONFIGURED", "The agent has no extended card for this caller");
      if (extra.skills?.some(({ id, scopes }) => scopes?.length && !profile.skills?.some((skill) => skill.id === id))) {
        throw new TypeError("A skill with scopes must be in the profile's own skills, where they are enforced");
      }
      return hosting.sign(cardOf({ ...profile, ...extra }, hosting, tenant));
    },
  });
  return { card: cardOf(profile, hosting, tenant), service, agent, scopes };
}

function serviceSite(target: CardedService, { hosting, tenant }: SiteSetup): Site {
  if (hosting.auth.length > 0 && !target.keepsCallersApart) {
    throw new TypeError(
      `All callers would be one to ${target.card.name}, and could read each other's tasks. To put auth in front of ` +
        "an agent, use serveGateway from @a2a-es/gateway. A service that tells them apart sets keepsCallersApart.",
    );
  }
  // The other server's extended card would name its own interfaces, and its skills its own schemes.
  const capabilities = { ...target.card.capabilities, extendedAgentCard: false };
  const skills = target.card.skills.map(({ securityRequirements, ...skill }) => skill);
  return {
    card: hostedCard({ ...target.card, capabilities, skills }, hosting, tenant),
    service: forwardingTo(target),
    visibleTo: target.visibleTo?.bind(target),
  };
}
