import type { Client, ConnectOptions } from "@a2a-es/client";
import type { AgentCard, Message, Principal } from "@a2a-es/core";
import type { GuardOptions, ServeOptions } from "@a2a-es/node";
import type { Auth, TaskStore } from "@a2a-es/server";
import type { Filter } from "./registry/api.js";

export interface GatewayOptions
  extends Omit<ServeOptions, "store" | "tenants" | "routes" | "path" | "push" | "tenantGrpc"> {
  /** Keeps the registry, and whose each task is. Instances that share a store are one gateway. */
  store: TaskStore;
  /** Your own agents, by name. Their addresses are trusted. */
  agents?: Readonly<Record<string, string | AgentOptions>>;
  /** Agents that each stand for several others, by name. */
  routers?: Readonly<Record<string, RouterOptions>>;
  registry?: RegistryOptions;
  health?: HealthOptions;
  /** Webhooks are relayed to public addresses, and to those in `allow`. False refuses them. */
  push?: GuardOptions | false;
  /** A domain all of whose subdomains lead here. Each agent then has 0.3 gRPC at `NAME.DOMAIN`. */
  grpcDomain?: string;
}

interface DoorOptions {
  /** The only principals that may see and call it. Default: every caller. */
  readers?: readonly string[];
  /** A port of its own for 0.3 gRPC, or false for none. Default: a free one, unless the gateway has a public address. */
  grpcPort?: number | false;
}

export interface AgentOptions extends DoorOptions {
  /** The agent's URL, or its card's. */
  url: string;
  /** How the gateway calls it, with the gateway's own credentials. */
  client?: Omit<ConnectOptions, "signal" | "retries" | "cache" | "cardUrl" | "lookupFor">;
  /** Headers of the caller's request to pass on, such as `authorization`. Default: none. */
  forwardHeaders?: readonly string[];
  /** In place of the gateway's. */
  check?: HealthOptions["check"];
}

/** `allow` lists the private addresses that callers may register. */
export interface RegistryOptions extends GuardOptions {
  /** Who may write. Default: the gateway's `auth`. With neither, nobody may. */
  auth?: Auth;
  /** Given a card's JSON as published, and throws to refuse it. See `signedBy` in `@a2a-es/core/signing`. */
  verify?: ConnectOptions["verify"];
  /** How long a heartbeat lasts. Default 30 s. */
  heartbeatTimeoutMs?: number;
  /** Default 1,000. */
  maxAgentsPerOwner?: number;
}

export interface HealthOptions {
  /**
   * `card` (the default) fetches the card, and `ping` asks for a task that does not exist. A function fails by throwing
   * or by giving false.
   */
  check?: "card" | "ping" | false | ((client: Client, agent: { name: string; signal: AbortSignal }) => unknown);
  /** The pause between rounds. Default 10 s. */
  intervalMs?: number;
  /** Default 5 s. */
  timeoutMs?: number;
  /** How many failures in a row take an agent out. Default 2. */
  failures?: number;
}

/** Some of the gateway's agents: those that meet all that is given. */
export interface Selector extends Filter {
  names?: readonly string[];
}

export interface RouterOptions extends DoorOptions {
  description?: string;
  /** The principals whose registered agents may be sent its callers' messages. Default: it uses your own alone. */
  owners?: readonly string[];
  /** Default: all of those agents. */
  among?: Selector;
  /** The first whose pattern is found in the message's text narrows the choice. A string ignores case. */
  rules?: readonly { pattern: RegExp | string; to: Selector }[];
  /** Gives the name to use, or several in the order to try them. Undefined leaves it to round-robin. */
  choose?(
    candidates: { name: string; card: AgentCard }[],
    call: { message: Message; principal: Principal | undefined },
  ): Chosen | Promise<Chosen>;
}

export type Chosen = string | readonly string[] | undefined;
