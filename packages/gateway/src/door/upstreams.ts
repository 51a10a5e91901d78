// The gateway as a client of the agents behind it.
import { type CallOptions, type Client, type ConnectOptions, connect, negotiate } from "@a2a-es/client";
import { A2AError, type CallContext, type ErrorCode, type Logger } from "@a2a-es/core";
import type { OutboundGuard } from "@a2a-es/node";
import type { Entry } from "../registry/entry.js";
import { namesAddress } from "./addresses.js";

/** Counts the gateways that a call has passed, so that an agent registered as its own front door is no endless loop. */
const HOPS_HEADER = "x-a2a-hops";
const MAX_HOPS = 8;

const OUT_OF_REACH = "The agent cannot be reached";
const TURNED_AWAY = "The agent refused the gateway's credentials";
const INVALID = "The agent gave the gateway no valid answer";

/** The errors that are about the way from the gateway to the agent. Their own words are for the operator. */
const REWORDED: { [Code in ErrorCode]?: [ErrorCode, string] } = {
  UNAVAILABLE: ["UNAVAILABLE", OUT_OF_REACH],
  DEADLINE_EXCEEDED: ["DEADLINE_EXCEEDED", "The agent did not answer in time"],
  UNAUTHENTICATED: ["INTERNAL", TURNED_AWAY],
  PERMISSION_DENIED: ["INTERNAL", TURNED_AWAY],
  METHOD_NOT_FOUND: ["UNSUPPORTED_OPERATION", "The agent does not have this operation"],
  VERSION_NOT_SUPPORTED: ["INVALID_AGENT_RESPONSE", INVALID],
  INVALID_AGENT_RESPONSE: ["INVALID_AGENT_RESPONSE", INVALID],
};

/** For an agent that may well be there in a moment. */
export function outOfReach(): A2AError {
  return new A2AError("UNAVAILABLE", OUT_OF_REACH, { retryAfterMs: 1000 });
}

export class Upstreams {
  readonly #clients = new WeakMap<Entry, Promise<Client>>();
  /** For every connection to an address that a caller has registered. */
  readonly guarded: ConnectOptions;

  constructor(
    guard: OutboundGuard,
    private readonly logger: Logger,
    private readonly maxMessageBytes: number,
  ) {
    this.guarded = { lookupFor: guard.lookupFor };
  }

  /** A client that is kept for as long as the entry. */
  clientOf(entry: Entry): Promise<Client> {
    const client = this.#clients.get(entry) ?? this.connect(entry);
    this.#clients.set(entry, client);
    return client;
  }

  async connect({ card, cardUrl, options }: Entry): Promise<Client> {
    const own: ConnectOptions = options ? { ...options.client, verify: undefined } : this.guarded;
    const offered = negotiate({ card, document: card, url: cardUrl }, own);
    const hasCredentials = own.headers ?? own.interceptors ?? own.fetch ?? own.tls?.cert ?? options?.forwardHeaders;
    const named = [...(own.trustedOrigins ?? []), ...(options ? [options.url] : [])];
    return connect(card, {
      maxMessageBytes: this.maxMessageBytes,
      ...own,
      cardUrl,
      trustedOrigins: hasCredentials ? named : offered.map(({ origin }) => origin),
      // Falling back to 0.3 during an outage would lose for good what only 1.0 can say.
      version: offered[0]?.interface.protocolVersion as ConnectOptions["version"],
      // The caller's own client retries.
      retries: 0,
    });
  }

  /** What goes on with a call. Nothing else of the caller's request does. */
  optionsFor({ options }: Entry, context: CallContext): CallOptions & { headers: Record<string, string> } {
    const { signal, extensions, lastEventId, reply, request } = context;
    const hops = Math.max(0, Number(request?.header(HOPS_HEADER)) || 0) + 1;
    if (hops > MAX_HOPS)
      throw new A2AError("INVALID_REQUEST", `The call has passed ${MAX_HOPS} gateways: it is in a loop`);
    const headers: Record<string, string> = { [HOPS_HEADER]: String(hops) };
    for (const name of options?.forwardHeaders ?? []) {
      const value = request?.header(name.toLowerCase());
      if (value !== undefined) headers[name] = value;
    }
    return { signal, extensions, lastEventId, reply, headers };
  }

  /** What a caller may see of an agent's error. It never holds the agent's address, nor `secret`. */
  publicError(entry: Entry, error: unknown, secret?: string): unknown {
    if (!(error instanceof A2AError) || !error.remote) return error;
    const { code, retryAfterMs, unsent } = error;
    // With the caller's own credentials passed on, a refusal is the caller's.
    const isCallers = entry.options?.forwardHeaders && !unsent && REWORDED[code]?.[1] === TURNED_AWAY;
    const reworded = isCallers ? undefined : REWORDED[unsent ? "UNAVAILABLE" : code];
    const said = JSON.stringify([error.message, error.details, error.metadata, error.challenge]);
    if (!reworded && !namesAddress(entry, said) && !(secret && said.includes(secret))) return error;

    this.logger.warn("A call to an agent failed", { agent: entry.name, error: String(error) });
    const [shownCode, message] = reworded ?? [code, `The agent answered ${code}`];
    return Object.assign(new A2AError(shownCode, message, { retryAfterMs }), { unsent });
  }
}
