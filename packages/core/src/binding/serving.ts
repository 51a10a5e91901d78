// The steps of an incoming call that are the same on every binding.
import { quoted, ReadError, type StreamResponse } from "@a2a-es/types";
import { A2AError, invalidParams } from "../errors.js";
import type { A2AService, CallContext, CallReply, Logger, OperationName, Principal, RequestHead } from "../service.js";
import { type Dialect, headerList, majorMinor, type Operation, V1 } from "./dialect.js";

/** What the server half of a binding hands its calls to. */
export interface Endpoint {
  /** The protocol versions served. */
  readonly versions: readonly string[];
  readonly maxMessageBytes: number;
  /** How long a stream may be idle before it is sent a sign of life. */
  readonly keepAliveMs: number;
  readonly logger: Logger;
  /** Runs before the body is read, and throws to refuse the caller. */
  admit(call: IncomingCall): void | Promise<void>;
  /** Answers a valid 1.0 request: with a response, or for a stream an async iterable whose first event is ready. */
  run(operation: Operation, request: unknown, call: IncomingCall): Promise<unknown>;
}

/** What may still be asked of a caller's credential once the caller has been admitted. */
export interface Credential {
  /** Asked every few seconds while a stream is open. False ends the stream. */
  isStillValid?(): boolean | Promise<boolean>;
  /** For a credential that signs the body: asked once that has been read. False refuses the call. */
  coversBody?(body: Uint8Array): Promise<boolean>;
}

/** An operation, with the dialect that it belongs to. */
export interface Route<Kind extends Dialect = Dialect> {
  dialect: Kind;
  operation: Operation;
}

export class IncomingCall implements CallContext {
  readonly reply: CallReply = {};
  extensions?: readonly string[];
  lastEventId?: string;
  version?: string;
  principal?: Principal;
  tenant?: string;
  credential?: Credential;
  /** The body, or in gRPC the message, from when it has been read until the credential has been checked against it. */
  body?: Uint8Array;
  #ownSignal?: AbortSignal;

  /** `path` is the path that the caller wrote, where a host has stripped a prefix from the request's. */
  constructor(
    readonly request: RequestHead,
    readonly path = request.path,
  ) {}

  get signal(): AbortSignal {
    return this.#ownSignal ?? this.request.signal;
  }

  /** Gives a function that ends the call with an error while its caller is still there to be told. */
  interruptible(): (error: A2AError) => void {
    const controller = new AbortController();
    const { signal } = this.request;
    if (signal.aborted) controller.abort(signal.reason);
    signal.addEventListener("abort", () => controller.abort(signal.reason));
    this.#ownSignal = controller.signal;
    return (error) => controller.abort(error);
  }
}

/** The version that a request names, in a header or in the query (section 3.6.1). */
export function namedVersion(request: RequestHead): string | undefined {
  let version = request.header("a2a-version");
  if (!version && request.query !== "") {
    for (const [name, value] of new URLSearchParams(request.query)) {
      if (name.toLowerCase() === "a2a-version") version = value;
    }
  }
  return version ? majorMinor(version) : undefined;
}

/** The version that a request is to be read in: naming none means 0.3 (section 3.6.2). */
export function requestedVersion(request: RequestHead): string {
  return namedVersion(request) ?? "0.3";
}

/** Refuses a call whose version is not served, or is not that of the method that it names. */
export function checkVersion(endpoint: Endpoint, request: RequestHead, route?: Route): void {
  const version = requestedVersion(request);
  const served = endpoint.versions.includes(version);
  if (served && (!route || route.dialect.version === version)) return;
  const said = namedVersion(request) ? `A2A-Version is ${quoted(version)}` : "No A2A-Version was sent, which means 0.3";
  const problem = served ? "" : `, and this agent speaks ${endpoint.versions.join(" and ")}`;
  const fix =
    route &&
    `${route.operation.name} belongs to A2A ${route.dialect.version}: send the header A2A-Version: ${route.dialect.version}`;
  throw new A2AError("VERSION_NOT_SUPPORTED", `${said}${problem}.${fix ? ` ${fix}` : ""}`, {
    metadata: { requestedVersion: version, supportedVersions: endpoint.versions.join(",") },
  });
}

/**
 * Checks a call and runs it. Gives the response, or for a streaming operation an async iterable of them, as 1.0 values:
 * pass each through the operation's `writeResponse`. `input` is called only once the version is known to be right.
 */
export async function invoke(
  endpoint: Endpoint,
  route: Route,
  input: () => unknown,
  call: IncomingCall,
): Promise<unknown> {
  const { dialect, operation } = route;
  checkVersion(endpoint, call.request, route);
  call.version = dialect.version;
  // Section 9.2 shows the 1.0 header beside an older version.
  call.extensions = headerList(
    call.request.header(dialect.extensionsHeader) ?? call.request.header(V1.extensionsHeader),
  );
  if (operation.streaming) call.lastEventId = call.request.header("last-event-id");
  const request = asParams(() => operation.readRequest(input()));
  const result = await endpoint.run(operation, request, call);
  return operation.isLast ? upToLast(result as AsyncIterable<StreamResponse>, operation.isLast) : result;
}

async function* upToLast(
  events: AsyncIterable<StreamResponse>,
  isLast: (event: StreamResponse) => boolean,
): AsyncIterable<StreamResponse> {
  for await (const event of events) {
    yield event;
    if (isLast(event)) return;
  }
}

/** The dialect to word an error in: the version that the caller named, even when that was its mistake, or its method's. */
export function dialectForError<Kind extends Dialect>(
  dialects: readonly Kind[],
  request: RequestHead,
  route?: Route<Kind>,
): Kind {
  const version = namedVersion(request) ?? route?.dialect.version ?? requestedVersion(request);
  return dialects.find((dialect) => dialect.version === version) ?? route?.dialect ?? (dialects[0] as Kind);
}

/** Calls an operation chosen at run time. */
export function callService(
  service: Partial<A2AService>,
  method: OperationName,
  request: unknown,
  context?: CallContext,
): unknown {
  const implementation = service[method] as ((request: unknown, context?: CallContext) => unknown) | undefined;
  if (!implementation) throw new A2AError("UNSUPPORTED_OPERATION", `This agent does not implement ${method}`);
  return implementation.call(service, request, context);
}

/** Runs a reader on a request, turning its complaint into the protocol's error. */
export function asParams<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof ReadError ? invalidParams(error.path, error.problem) : error;
  }
}

export function replyHeaders(
  call: IncomingCall,
  dialect: Dialect,
  headers: Record<string, string>,
): Record<string, string> {
  const { extensions } = call.reply;
  if (extensions?.length) headers[dialect.extensionsHeader] = extensions.join(",");
  return headers;
}

/** What the caller may see of an error. Anything unexpected goes to the operator instead. */
export function publicError(endpoint: Pick<Endpoint, "logger">, error: unknown, call?: IncomingCall): A2AError {
  if (error instanceof A2AError) return error;
  if (!call?.signal.aborted) endpoint.logger.error("A call failed", { error });
  return new A2AError("INTERNAL", "Internal error");
}
