// Connect and gRPC-Web on our own port, by connect-node.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Http2ServerRequest, Http2ServerResponse } from "node:http2";
import {
  asParams,
  checkJsonLimits,
  decodeText,
  type Endpoint,
  essenceOf,
  type HttpRequest,
  type IncomingCall,
  publicError,
} from "@a2a-es/core/binding";
import { createConnectRouter, createContextValues } from "@connectrpc/connect";
import type { UniversalHandler } from "@connectrpc/connect/protocol";
import { universalRequestFromNodeRequest, universalResponseToNodeResponse } from "@connectrpc/connect-node";
import { addToConnectRouter, CALL, connectError, NATIVE_HEAD } from "./connect-routes.js";
import { decodeRequest, type GrpcDialect, type GrpcRoute, routesOf } from "./dialect.js";
import { notOneRequest, PREFIX } from "./framing.js";

export { addToConnectRouter };

export type ConnectHandler = (
  head: HttpRequest,
  request: IncomingMessage | Http2ServerRequest,
  response: ServerResponse | Http2ServerResponse,
) => Promise<void>;

/** Answers the requests, over HTTP/1.1 or HTTP/2, whose path names a method of one of the dialects. */
export function connectHandler(endpoint: Endpoint, dialects: readonly GrpcDialect[]): ConnectHandler {
  // No compression is offered, as a compressed message could not be held to the limits below.
  const router = createConnectRouter({ acceptCompression: [] });
  addToConnectRouter(router, endpoint, dialects);
  const handlers = new Map(router.handlers.map((handler) => [handler.requestPath, handler]));
  const routes = new Map(routesOf(dialects).map((route) => [route.path, route]));

  /** protobuf-es builds a message slowly and without a limit on its values, so our own checks see the body first. */
  async function* checkedBody(head: HttpRequest, call: () => IncomingCall): AsyncIterable<Uint8Array> {
    const route = routes.get(head.path) as GrpcRoute;
    const type = essenceOf(head.header("content-type"));
    const prefix = type === "application/json" || type === "application/proto" ? 0 : PREFIX;
    try {
      const body = await head.body(endpoint.maxMessageBytes + prefix);
      const message = body.subarray(prefix);
      if (prefix > 0 && message.length > 0 && message.length > Buffer.from(body.subarray(0, PREFIX)).readUInt32BE(1))
        throw notOneRequest("more");
      if (type.endsWith("json")) checkJsonLimits(decodeText(message));
      else asParams(() => decodeRequest(route, message));
      call().body = message;
      yield body;
    } catch (error) {
      throw connectError(publicError(endpoint, error), route);
    }
  }

  return async (head, request, response) => {
    const values = createContextValues().set(NATIVE_HEAD, head);
    const body = checkedBody(head, () => values.get(CALL) as IncomingCall);
    const handler = handlers.get(head.path) as UniversalHandler;
    const answer = await handler({ ...universalRequestFromNodeRequest(request, response, undefined, values), body });
    await universalResponseToNodeResponse(answer, response).catch((error) => {
      if (!head.signal.aborted) throw error;
    });
  };
}
