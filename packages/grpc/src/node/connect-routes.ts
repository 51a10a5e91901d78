// The service on a Connect router, which speaks Connect, gRPC-Web and gRPC.
import type { A2AError, RequestHead } from "@a2a-es/core";
import {
  type Endpoint,
  errorHeaders,
  IncomingCall,
  invoke,
  MAX_NESTING,
  publicError,
  replyHeaders,
} from "@a2a-es/core/binding";
import {
  type DescMethodServerStreaming,
  type DescMethodUnary,
  fromBinary,
  type Message,
  toBinary,
} from "@bufbuild/protobuf";
import { ConnectError, type ConnectRouter, createContextKey, type HandlerContext } from "@connectrpc/connect";
import { decodeRequest, GRPC_V1, type GrpcDialect, type GrpcRoute, routesOf } from "./dialect.js";
import { statusOf } from "./status.js";

/** In protobuf, each level of a JSON value takes up to three messages. Our own limit then applies, with its own error. */
const DEPTH = { recursionLimit: 3 * MAX_NESTING + 20 };

export const CALL = createContextKey<IncomingCall | undefined>(undefined);
/** On our own port, the request as Node.js gave it. Connect's context says nothing of the connection. */
export const NATIVE_HEAD = createContextKey<RequestHead | undefined>(undefined);

/**
 * Adds an agent to a Connect router of your own.
 *
 * ```ts
 * connectNodeAdapter({ routes: (router) => addToConnectRouter(router, server.endpoint) });
 * ```
 */
export function addToConnectRouter(
  router: ConnectRouter,
  endpoint: Endpoint,
  dialects: readonly GrpcDialect[] = [GRPC_V1],
): void {
  for (const route of routesOf(dialects)) {
    const method = route.dialect.service.methods.find(({ name }) => name === route.operation.name);
    const requestGate = (context: HandlerContext): Promise<void> => admit(endpoint, route, context);
    const options = { requestGate, readMaxBytes: endpoint.maxMessageBytes, jsonOptions: DEPTH, binaryOptions: DEPTH };
    const answers = (request: Message, context: HandlerContext): AsyncGenerator<Message> =>
      answer(endpoint, route, request, context);
    const first = async (request: Message, context: HandlerContext): Promise<Message> =>
      (await answers(request, context).next()).value;
    if (route.operation.streaming) router.rpc(method as DescMethodServerStreaming, answers, options);
    else router.rpc(method as DescMethodUnary, first, options);
  }
}

/** Runs before Connect reads the body. */
async function admit(endpoint: Endpoint, route: GrpcRoute, context: HandlerContext): Promise<void> {
  const call = new IncomingCall(headOf(context));
  context.values.set(CALL, call);
  try {
    await endpoint.admit(call);
  } catch (error) {
    throw connectError(publicError(endpoint, error, call), route);
  }
}

/** Messages cross between protobuf-es and our JSON as bytes, which is many times faster for files than its ProtoJSON. */
async function* answer(
  endpoint: Endpoint,
  route: GrpcRoute,
  request: Message,
  context: HandlerContext,
): AsyncGenerator<Message> {
  const { dialect, operation, codec } = route;
  const { input, output } = context.method;
  const call = context.values.get(CALL) as IncomingCall;
  try {
    const message = toBinary(input, request);
    call.body ??= message;
    const result = await invoke(endpoint, route, () => decodeRequest(route, message), call);
    for (const [name, text] of Object.entries(replyHeaders(call, dialect, {}))) context.responseHeader.set(name, text);
    for await (const value of operation.streaming ? (result as AsyncIterable<unknown>) : [result]) {
      yield fromBinary(output, codec.response.encode(operation.writeResponse(value)), DEPTH);
    }
  } catch (error) {
    throw context.signal.aborted ? context.signal.reason : connectError(publicError(endpoint, error, call), route);
  }
}

export function connectError(error: A2AError, { dialect }: GrpcRoute): ConnectError {
  const { code, message, details } = statusOf(error, dialect);
  const failure = new ConnectError(message, code, errorHeaders(error));
  failure.details = details.map(({ typeUrl, value }) => ({ type: typeUrl.slice(typeUrl.lastIndexOf("/") + 1), value }));
  return failure;
}

function headOf({ url, requestMethod, requestHeader, signal, values }: HandlerContext): RequestHead {
  const { pathname, search } = new URL(url);
  return {
    method: requestMethod,
    path: pathname,
    query: search.slice(1),
    signal,
    peerCertificate: () => values.get(NATIVE_HEAD)?.peerCertificate?.(),
    header: (name) => requestHeader.get(name) ?? undefined,
  };
}
