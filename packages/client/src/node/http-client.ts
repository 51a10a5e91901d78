// HTTP on node:http, which costs well under half of what fetch does.
import type { Agent, ClientRequest, IncomingMessage } from "node:http";
import type { LookupFunction, Socket } from "node:net";
import { connectionError, type HttpClient, type HttpReply, remote } from "@a2a-es/core/binding";
import { CONNECT_TIMEOUT_MS, headerOf, readBody, TCP_KEEP_ALIVE_MS } from "@a2a-es/core/node";
import type { ConnectOptions, TlsOptions } from "../options.js";

// An `import` would read every export of node:http, and on Node.js 22 and later one of them loads all of fetch.
const http = process.getBuiltinModule("node:http");
const https = process.getBuiltinModule("node:https");

/** An idle connection is dropped before the 5 s after which many servers drop it, so that no send races their close. */
const POOL = { keepAlive: true, keepAliveMsecs: TCP_KEEP_ALIVE_MS, timeout: 4000 };

type LookupFor = NonNullable<ConnectOptions["lookupFor"]>;
type Pools = readonly [plain: Agent, secure: Agent];

const newPools = (): Pools => [new http.Agent(POOL), new https.Agent(POOL)];
const sharedPools = newPools();
/** A guard has pools of its own: a shared one could hold a connection that it never saw. */
const guardedPools = new WeakMap<LookupFor, Pools>();

function poolsOf(lookupFor: LookupFor | undefined): Pools {
  if (!lookupFor) return sharedPools;
  const pools = guardedPools.get(lookupFor) ?? newPools();
  guardedPools.set(lookupFor, pools);
  return pools;
}

/** A refusal counts as a connection that could not be made. */
export function lookupOf(url: string, lookupFor: LookupFor): LookupFunction {
  try {
    return lookupFor(url) as LookupFunction;
  } catch (error) {
    throw remote(connectionError(new URL(url).origin, error, true));
  }
}

export function nodeHttpClient(tls: TlsOptions | undefined, lookupFor?: LookupFor): HttpClient {
  const [plainAgent, secureAgent] = poolsOf(lookupFor);
  const ownAgent = tls && new https.Agent({ ...POOL, ...tls });
  return ({ method, url, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const { protocol, hostname, port, pathname, search, origin } = new URL(url);
      const secure = protocol === "https:";
      const agent = secure ? (ownAgent ?? secureAgent) : plainAgent;
      const host = hostname.startsWith("[") ? hostname.slice(1, -1) : hostname;
      const request = (secure ? https : http).request({
        host,
        port,
        path: pathname + search,
        method,
        headers,
        agent,
        lookup: lookupFor && lookupOf(origin, lookupFor),
      });
      if (signal) abortWith(signal, request);
      let connected = request.reusedSocket;
      if (!connected) {
        request.on("socket", (socket) => {
          if (!socket.connecting) connected = true;
          else {
            awaitConnection(socket, secure, () => {
              connected = true;
            });
          }
        });
      }
      request.on("error", (error) => reject(connectionError(origin, error, !connected)));
      request.on("response", (response) => resolve(replyOf(response, origin)));
      request.end(body);
    });
}

/**
 * Node.js's own `signal` option also destroys a request whose response has all arrived. Its socket may by then have no
 * listener for errors, which ends the process.
 */
function abortWith(signal: AbortSignal, request: ClientRequest): void {
  let response: IncomingMessage | undefined;
  const abort = (): void => {
    if (!response?.complete) request.destroy(new Error("aborted"));
  };
  signal.addEventListener("abort", abort);
  request.on("close", () => signal.removeEventListener("abort", abort));
  request.on("response", (arrived) => {
    response = arrived;
  });
}

function awaitConnection(socket: Socket, secure: boolean, onConnect: () => void): void {
  const timer = setTimeout(() => socket.destroy(new Error("timed out")), CONNECT_TIMEOUT_MS);
  socket.once("close", () => clearTimeout(timer));
  socket.once(secure ? "secureConnect" : "connect", () => {
    clearTimeout(timer);
    onConnect();
  });
}

function replyOf(response: IncomingMessage, origin: string): HttpReply {
  return {
    status: response.statusCode ?? 0,
    header: (name) => headerOf(response.headers, name),
    body: (limit) =>
      readBody(response, response.headers["content-length"], limit).catch((error) => {
        response.destroy();
        throw connectionError(origin, error, false);
      }),
    async *chunks() {
      try {
        yield* response.iterator({ destroyOnReturn: false });
      } catch (error) {
        throw connectionError(origin, error, false);
      } finally {
        // A response that has all arrived leaves its connection fit for the next call.
        if (response.complete) response.resume();
        else response.destroy();
      }
    },
  };
}
