// What goes over the registry's HTTP API.
import type { AgentCard } from "@a2a-es/core";

export interface Registration {
  /** Its name at the gateway. Default: the card's name, in lower case and with dashes. */
  name?: string;
  /** Where the gateway finds the card. Give this or `card`. */
  url?: string;
  card?: object;
  /** The only principals, beside its owner, that may see and call it. Default: every caller. */
  readers?: string[];
  /** False leaves it to the health checks alone, for an agent that sends no heartbeats. */
  heartbeats?: boolean;
}

export interface RegisteredAgent {
  name: string;
  /** Its front door. */
  url: string;
  healthy: boolean;
  /** The front door's card. */
  card: AgentCard;
  /** For its owner alone. */
  registration?: { url?: string; readers?: string[]; heartbeatTimeoutMs?: number };
}

/** An agent must meet all that is given. Case does not count. */
export interface Filter {
  /** Words, or their first three letters or more, from the names, descriptions, tags and examples. */
  q?: string;
  tag?: string | string[];
  /** A skill's id or name. */
  skill?: string | string[];
  /** `streaming`, `pushNotifications` or an extension's URI. */
  capability?: string | string[];
  /** A media type that it accepts. */
  inputMode?: string | string[];
  /** A media type that it produces. */
  outputMode?: string | string[];
}

export interface Search extends Filter {
  /** Also gives the agents that are not healthy. */
  all?: boolean;
  /** Keeps only the operator's agents, the caller's own, and those that `owners` registered. */
  trusted?: boolean;
  /** Principals. Giving any implies `trusted`. */
  owners?: string[];
  /** From 1 to 100. Default 50. */
  pageSize?: number;
  pageToken?: string;
}

export interface AgentPage {
  /** By name. */
  agents: RegisteredAgent[];
  /** Empty on the last page. */
  nextPageToken: string;
}
