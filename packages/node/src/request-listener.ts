import type { TLSSocket } from "node:tls";
import type { GrpcDialect } from "@a2a-es/grpc/node";
import type { ConnectHandler } from "@a2a-es/grpc/node/connect";
import { type AgentServer, notFound } from "@a2a-es/server";
import { breakOff, Exchange, type NodeRequest, type NodeResponse } from "./http-adapter.js";

/** Answers the card, JSON-RPC, REST, Connect and gRPC-Web. */
export function requestListener(
  server: AgentServer,
  dialects: readonly GrpcDialect[],
): (request: NodeRequest, response: NodeResponse) => void {
  const connectPaths = new Set(
    dialects.flatMap(({ service }) => service.methods.map(({ name }) => `/${service.typeName}/${name}`)),
  );
  let connect: Promise<ConnectHandler> | undefined;

  async function answer(exchange: Exchange, request: NodeRequest, response: NodeResponse): Promise<void> {
    // Section 13.4. A browser would hold every other program on localhost to it too.
    if ((request.socket as TLSSocket).encrypted && !exchange.header("host")?.startsWith("localhost")) {
      response.setHeader("strict-transport-security", "max-age=31536000");
    }
    const own = server.handle(exchange);
    if (own || !connectPaths.has(exchange.path)) return exchange.send(own ? await own : notFound(exchange));
    // Most servers never see such a call, and need not load Connect.
    connect ??= import("@a2a-es/grpc/node/connect").then(({ connectHandler }) =>
      connectHandler(server.endpoint, dialects),
    );
    for (const [name, value] of Object.entries(server.corsHeaders(exchange) ?? {})) response.setHeader(name, value);
    await (await connect)(exchange, request, response);
  }

  return (request, response) => {
    answer(new Exchange(request, response), request, response).catch((error) =>
      breakOff(response, server.endpoint.logger, error),
    );
  };
}
