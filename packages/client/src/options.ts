import type {
  AgentCard,
  AgentInterface,
  CallContext,
  FinalRequest,
  JsonObject,
  OperationName,
  SendMessageConfiguration,
  WirePayload,
} from "@a2a-es/core";
import type { HttpClient } from "@a2a-es/core/binding";

export type Transport = "JSONRPC" | "HTTP+JSON" | "GRPC";

export interface ConnectOptions {
  /** Use only this transport, or these in this order. Default: the card's order. */
  transport?: Transport | readonly Transport[];
  /** Use only this protocol version. Default: 1.0 where the agent has it, else 0.3. */
  version?: "1.0" | "0.3";
  /** The tenant, where the card's interface names none. */
  tenant?: string;
  /** URIs of the extensions to ask for on every call. */
  extensions?: readonly string[];
  /** Sent with every request, the card's included. They count as credentials: see `trustedOrigins`. */
  headers?: Readonly<Record<string, string>>;
  /** The first is the outermost. */
  interceptors?: readonly Interceptor[];
  /**
   * Headers, client certificates and a custom `fetch` are used only with the origin that you connected to and with
   * these, whatever a card or a redirect says. A card that you pass yourself has its origins trusted.
   */
  trustedOrigins?: readonly string[];
  /** The longest that a call may take, retries and a whole stream included. Default: 30 s for the card, else none. */
  timeoutMs?: number;
  /** How often a call that is safe to repeat is tried again. Default 3. */
  retries?: number;
  /** The largest response or event. Default 32 MiB. */
  maxMessageBytes?: number;
  /** False fetches the card anew, whatever its caching headers allow. */
  cache?: boolean;
  /** Ends the search for the card. */
  signal?: AbortSignal;
  /** Replaces the platform's HTTP client. */
  fetch?: typeof fetch;
  /** Given the card's JSON as published, and throws to refuse it. See `signedBy` in `@a2a-es/core/signing`. */
  verify?(document: unknown): unknown;
  /** For debugging: wraps every HTTP exchange, in its final form. */
  wrapHttp?(http: HttpClient): HttpClient;
  /** For debugging: sees each request and response as JSON, on every transport. */
  onPayload?(payload: WirePayload): void;
  /** Where a card that you pass was fetched from. It settles relative addresses, and no origin is trusted unasked. */
  cardUrl?: string;
  /**
   * Node.js only: gives the `lookup` for each connection, on HTTP and gRPC, or throws to refuse it. For URLs that others
   * supply, pass that of `outboundGuard()` from `@a2a-es/node`, with `cache: false`.
   */
  lookupFor?(url: string): unknown;
  /** Node.js only. */
  tls?: TlsOptions;
}

/** Each in PEM. */
export interface TlsOptions {
  /** The authorities to trust, in place of the system's. */
  ca?: string;
  cert?: string;
  key?: string;
  /** False accepts any certificate, and with it anyone who can intercept the connection. */
  rejectUnauthorized?: boolean;
}

export interface CallOptions extends Pick<CallContext, "signal" | "headers" | "extensions" | "lastEventId" | "reply"> {
  timeoutMs?: number;
}

export interface SendOptions extends CallOptions, SendMessageConfiguration {
  /** The paused task to continue. */
  taskId?: string;
  /** The conversation to continue. */
  contextId?: string;
  /** The request's metadata. */
  metadata?: JsonObject;
}

/** One attempt at a call. An interceptor may change its request and its headers. */
export interface InterceptedCall {
  readonly method: OperationName;
  readonly card: AgentCard;
  readonly interface: AgentInterface;
  readonly origin: string;
  /** Whether the user has given a client certificate. */
  readonly hasCertificate: boolean;
  /** Whether the user has named or approved an origin. */
  trusts(origin: string): boolean;
  readonly signal: AbortSignal | undefined;
  request: unknown;
  headers: Record<string, string>;
  /** Steps to run on the request in its final form, such as signing it. Like headers, they count as credentials. */
  finishers: ((request: FinalRequest) => unknown)[];
}

/**
 * Wraps each attempt at a call. `next` gives the response, or for a stream an async iterable whose first event has
 * arrived. It may be called again, say with a fresh token.
 *
 * ```ts
 * const auth: Interceptor = async (call, next) => {
 *   call.headers.authorization = `Bearer ${await token()}`;
 *   return next();
 * };
 * ```
 */
export type Interceptor = (call: InterceptedCall, next: () => Promise<unknown>) => Promise<unknown>;
