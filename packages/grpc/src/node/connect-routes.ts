// The service on a Connect router, which speaks Connect, gRPC-Web and gRPC.
import type { RequestHead } from "@a2a-es/core";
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
import { ConnectError, type ConnectRouter, type HandlerContext } from "@connectrpc/connect";
import { GRPC_V1, type GrpcDialect, type GrpcRoute, routesOf } from "./dialect.js";
import { statusOf } from "./status.js";

/** In protobuf, each level of a JSON value takes up to three messages. Our own limit then applies, with its own error. */
const DEPTH = { recursionLimit: 3 * MAX_NESTING + 20 };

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
  const options = { readMaxBytes: endpoint.maxMessageBytes, jsonOptions: DEPTH, binaryOptions: DEPTH };
  for (const route of routesOf(dialects)) {
    const method = route.dialect.service.methods.find(({ name }) => name === route.operation.name);
    const answers = (request: Message, context: HandlerContext): AsyncGenerator<Message> =>
      answer(endpoint, route, request, context);
    if (route.operation.streaming) router.rpc(method as DescMethodServerStreaming, answers, options);
    else
      router.rpc(
        method as DescMethodUnary,
        async (request, context) => (await answers(request, context).next()).value,
        options,
      );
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
  const call = new IncomingCall(headOf(context));
  try {
    await endpoint.admit(call);
    const message = toBinary(input, request);
    call.body = message;
    const result = await invoke(endpoint, route, () => codec.request.decode(message), call);
    for await (const value of operation.streaming ? (result as AsyncIterable<unknown>) : [result]) {
      for (const [name, text] of Object.entries(replyHeaders(call, dialect, {})))
        context.responseHeader.set(name, text);
      yield fromBinary(output, codec.response.encode(operation.writeResponse(value)), DEPTH);
    }
  } catch (thrown) {
    if (context.signal.aborted) throw context.signal.reason;
    const error = publicError(endpoint, thrown, call);
    const { code, message, details } = statusOf(error, dialect);
    const failure = new ConnectError(message, code, errorHeaders(error));
    failure.details = details.map(({ typeUrl, value }) => ({
      type: typeUrl.slice(typeUrl.lastIndexOf("/") + 1),
      value,
    }));
    throw failure;
  }
}

function headOf({ url, requestMethod, requestHeader, signal }: HandlerContext): RequestHead {
  const { pathname, search } = new URL(url);
  return {
    method: requestMethod,
    path: pathname,
    query: search.slice(1),
    signal,
    header: (name) => requestHeader.get(name) ?? undefined,
  };
}
