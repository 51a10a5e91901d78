// Connect and gRPC-Web, by connect-node.
import type { Endpoint } from "@a2a-es/core/binding";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { addToConnectRouter } from "./connect-routes.js";
import type { GrpcDialect } from "./dialect.js";

export { addToConnectRouter };

export type ConnectHandler = ReturnType<typeof connectNodeAdapter>;

/** A listener for the requests, over HTTP/1.1 or HTTP/2, whose path names one of the dialects' services. */
export function connectHandler(endpoint: Endpoint, dialects?: readonly GrpcDialect[]): ConnectHandler {
  return connectNodeAdapter({ routes: (router) => addToConnectRouter(router, endpoint, dialects) });
}
