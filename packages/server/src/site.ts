import { A2AError, type A2AService, type AgentCard, type CallContext, type Principal } from "@a2a-es/core";
import { callService, serviceOf } from "@a2a-es/core/binding";
import type { Agent } from "./agent.js";
import { needsScopes, type ScopePolicy } from "./auth/scopes.js";
import { cardOf, type Hosting, hostedCard } from "./card.js";
import { AgentService } from "./runtime/agent-service.js";
import type { Runtime } from "./runtime/runtime.js";

/**
 * Any implementation of the service that has a card, such as a client: serving one makes a proxy. It must keep its
 * callers apart itself. A client does not, as they all share its identity; the gateway's front door does.
 */
export interface CardedService extends Partial<A2AService> {
  readonly card: AgentCard;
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
  // The other server's extended card would name its own interfaces, and its skills its own schemes.
  const capabilities = { ...target.card.capabilities, extendedAgentCard: false };
  const skills = target.card.skills.map(({ securityRequirements, ...skill }) => skill);
  // A request's tenant has done its work by arriving here. It means nothing to the next server.
  const forward = <Result>(method: keyof A2AService, request: unknown, context: CallContext): Result => {
    const { tenant: _, ...rest } = request as { tenant?: string };
    return callService(target, method, rest, context) as Result;
  };
  return {
    card: hostedCard({ ...target.card, capabilities, skills }, hosting, tenant),
    service: serviceOf({ unary: forward, stream: forward }),
    visibleTo: target.visibleTo?.bind(target),
  };
}
