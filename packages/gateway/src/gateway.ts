import { A2AError } from "@a2a-es/core";
import { type HttpRequest, type HttpResponse, MAX_MESSAGE_BYTES, publicError } from "@a2a-es/core/binding";
import { outboundGuard, type RunningServer, serve, webhookSender } from "@a2a-es/node";
import { errorResponse, methodNotAllowed } from "@a2a-es/rest";
import { CONSOLE_LOGGER } from "@a2a-es/server/proxy";
import { Claims } from "./door/claims.js";
import { doors } from "./door/doors.js";
import { Ledger } from "./door/ledger.js";
import { Relay } from "./door/relay.js";
import { Sweeper } from "./door/sweep.js";
import { Upstreams } from "./door/upstreams.js";
import type { AgentOptions, GatewayOptions, RouterOptions } from "./options.js";
import { Catalogue } from "./registry/catalogue.js";
import { nameProblem } from "./registry/entry.js";
import { HealthChecks } from "./registry/health-checks.js";
import { Registry } from "./registry/registry.js";
import { json, registryRoutes } from "./registry/routes.js";
import { keepDoing } from "./repeat.js";

const SWEEP_MS = 30_000;
/** How often other instances' writes to the registry are looked for. */
const POLL_MS = 1000;

export type RunningGateway = Pick<RunningServer, "url" | "port" | "close">;

/**
 * Serves a registry at `/registry`, and each agent and router at `/agents/NAME`.
 *
 * ```ts
 * await serveGateway({ store: memoryStore(), agents: { billing: "http://10.0.0.5:3000" } });
 * ```
 */
export async function serveGateway(options: GatewayOptions): Promise<RunningGateway> {
  const { store, auth = [], quotas = {}, logger = CONSOLE_LOGGER } = options;
  // A low limit on requests is not meant for the agents' answers.
  const maxMessageBytes = Math.max(options.maxMessageBytes ?? 0, MAX_MESSAGE_BYTES);
  const { heartbeatTimeoutMs = 30_000, maxAgentsPerOwner = 1000, verify } = options.registry ?? {};
  const { agents, routers } = doorsIn(options);
  const reserved = new Set([...agents.keys(), ...routers.keys()]);
  const closing = new AbortController();
  let server: RunningServer | undefined;
  const publicUrl = (): string => (options.publicUrl ?? server?.url ?? "").replace(/\/+$/, "");

  // The server forgets what it had resolved, and with it the old card.
  const catalogue = new Catalogue((name) => {
    for (const each of [name, ...routers.keys()]) server?.tenants.delete(each);
  });
  const registry = new Registry({ store, catalogue, reserved, heartbeatTimeoutMs, maxAgentsPerOwner });
  const guard = outboundGuard(options.registry);
  const upstreams = new Upstreams(guard, logger, maxMessageBytes);
  const health = new HealthChecks({ ...options.health, agents, catalogue, upstreams, logger, signal: closing.signal });
  const sender = options.push === false ? undefined : webhookSender(options.push);
  const relay = sender && new Relay({ store, sender, maxMessageBytes, baseUrl: () => `${publicUrl()}/hooks/` });
  const ledger = new Ledger(store);
  const backstage = { catalogue, upstreams, relay, ledger, claims: new Claims(ledger, store) };
  const sweeper = new Sweeper({ backstage, store, own: new Set(agents.keys()), signal: closing.signal });
  const onRegistry = registryRoutes({
    registry,
    catalogue,
    store,
    guard,
    verify,
    heartbeatTimeoutMs,
    quotas,
    callers: auth,
    writers: options.registry?.auth ?? auth,
    frontDoorOf: async (name) => ({ url: `${publicUrl()}/agents/${name}`, card: await server?.tenants.cardOf(name) }),
  });

  const prefix = URL.canParse(publicUrl()) ? new URL(publicUrl()).pathname.replace(/\/$/, "") : "";
  function route(request: HttpRequest): Promise<HttpResponse> | undefined {
    const path = request.path.startsWith(prefix) ? request.path.slice(prefix.length) : request.path;
    if (path.startsWith("/agents")) return undefined;
    if (path === "/" && request.method === "GET")
      return Promise.reject(new A2AError("METHOD_NOT_FOUND", "This is a gateway: /registry/agents lists its agents"));
    if (path === "/health") return ownHealth(request, registry);
    if (path.startsWith("/registry/")) return onRegistry(request, path.slice("/registry".length));
    return path.startsWith("/hooks/") ? relay?.receive(backstage, request, path.slice("/hooks/".length)) : undefined;
  }

  function stop(): void {
    closing.abort();
    sender?.close?.();
  }

  try {
    await Promise.all([registry.sync(), health.start()]);
    const lookFor = (name: string): Promise<void> => (agents.has(name) ? health.load(name) : registry.sync());
    server = await serve(undefined, {
      ...options,
      path: "/agents",
      // The runtime has no tasks to tell of: webhooks are the relay's.
      push: false,
      tenants: doors({ backstage, agents, routers, quotas, lookFor }),
      tenantGrpc: { ports: grpcPortsOf([...agents, ...routers], options), domain: options.grpcDomain },
      routes: (request) => route(request)?.catch((error) => errorResponse(request, publicError({ logger }, error))),
    });
  } catch (error) {
    stop();
    throw error;
  }
  // While the store is away, the agents that were last seen go on being served.
  const how = { logger, signal: closing.signal };
  keepDoing(() => registry.sync(), { ...how, everyMs: POLL_MS, problem: "The registry could not be read" });
  keepDoing(() => sweeper.sweep(), { ...how, everyMs: SWEEP_MS, problem: "Unfinished tasks could not be looked at" });
  const { url, port, close } = server;
  return {
    url,
    port,
    close: (grace) =>
      close(grace)
        .finally(stop)
        .then(() => sweeper.save()),
  };
}

function doorsIn(options: GatewayOptions): { agents: Map<string, AgentOptions>; routers: Map<string, RouterOptions> } {
  const listed = Object.entries(options.agents ?? {});
  const agents = new Map(listed.map(([name, agent]) => [name, typeof agent === "string" ? { url: agent } : agent]));
  const routers = new Map(Object.entries(options.routers ?? {}));
  for (const [name, { readers }] of [...agents, ...routers]) {
    const path = `${routers.has(name) ? "routers" : "agents"}.${name}`;
    const problem = agents.has(name) && routers.has(name) ? "an agent has that name too" : nameProblem(name);
    if (problem) throw new TypeError(`${path}: ${problem}`);
    if (readers && !options.auth?.length) throw new TypeError(`${path}.readers: needs auth, to tell who is calling`);
  }
  for (const [name, { url }] of agents) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
      throw new TypeError(`agents.${name}: expected an http or https URL`);
  }
  return { agents, routers };
}

/** A free port is of use only where callers come straight to this machine. */
function grpcPortsOf(all: [string, AgentOptions | RouterOptions][], options: GatewayOptions): Record<string, number> {
  const direct = options.publicUrl === undefined && options.grpcAddress === undefined && !options.grpcDomain;
  const byDefault = direct && options.v03 !== false ? 0 : false;
  return Object.fromEntries(
    all.flatMap(([name, { grpcPort = byDefault }]) => (grpcPort === false ? [] : [[name, grpcPort]])),
  );
}

async function ownHealth(request: HttpRequest, registry: Registry): Promise<HttpResponse> {
  if (request.method !== "GET" && request.method !== "HEAD") return methodNotAllowed(request, ["GET", "HEAD"]);
  await registry.sync().catch((cause) => {
    throw new A2AError("UNAVAILABLE", "The store is out of reach", { cause });
  });
  return json(200, { status: "ok" });
}
