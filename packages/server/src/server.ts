import { JSONRPC_V03, REST_V03 } from "@a2a-es/compat-v03";
import { type AgentCard, type AgentInterface, invalidParams, type Logger } from "@a2a-es/core";
import {
  type Endpoint,
  type HttpRequest,
  type HttpResponse,
  MAX_MESSAGE_BYTES,
  quoted,
  V1,
} from "@a2a-es/core/binding";
import { REST_V1 } from "@a2a-es/rest";
import type { Agent } from "./agent.js";
import { type AuthScheme, authenticate } from "./auth.js";
import { checkAgainstCard } from "./card-checks.js";
import type { CorsOptions } from "./http/browsers.js";
import { fetchHandler } from "./http/fetch-handler.js";
import { httpRouter } from "./http/router.js";
import type { PushOptions } from "./push/options.js";
import type { TaskLimits } from "./runtime/admission.js";
import { Runtime, type TurnObserver } from "./runtime/runtime.js";
import { type Servable, type Site, siteOf } from "./site.js";
import type { TaskStore } from "./store/task-store.js";

export interface ServerOptions {
  /** Where tasks are kept. There is no default, as the choice decides what survives a restart. A proxy needs none. */
  store?: TaskStore;
  /** The URL that callers reach the agent at, with any path that it is mounted under. It goes in the card. */
  publicUrl: string;
  /** The `host:port` at which the same agent answers gRPC, if it does. It goes in the card. */
  grpcAddress?: string;
  /** With any scheme listed, every call must satisfy one of them. */
  auth?: readonly AuthScheme[];
  /** More agents on the same endpoints, each chosen by a request's `tenant`. */
  tenants?: Record<string, Servable>;
  /** Turns push notifications on. It takes a sender that guards against private addresses: `webhookSender` on Node.js. */
  push?: PushOptions | false;
  /** How many tasks one caller, and one tenant, may have running on this instance. */
  taskLimits?: TaskLimits;
  /** For metrics: called when a task's turn starts to run. A function that it returns is called when the turn ends. */
  onTurn?: TurnObserver;
  /** False refuses callers that speak A2A 0.3. */
  v03?: boolean;
  /** Lets pages of other origins call the agent. */
  cors?: CorsOptions;
  /** The largest request. Default 32 MiB. */
  maxMessageBytes?: number;
  /** The longest silence on an open stream. Default 15 s. */
  keepAliveMs?: number;
  /** Default `console`. */
  logger?: Logger;
}

/** An agent, ready for any host to hand it requests. */
export interface AgentServer {
  readonly card: AgentCard;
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
 *
 * ```ts
 * export default createServer(hello, { store: memoryStore(), publicUrl: "https://hello.example" });
 * ```
 */
export function createServer(servable: Servable, options: ServerOptions): AgentServer {
  const { store, auth = [], logger = console, taskLimits, onTurn } = options;
  const push = options.push || undefined;
  if (push && !push.sender) throw new TypeError("push needs a sender, such as webhookSender() from @a2a-es/node");
  const base = baseUrl(options.publicUrl);
  const agentFor = async (tenant: string | undefined): Promise<Agent | undefined> => siteFor(tenant)?.agent;
  const runtime = store && new Runtime({ store, logger, agentFor, push, taskLimits, onTurn });
  const dialects = { jsonRpc: [V1, JSONRPC_V03], rest: [REST_V1, REST_V03] };
  const versions = ["1.0", "0.3"].filter((version) => version === "1.0" || options.v03 !== false);
  const hosting = { interfaces: interfacesOf(base, options.grpcAddress, versions), auth, push: push !== undefined };

  const place = (each: Servable, tenant?: string): Site =>
    siteOf(each, { runtime: () => runtime ?? noStore(), hosting, tenant });
  const root = place(servable);
  const tenants = new Map(Object.entries(options.tenants ?? {}).map(([tenant, each]) => [tenant, place(each, tenant)]));
  const siteFor = (tenant: string | undefined): Site | undefined => (tenant ? tenants.get(tenant) : root);

  const endpoint: Endpoint = {
    versions,
    logger,
    maxMessageBytes: options.maxMessageBytes ?? MAX_MESSAGE_BYTES,
    keepAliveMs: options.keepAliveMs ?? 15_000,
    async admit(call) {
      if (auth.length > 0) call.principal = await authenticate(auth, call.request);
    },
    resolve(operation, request, call) {
      call.tenant = (request as { tenant?: string }).tenant;
      const site = siteFor(call.tenant);
      if (!site) throw invalidParams("tenant", `there is no tenant ${quoted(call.tenant ?? "")} here`);
      checkAgainstCard(site.card, operation, request, call);
      return site.service;
    },
  };

  const unreadiness = async (): Promise<string | undefined> => runtime?.unreadiness();
  const { handle, corsHeaders } = httpRouter({ endpoint, dialects, base, cors: options.cors, siteFor, unreadiness });
  return {
    card: root.card,
    endpoint,
    handle,
    corsHeaders,
    fetch: fetchHandler(handle),
    close: async ({ graceMs = 10_000 } = {}) => runtime?.close(graceMs),
  };
}

function noStore(): never {
  throw new TypeError("An agent needs a store for its tasks, such as { store: memoryStore() }");
}

function baseUrl(publicUrl: string): string {
  if (!/^https?:\/\/[^?#]+$/i.test(publicUrl) || !URL.canParse(publicUrl)) {
    throw new TypeError(`publicUrl must be an http or https URL without a query, not ${JSON.stringify(publicUrl)}`);
  }
  const { origin, pathname } = new URL(publicUrl);
  return origin + pathname.replace(/\/+$/, "");
}

function interfacesOf(url: string, grpcAddress: string | undefined, versions: string[]): AgentInterface[] {
  const addresses = Object.entries({ JSONRPC: url, "HTTP+JSON": url, ...(grpcAddress && { GRPC: grpcAddress }) });
  return versions.flatMap((protocolVersion) =>
    addresses.map(([protocolBinding, url]) => ({ url, protocolBinding, protocolVersion })),
  );
}
