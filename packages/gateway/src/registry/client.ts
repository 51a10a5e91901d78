// Calls a gateway's registry.
import { type Client, type ConnectOptions, connect } from "@a2a-es/client";
import { A2AError } from "@a2a-es/core";
import { clientError, connectionError, errorFromWire } from "@a2a-es/core/binding";
import type { AgentPage, Filter, RegisteredAgent, Registration, Search } from "./api.js";

export interface RegistryClientOptions {
  /** Credentials, sent to the gateway's origin alone. */
  headers?: Readonly<Record<string, string>>;
  /** For each request. Default 30 s. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

export interface RegistryClient {
  /** One page of agents. */
  list(search?: Search): Promise<AgentPage>;
  get(name: string): Promise<RegisteredAgent>;
  /** A client, through its front door, of the first healthy agent that meets the filter. */
  connect(filter: Filter, options?: ConnectOptions): Promise<Client>;
  register(registration: Registration): Promise<RegisteredAgent>;
  heartbeat(name: string): Promise<{ heartbeatTimeoutMs: number }>;
  remove(name: string): Promise<void>;
}

/**
 * ```ts
 * const { agents } = await registryClient("http://localhost:3000").list({ skill: "translate" });
 * ```
 */
export function registryClient(gateway: string | URL, options: RegistryClientOptions = {}): RegistryClient {
  const { headers, timeoutMs = 30_000, fetch: send = fetch } = options;
  const { origin, pathname } = new URL(gateway);
  const base = `${origin}${pathname.replace(/(\/registry)?\/*$/, "")}/registry`;

  async function call<Result>(method: string, path: string, body?: object): Promise<Result> {
    const unreachable = (error: unknown): never => {
      throw clientError(connectionError(origin, error, false));
    };
    const response = await send(base + path, {
      method,
      headers: { ...headers, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs),
    }).catch(unreachable);
    const json = response.status === 204 ? {} : await response.json().catch(() => undefined);
    if (response.ok && json) return json;
    const { message = `${base} answered HTTP ${response.status}, as no registry would`, details } = json?.error ?? {};
    const header = (name: string): string | undefined => response.headers.get(name) ?? undefined;
    throw clientError(errorFromWire({ message, details, http: response.status, header }));
  }

  function list(search: Search = {}): Promise<AgentPage> {
    const pairs = Object.entries(search).flatMap(([name, values]) =>
      [values ?? []].flat().map((value) => [name, String(value)]),
    );
    return call("GET", `/agents?${new URLSearchParams(pairs)}`);
  }

  return {
    list,
    get: (name) => call("GET", `/agents/${encodeURIComponent(name)}`),
    register: (registration) => call("POST", "/register", registration),
    heartbeat: (name) => call("POST", "/heartbeat", { name }),
    remove: async (name) => void (await call("DELETE", `/agents/${encodeURIComponent(name)}`)),
    async connect(filter, own) {
      const [found] = (await list({ ...filter, pageSize: 1 })).agents;
      if (!found) throw new A2AError("UNAVAILABLE", `No healthy agent meets ${JSON.stringify(filter)}`);
      return connect(found.card, {
        headers,
        fetch: options.fetch,
        cardUrl: found.url,
        trustedOrigins: [origin],
        ...own,
      });
    },
  };
}
