// The steps of an outgoing call that are the same on every binding.
import { operations, quoted, ReadError } from "@a2a-es/types";
import { A2AError } from "../errors.js";
import type { A2AService, CallContext, OperationName } from "../service.js";
import { type Dialect, headerList, type Operation } from "./dialect.js";
import type { HttpCall, HttpClient, HttpReply } from "./http.js";
import { asParams } from "./serving.js";
import { errorFromWire } from "./wire-errors.js";

/** One call, ready for the wire. */
export interface OutgoingCall {
  operation: Operation;
  /** The request in the dialect's JSON. */
  request: unknown;
  headers: Record<string, string>;
  context: CallContext;
  /** To be called with the response's headers. */
  onHeaders(header: (name: string) => string | undefined): void;
}

/** The client half of a binding: it moves the dialect's JSON, and knows nothing of what is in it. */
export interface Wire {
  unary(call: OutgoingCall): Promise<unknown>;
  stream(call: OutgoingCall): AsyncIterable<unknown>;
}

/** The settings of the client half of an HTTP binding. */
export interface HttpClientOptions<Kind extends Dialect = Dialect> {
  url: string;
  http: HttpClient;
  dialect?: Kind;
  maxMessageBytes?: number;
}

/** Handles any operation; which of the two is called depends on whether the operation streams. */
export interface Dispatcher {
  unary(method: OperationName, request: unknown, context: CallContext): Promise<unknown>;
  stream(method: OperationName, request: unknown, context: CallContext): AsyncIterable<unknown>;
}

/** A whole service from two functions. */
export function serviceOf(dispatcher: Dispatcher): A2AService {
  const methods = (Object.keys(operations) as OperationName[]).map((method) => {
    const kind = operations[method].streaming ? "stream" : "unary";
    return [method, (request: unknown, context: CallContext = {}) => dispatcher[kind](method, request, context)];
  });
  return Object.fromEntries(methods);
}

/** The service behind a wire. Requests are checked before they leave, and responses when they arrive. */
export function remoteService(dialect: Dialect, wire: Wire): A2AService {
  const byMethod = new Map(dialect.operations.map((operation) => [operation.method, operation]));

  function prepare(method: OperationName, input: unknown, context: CallContext): OutgoingCall {
    context.signal?.throwIfAborted();
    const operation = byMethod.get(method);
    if (!operation)
      throw new A2AError("UNSUPPORTED_OPERATION", `A2A ${dialect.version} has no ${method} on this transport`);
    const request = asParams(() => operation.writeRequest(operations[method].readRequest(input)));
    const headers: Record<string, string> = { "a2a-version": dialect.version };
    if (context.extensions?.length) headers[dialect.extensionsHeader] = context.extensions.join(",");
    if (context.lastEventId) headers["last-event-id"] = context.lastEventId;
    for (const name in context.headers) headers[name.toLowerCase()] = context.headers[name] as string;
    const onHeaders: OutgoingCall["onHeaders"] = (header) => {
      if (context.reply) context.reply.extensions = headerList(header(dialect.extensionsHeader));
    };
    context.onPayload?.({ direction: "request", name: operation.name, json: request, headers });
    return { operation, request, headers, context, onHeaders };
  }

  function read({ operation, context }: OutgoingCall, json: unknown, request: unknown): unknown {
    context.onPayload?.({ direction: "response", name: operation.name, json });
    return operation.readResponse(json, request);
  }

  return serviceOf({
    async unary(method, request, context) {
      try {
        const call = prepare(method, request, context);
        return read(call, await wire.unary(call), request);
      } catch (error) {
        throw clientError(error, context.signal);
      }
    },
    async *stream(method, request, context) {
      try {
        const call = prepare(method, request, context);
        for await (const json of wire.stream(call)) {
          context.signal?.throwIfAborted();
          yield read(call, json, request);
        }
      } catch (error) {
        throw clientError(error, context.signal);
      }
    },
  });
}

/** Sends a call over HTTP, once its context has had the last word on it. */
export async function sendHttp(
  http: HttpClient,
  call: OutgoingCall,
  target: Pick<HttpCall, "method" | "url" | "body">,
): Promise<HttpReply> {
  const { headers, context } = call;
  let { method, url, body } = target;
  if (context.finish) {
    const final = { method, url: new URL(url), headers, body: new TextEncoder().encode(body) };
    await context.finish(final);
    url = final.url.href;
  }
  const reply = await http({ method, url, headers, body, signal: context.signal });
  call.onHeaders(reply.header);
  return reply;
}

/** What a client throws: the abort's own reason, or else an A2AError. */
export function clientError(error: unknown, signal?: AbortSignal): unknown {
  if (signal?.aborted) return signal.reason;
  const typed = error instanceof ReadError ? invalidResponse(error.message) : error;
  return typed instanceof A2AError ? remote(typed) : typed;
}

/** Marks an error as that of a call to another agent, so that a server does not take it for its own agent's answer. */
export function remote(error: A2AError): A2AError {
  error.remote = true;
  return error;
}

export function invalidResponse(problem: string): A2AError {
  return new A2AError("INVALID_AGENT_RESPONSE", `The agent's response is not valid A2A: ${problem}`);
}

/** The error for a connection that could not be made (`unsent`) or that broke. */
export function connectionError(address: string, cause: unknown, unsent: boolean): A2AError {
  if (cause instanceof A2AError) return cause;
  const { message, code } = ((cause as Error).cause ?? cause) as { message?: string; code?: string };
  const what = unsent ? `Could not connect to ${address}` : `The connection to ${address} failed`;
  return Object.assign(new A2AError("UNAVAILABLE", `${what}: ${message || code}`, { cause }), { unsent });
}

/** A response's JSON. One that holds none, such as a proxy's error page, becomes an error by its HTTP status. */
export async function readJsonReply(reply: HttpReply, limit: number): Promise<unknown> {
  const text = new TextDecoder().decode(await reply.body(limit));
  try {
    return text === "" && reply.status < 300 && reply.status > 0 ? undefined : JSON.parse(text);
  } catch {
    throw unexpectedReply(reply, text);
  }
}

export function unexpectedReply(reply: HttpReply, text: string): A2AError {
  const location = reply.header("location");
  const message = `HTTP ${reply.status}, ${location ? `a redirect to ${quoted(location)}` : `with the body ${quoted(text)}`}`;
  if (reply.status < 400) return invalidResponse(message);
  return errorFromWire({ message: `The agent answered ${message}`, http: reply.status, header: reply.header });
}
