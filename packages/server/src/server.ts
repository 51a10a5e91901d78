import { JSONRPC_V03, REST_V03 } from "@a2a-es/compat-v03";
import type { AgentCard } from "@a2a-es/core";
import { type Endpoint, type HttpRequest, type HttpResponse, MAX_MESSAGE_BYTES, V1 } from "@a2a-es/core/binding";
import { REST_V1 } from "@a2a-es/rest";
import { alternativesOf } from "./auth/scheme.js";
import type { Hosting } from "./card.js";
import { AgentEndpoint } from "./endpoint.js";
import { allowedOrigins } from "./http/browsers.js";
import { fetchHandler } from "./http/fetch-handler.js";
import { httpRouter } from "./http/router.js";
import { auditTo, CONSOLE_LOGGER, turnObserver } from "./observing.js";
import type { ServerOptions } from "./options.js";
import { Runtime } from "./runtime/runtime.js";
import { type Servable, type Site, siteOf } from "./site.js";
import { type TenantControl, Tenants } from "./tenants.js";

/** An agent, ready for any host to hand it requests. */
export interface AgentServer<Card = AgentCard | undefined> {
  /** The card of the agent at the root, unsigned. */
  readonly card: Card;
  readonly tenants: TenantControl;
  /** As given, with no slash at its end. */
  readonly publicUrl: string;
  /** Answers JSON-RPC, REST and the card, for hosts that speak `Request` and `Response`. */
  fetch(request: Request): Promise<Response>;
  /** The same for adapters to other hosts. Undefined when the path is not the agent's. */
  handle(request: HttpRequest): Promise<HttpResponse> | undefined;
  /** The CORS headers for a request that a binding outside `handle` answers. */
  corsHeaders(request: HttpRequest): Record<string, string> | undefined;
  /** For the gRPC bindings. */
  readonly endpoint: Endpoint;
  /** Refuses new messages, gives running tasks `graceMs` (default 10 s) to finish, fails the rest and ends all streams. */
  close(options?: { graceMs?: number }): Promise<void>;
}

/**
 * Prepares an agent for a host of your own. On Node.js, `serve` from `@a2a-es/node` does this and listens too.
 * A server that has only tenants takes `undefined` as its agent.
 *
 * ```ts
 * const server = createServer(hello, { store: memoryStore(), publicUrl: "https://hello.example" });
 * Deno.serve(server.fetch);
 * ```
 */
export function createServer(servable: Servable, options: ServerOptions): AgentServer<AgentCard>;
export function createServer(servable: Servable | undefined, options: ServerOptions): AgentServer;
export function createServer(servable: Servable | undefined, options: ServerOptions): AgentServer {
  if (!servable && !options.tenants) throw new TypeError("There is no agent to serve, and no tenants");
  const { store, quotas = {}, logger = CONSOLE_LOGGER } = options;
  const observers = [...(options.observers ?? []), ...(options.logger ? [auditTo(logger)] : [])];
  const hosting = hostingOf(options);
  const cors = options.cors && allowedOrigins(options.cors);
  const siteFor = (tenant: string | undefined): ReturnType<Tenants["find"]> => (tenant ? tenants.find(tenant) : root);
  const runtime =
    store &&
    new Runtime({
      store,
      logger,
      push: options.push || undefined,
      agentFor: async (tenant) => (await siteFor(tenant))?.agent,
      taskLimits: { perPrincipal: quotas.principal?.runningTasks, perTenant: quotas.tenant?.runningTasks },
      onTurn: turnObserver(observers),
    });

  const place = (each: Servable, tenant?: string): Site =>
    siteOf(each, { runtime: () => runtime ?? noStore(), hosting, tenant });
  const tenants = new Tenants(place, typeof options.tenants === "function" ? options.tenants : undefined);
  const declared = typeof options.tenants === "object" ? options.tenants : {};
  for (const [tenant, each] of Object.entries(declared)) tenants.set(tenant, each);
  const root = servable && place(servable);

  const endpoint = new AgentEndpoint({
    versions: hosting.versions,
    maxMessageBytes: options.maxMessageBytes ?? MAX_MESSAGE_BYTES,
    keepAliveMs: options.keepAliveMs ?? 15_000,
    auth: hosting.auth,
    records: (name, how) => (store ?? noStore()).records(name, how),
    logger,
    quotas,
    observers,
    siteFor,
  });
  const { handle, corsHeaders } = httpRouter({
    endpoint,
    dialects: { jsonRpc: [V1, JSONRPC_V03], rest: [REST_V1, REST_V03] },
    hosting,
    cors,
    routes: options.routes,
    tenants,
    siteFor,
    unreadiness: async () => runtime?.unreadiness(),
  });
  return {
    card: root?.card,
    publicUrl: hosting.base,
    tenants,
    endpoint,
    handle,
    corsHeaders,
    fetch: fetchHandler(handle),
    close: async ({ graceMs = 10_000 } = {}) => runtime?.close(graceMs),
  };
}

function hostingOf({
  publicUrl,
  grpcAddress,
  tenantGrpcAddress,
  v03,
  auth = [],
  push,
  tenants,
  signingKeys = [],
}: ServerOptions): Hosting {
  if (push && !push.sender) throw new TypeError("push needs a sender, such as webhookSender() from @a2a-es/node");
  if (signingKeys.some((key) => !key?.d)) throw new TypeError("Each of signingKeys must be a private key, as a JWK");
  return {
    base: baseUrl(publicUrl),
    grpcAddress,
    tenantGrpcAddress,
    versions: v03 === false ? ["1.0"] : ["1.0", "0.3"],
    auth: alternativesOf(auth),
    push: Boolean(push),
    hasTenants: tenants !== undefined,
    sign: async (card) =>
      signingKeys.length > 0 ? (await import("@a2a-es/core/signing")).signCard(card, signingKeys) : card,
  };
}

function noStore(): never {
  throw new TypeError("This server needs a store, such as { store: memoryStore() }");
}

function baseUrl(publicUrl: string): string {
  if (!/^https?:\/\/[^?#]+$/i.test(publicUrl) || !URL.canParse(publicUrl)) {
    throw new TypeError(`publicUrl must be an http or https URL without a query, not ${JSON.stringify(publicUrl)}`);
  }
  const { origin, pathname } = new URL(publicUrl);
  return origin + pathname.replace(/\/+$/, "");
}
