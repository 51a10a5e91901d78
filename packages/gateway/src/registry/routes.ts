// The registry's HTTP API. Errors have the form of the REST binding's.
import { A2AError, type AgentCard, type Principal } from "@a2a-es/core";
import { type HttpRequest, type HttpResponse, parseJson, readJsonText } from "@a2a-es/core/binding";
import { methodNotAllowed } from "@a2a-es/rest";
import type { Auth, Identity, Quotas, TaskStore } from "@a2a-es/server";
import { alternativesOf, authenticate, Meter, unauthenticated } from "@a2a-es/server/proxy";
import type { AgentPage, RegisteredAgent } from "./api.js";
import type { Catalogue } from "./catalogue.js";
import { type Entry, isHealthy, isReader, isTrusted, mayName } from "./entry.js";
import { noSuchAgent, type Registry } from "./registry.js";
import { MAX_CARD_BYTES, readHeartbeat, readRegistration, readSearch, type Vetting } from "./requests.js";

export interface RegistryRoutesSetup extends Vetting {
  registry: Registry;
  catalogue: Catalogue;
  store: TaskStore;
  /** Who may call agents. When there is none, anyone may, and anyone may read. */
  callers: Auth;
  writers: Auth;
  quotas: Quotas;
  heartbeatTimeoutMs: number;
  frontDoorOf(name: string): Promise<{ url: string; card: AgentCard | undefined }>;
}

type Handlers = Record<string, (request: HttpRequest) => Promise<HttpResponse>>;

export function json(status: number, body: object): HttpResponse {
  const headers = { "content-type": "application/json", "cache-control": "no-store" };
  return { status, headers, body: JSON.stringify(body) };
}

/** `path` is what follows `/registry`. */
export function registryRoutes(
  setup: RegistryRoutesSetup,
): (request: HttpRequest, path: string) => Promise<HttpResponse> {
  const { registry, catalogue, store, quotas } = setup;
  const writers = alternativesOf(setup.writers);
  const readers = [...new Set([...setup.callers, ...setup.writers])].map((each) => [each].flat());
  const keysInQuery = readers.flat().flatMap(({ declaration }) => declaration.apiKeySecurityScheme?.name ?? []);

  const [ofCaller, ofRegistry] = [new Meter("caller", quotas.principal), new Meter("registry", quotas.tenant)];

  /** The registry counts as one tenant. An agent's heartbeats have their own allowance, which nothing else can use up. */
  function count(principal: Principal | undefined, beating = ""): void {
    if (principal) ofCaller.countCall(JSON.stringify([principal.tenant, principal.id, beating]));
    ofRegistry.countCall(beating);
  }

  /** Reads the body too, as a credential may sign it. */
  async function admit(request: HttpRequest, auth: typeof writers): Promise<{ principal: Identity; text: string }> {
    const principal = await authenticate(auth, request, { path: request.path, records: store.records.bind(store) });
    const received = { body: new Uint8Array() };
    const text = await readJsonText(request, received, 2 * MAX_CARD_BYTES);
    if ((await principal.coversBody?.(received.body)) === false)
      throw unauthenticated(auth, request, "The request's body is not the one that was signed");
    return { principal, text };
  }

  function writer(request: HttpRequest): ReturnType<typeof admit> {
    if (writers.length > 0) return admit(request, writers);
    const problem = "Writing to the registry needs a credential, and this gateway has been given none to accept";
    throw new A2AError("UNAUTHENTICATED", problem, { challenge: 'Bearer realm="a2a"' });
  }

  async function reader(request: HttpRequest): Promise<Principal | undefined> {
    const admitted = await admit(request, readers).catch((error) => {
      if (setup.callers.length > 0 || error.code !== "UNAUTHENTICATED") throw error;
    });
    count(admitted?.principal);
    await registry.sync();
    return admitted?.principal;
  }

  async function viewOf(entry: Entry, principal: Principal | undefined): Promise<RegisteredAgent[]> {
    const { name, cardUrl, heartbeats } = entry;
    const { url, card } = await setup.frontDoorOf(name);
    const heartbeatTimeoutMs = heartbeats ? setup.heartbeatTimeoutMs : undefined;
    const own = entry.owner === principal?.id && {
      registration: { url: cardUrl, readers: entry.readers?.slice(), heartbeatTimeoutMs },
    };
    // It may have been removed, or given to someone else, while its card was made.
    return card && catalogue.get(name)?.owner === entry.owner
      ? [{ name, url, healthy: isHealthy(entry), card, ...own }]
      : [];
  }

  async function one(name: string, principal: Principal | undefined, status = 200): Promise<HttpResponse> {
    const entry = catalogue.get(name);
    const [view] = entry && isVisible(entry, principal) ? await viewOf(entry, principal) : [];
    if (!view) throw noSuchAgent();
    return json(status, view);
  }

  async function list(request: HttpRequest): Promise<HttpResponse> {
    const principal = await reader(request);
    const { all, trusted, owners = [], pageSize = 50, pageToken, ...filter } = readSearch(request.query, keysInQuery);
    const now = Date.now();
    const only = trusted || owners.length > 0 ? [...owners, principal?.id] : undefined;
    const accept = (entry: Entry): boolean =>
      (all || isHealthy(entry, now)) && isVisible(entry, principal) && (!only || isTrusted(entry, only));
    const found = catalogue.search({ filters: [filter], after: pageToken, limit: pageSize + 1, accept });
    const agents = (await Promise.all(found.slice(0, pageSize).map((entry) => viewOf(entry, principal)))).flat();
    const nextPageToken = found.length > pageSize ? (found[pageSize - 1] as Entry).name : "";
    return json(200, { agents, nextPageToken } satisfies AgentPage);
  }

  async function register(request: HttpRequest): Promise<HttpResponse> {
    const { principal, text } = await writer(request);
    count(principal);
    const { name, entry } = await readRegistration(parseJson(text), principal, setup);
    return one(name, principal, (await registry.register(name, entry, principal)) ? 201 : 200);
  }

  async function heartbeat(request: HttpRequest): Promise<HttpResponse> {
    const { principal, text } = await writer(request);
    const name = readHeartbeat(parseJson(text));
    count(principal, catalogue.get(name)?.owner === principal.id ? name : "");
    await registry.heartbeat(name, principal);
    return json(200, { name, heartbeatTimeoutMs: setup.heartbeatTimeoutMs });
  }

  function handlersOf(path: string): Handlers {
    if (path === "/register") return { POST: register };
    if (path === "/heartbeat") return { POST: heartbeat };
    if (path === "/agents" || path === "/agents/") return { GET: list };
    const name = /^\/agents\/([^/]+)$/.exec(path)?.[1];
    if (!name) throw new A2AError("METHOD_NOT_FOUND", "The registry has /register, /heartbeat and /agents");
    return {
      GET: async (request) => one(name, await reader(request)),
      async DELETE(request) {
        const { principal } = await writer(request);
        count(principal);
        await registry.remove(name, principal);
        return { status: 204, headers: {} };
      },
    };
  }

  return async (request, path) => {
    const handlers = handlersOf(path);
    return handlers[request.method]?.(request) ?? methodNotAllowed(request, Object.keys(handlers));
  };
}

function isVisible(entry: Entry, principal: Principal | undefined): boolean {
  return mayName(entry.name, principal) && isReader(entry, principal);
}
