// What is served under each name.
import type { AgentCard } from "@a2a-es/core";
import type { CardedService, Quotas } from "@a2a-es/server";
import type { AgentOptions, RouterOptions } from "../options.js";
import { isHealthy, isReader } from "../registry/entry.js";
import { publicCard } from "./addresses.js";
import type { Backstage } from "./backstage.js";
import { door } from "./door.js";
import { routerCard, routing } from "./router.js";
import { RunningTasks } from "./running-tasks.js";
import type { Chooser } from "./sending.js";
import { outOfReach } from "./upstreams.js";

export interface DoorsSetup {
  backstage: Backstage;
  agents: ReadonlyMap<string, AgentOptions>;
  routers: ReadonlyMap<string, RouterOptions>;
  quotas: Quotas;
  /** Looks for an agent that this instance does not know yet. */
  lookFor(name: string): Promise<void>;
}

/** Gives the server's resolver of tenants. */
export function doors(setup: DoorsSetup): (name: string) => Promise<CardedService | undefined> {
  const { backstage, agents, routers, quotas } = setup;
  const isCounted = (quotas.principal?.runningTasks ?? quotas.tenant?.runningTasks) !== undefined;
  const running = isCounted ? new RunningTasks(quotas) : undefined;
  const { catalogue, relay } = backstage;
  const choosers = new Map([...routers].map(([name, options]) => [name, routing(options)]));

  function served(
    name: string,
    card: AgentCard,
    choose: Chooser,
    access: Parameters<typeof isReader>[0],
  ): CardedService {
    const pushNotifications = relay !== undefined && card.capabilities.pushNotifications === true;
    return {
      ...door(name, { backstage, choose, running }),
      card: { ...card, capabilities: { ...card.capabilities, pushNotifications } },
      keepsCallersApart: true,
      visibleTo: access.readers && ((principal) => isReader(access, principal)),
    };
  }

  return async (name) => {
    const router = routers.get(name);
    if (router) return served(name, routerCard(name, router, catalogue), choosers.get(name) as Chooser, router);
    if (!catalogue.get(name)) await setup.lookFor(name);
    const entry = catalogue.get(name);
    if (entry) return served(name, publicCard(entry), () => (isHealthy(entry) ? [entry] : []), entry);
    // Nothing is said of an agent that only some may know of.
    if (!agents.has(name) || agents.get(name)?.readers) return undefined;
    throw outOfReach();
  };
}
