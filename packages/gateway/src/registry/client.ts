// Calls a gateway's registry.
import { type Client, type ConnectOptions, connect, httpClientFor } from "@a2a-es/client";
import { A2AError } from "@a2a-es/core";
import { clientError, errorFromWire, MAX_MESSAGE_BYTES, readJsonReply, type WireError } from "@a2a-es/core/binding";
import type { AgentPage, Filter, RegisteredAgent, Registration, Search } from "./api.js";

/** `headers` are the credentials, sent to the gateway's origin alone. `timeoutMs` is for each request: default 30 s. */
export type RegistryClientOptions = Pick<ConnectOptions, "headers" | "tls" | "fetch" | "timeoutMs">;

export interface RegistryClient {
  /** One page of agents. */
  list(search?: Search): Promise<AgentPage>;
  get(name: string): Promise<RegisteredAgent>;
  /**
   * A client, through its front door, of the first healthy agent that meets the filter. It is the operator's, the
   * caller's own, or one that `owners` registered.
   */
  connect(filter: Filter & Pick<Search, "owners">, options?: ConnectOptions): Promise<Client>;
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
  const { headers, timeoutMs = 30_000 } = options;
  const { origin, pathname } = new URL(gateway);
  const base = `${origin}${pathname.replace(/(\/registry)?\/*$/, "")}/registry`;
  const http = httpClientFor(base, options);

  async function call<Result>(method: string, path: string, body?: object): Promise<Result> {
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      const sent = { ...headers, ...(body && { "content-type": "application/json" }) };
      const reply = await http({ method, url: base + path, headers: sent, body: JSON.stringify(body), signal });
      const json = (await readJsonReply(reply, MAX_MESSAGE_BYTES)) as { error?: WireError } | undefined;
      if (reply.status < 300) return json as Result;
      const { message = `HTTP ${reply.status}`, details } = json?.error ?? {};
      throw errorFromWire({ message, details, http: reply.status, header: reply.header });
    } catch (error) {
      const late = signal.aborted && new A2AError("UNAVAILABLE", `The registry did not answer within ${timeoutMs} ms`);
      throw clientError(late || error);
    }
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
      const [found] = (await list({ ...filter, trusted: true, pageSize: 1 })).agents;
      if (!found) {
        const problem = `No healthy agent meets ${JSON.stringify(filter)}`;
        throw new A2AError(
          "UNAVAILABLE",
          `${problem}. One that someone else registered counts only if owners names them`,
        );
      }
      return connect(found.card, {
        headers,
        fetch: options.fetch,
        tls: options.tls,
        cardUrl: found.url,
        trustedOrigins: [origin],
        ...own,
      });
    },
  };
}
