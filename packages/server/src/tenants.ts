// The agents of one server, by tenant.
import type { AgentCard } from "@a2a-es/core";
import { quoted } from "@a2a-es/core/binding";
import { operations } from "@a2a-es/types";
import type { Servable, Site } from "./site.js";

/** Gives a tenant's agent, or undefined when there is no such tenant. The name is the caller's text. */
export type TenantResolver = (tenant: string) => Servable | undefined | Promise<Servable | undefined>;

/** Changes a running server's tenants. */
export interface TenantControl {
  /** Adds a tenant, or replaces its agent. Its tasks stay. */
  set(tenant: string, agent: Servable): void;
  /** Refuses the tenant's calls from now on, unless the resolver knows it. Its running tasks go on to their end. */
  delete(tenant: string): void;
  /** The tenant's card as it is served, unsigned. */
  cardOf(tenant: string): Promise<AgentCard | undefined>;
}

const RESOLVED_FOR_MS = 60_000;
const MAX_RESOLVED = 10_000;

/** A tenant named after the first segment of one of the protocol's paths could not be told from it. */
export const RESERVED_TENANTS: ReadonlySet<string | undefined> = new Set([
  ...["", ".", "..", ".well-known", "v1", "healthz", "readyz"],
  ...Object.values(operations).flatMap(({ http }) => http.map(({ path }) => path.split("/")[1])),
]);

export class Tenants implements TenantControl {
  readonly #declared = new Map<string, Site>();
  /** Oldest first. A tenant that is being resolved is here too, so that calls that come together ask once. */
  readonly #resolved = new Map<string, { site: Promise<Site | undefined>; until: number }>();

  constructor(
    private readonly place: (agent: Servable, tenant: string) => Site,
    private readonly resolver: TenantResolver | undefined,
  ) {}

  get any(): boolean {
    return this.#declared.size > 0 || this.resolver !== undefined;
  }

  set(tenant: string, agent: Servable): void {
    if (RESERVED_TENANTS.has(tenant))
      throw new TypeError(`A tenant cannot be named ${quoted(tenant)}, as the protocol's own paths use that`);
    this.#declared.set(tenant, this.place(agent, tenant));
  }

  delete(tenant: string): void {
    this.#declared.delete(tenant);
    this.#resolved.delete(tenant);
  }

  async cardOf(tenant: string): Promise<AgentCard | undefined> {
    return (await this.find(tenant))?.card;
  }

  find(tenant: string): Site | undefined | Promise<Site | undefined> {
    const declared = this.#declared.get(tenant);
    if (declared || !this.resolver || RESERVED_TENANTS.has(tenant)) return declared;
    const known = this.#resolved.get(tenant);
    if (known && known.until > Date.now()) return known.site;
    this.#resolved.delete(tenant);
    const site = this.#resolve(tenant, this.resolver);
    this.#resolved.set(tenant, { site, until: Date.now() + RESOLVED_FOR_MS });
    // Only tenants that exist are remembered, so made-up names cannot push them out.
    const forget = (): void => void this.#resolved.delete(tenant);
    site.then((found) => (found ? this.#trim() : forget()), forget);
    return site;
  }

  async #resolve(tenant: string, resolver: TenantResolver): Promise<Site | undefined> {
    const agent = await resolver(tenant);
    return agent && this.place(agent, tenant);
  }

  #trim(): void {
    if (this.#resolved.size > MAX_RESOLVED) this.#resolved.delete(this.#resolved.keys().next().value as string);
  }
}
