import type { AgentCard, Principal } from "@a2a-es/core";
import { RESERVED_TENANTS } from "@a2a-es/server/proxy";
import type { AgentOptions } from "../options.js";

/** A registration as the store keeps it. */
export interface StoredEntry {
  /** The principal that registered it. Empty for the operator's own agents. */
  owner: string;
  /** The agent's own card. */
  card: AgentCard;
  /** Where that card was fetched from, if it was. */
  cardUrl?: string;
  readers?: readonly string[];
  heartbeats: boolean;
}

/** An agent as one instance knows it. A change of card or owner makes a new entry. */
export interface Entry extends StoredEntry {
  readonly name: string;
  /** Present for the operator's own agents, which are trusted. */
  readonly options?: AgentOptions;
  /** When its last heartbeat runs out. */
  aliveUntil: number;
  /** It has failed this instance's latest health checks. */
  failing: boolean;
}

export function isHealthy(entry: Entry, now = Date.now()): boolean {
  return !entry.failing && (!entry.heartbeats || entry.aliveUntil > now);
}

export function isReader(
  { owner, readers }: { owner?: string; readers?: readonly string[] },
  principal: Principal | undefined,
): boolean {
  return !readers || (principal !== undefined && (principal.id === owner || readers.includes(principal.id)));
}

/** Whoever may register can claim any skill, so an agent is chosen unseen only if it is the operator's or one of these. */
export function isTrusted({ options, owner }: Entry, owners: readonly (string | undefined)[]): boolean {
  return options !== undefined || owners.includes(owner);
}

/** A credential that is bound to a tenant is good for the agent of that name alone. */
export function mayName(name: string, principal: Principal | undefined): boolean {
  return (principal?.tenant ?? name) === name;
}

/** The gateway's own paths, which a proxy that strips `/agents` could not tell from an agent's. */
const OWN_PATHS = ["agents", "registry", "health", "hooks"];

export function nameProblem(name: string): string | undefined {
  if (!/^[a-z\d][\w.-]{0,62}$/i.test(name))
    return "expected up to 63 letters, digits, dots, dashes and underscores, beginning with a letter or digit";
  return RESERVED_TENANTS.has(name) || OWN_PATHS.includes(name) ? `"${name}" is taken by a path` : undefined;
}
