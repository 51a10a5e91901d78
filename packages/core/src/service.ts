import type { A2AService as GeneratedService, JsonObject, operations } from "@a2a-es/types";

/** The seam: the runtime and every client implement it, and every server binding consumes it. */
export type A2AService = GeneratedService<CallContext>;

/** An operation's name on the service, such as `getTask`. */
export type OperationName = keyof typeof operations;

/** Who is calling, once authenticated. */
export interface Principal {
  /** Tasks belong to this id. */
  id: string;
  scopes?: readonly string[];
  /** The only tenant that the credential is good for. Absent when it is good for all. */
  tenant?: string;
  claims?: JsonObject;
}

/** What goes with a call beside its request. */
export interface CallContext {
  /** Ends the call. It does not cancel the task. */
  readonly signal?: AbortSignal;
  /** URIs of the extensions that the caller asks for. */
  extensions?: readonly string[];
  /** Resumes a subscription after the event with this id. */
  lastEventId?: string;
  /** Headers that a client adds to the call. A server never fills this, so a proxy forwards nothing by accident. */
  headers?: Readonly<Record<string, string>>;
  /** Lets a client change the request in its final form, as a signature needs to. */
  finish?(request: FinalRequest): Promise<void>;
  /** Shows a client each request and response in the JSON of the version spoken, before any check. */
  onPayload?(payload: WirePayload): void;
  /** Filled by a server: the request as it arrived. */
  readonly request?: RequestHead;
  /** Filled by a server: the protocol version that the caller speaks. */
  version?: string;
  /** Filled by a server: the authenticated caller. */
  principal?: Principal;
  /** Filled by a server: the tenant that the call was routed to. */
  tenant?: string;
  /** When present, whoever answers the call fills it in. */
  readonly reply?: CallReply;
}

/** A request as it is about to leave. Its headers, and over HTTP its query, may still be changed. */
export interface FinalRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Record<string, string>;
  /** In gRPC, the message. */
  readonly body: Uint8Array;
}

export interface WirePayload {
  direction: "request" | "response";
  /** The method's name on the wire. */
  name: string;
  json: unknown;
  /** A request's. */
  headers?: Record<string, string>;
}

export interface CallReply {
  /** URIs of the extensions that the agent activated. */
  extensions?: readonly string[];
  /** The id of the stream's latest event, set before the event is yielded. */
  eventId?: string;
}

/** An incoming request, before its body is read. */
export interface RequestHead {
  readonly method: string;
  /** As sent, still percent-encoded, without the query. */
  readonly path: string;
  /** What follows the `?`. */
  readonly query: string;
  /** Aborts when the caller goes away. Made on first use, as signals are costly. */
  readonly signal: AbortSignal;
  /** Takes the name in lower case. */
  header(name: string): string | undefined;
  /** The client's certificate, if TLS ends here and has verified one. */
  peerCertificate?(): PeerCertificate | undefined;
}

export interface PeerCertificate {
  /** Such as `O=Acme, CN=billing`. */
  subject: string;
  /** Such as `DNS:billing.acme.example, URI:spiffe://acme/billing`. */
  subjectAltName?: string;
  /** SHA-256, as hexadecimal pairs with colons between. */
  fingerprint: string;
}

/** Where the libraries report. `console` fits, and so does a two-line adapter to any other logger. */
export interface Logger {
  info(message: string, fields?: Record<string, unknown>): void;
  warn(message: string, fields?: Record<string, unknown>): void;
  error(message: string, fields?: Record<string, unknown>): void;
}
