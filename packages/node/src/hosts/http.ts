import { type AgentServer, notFound } from "@a2a-es/server";
import type { NodeResponse } from "../http-adapter.js";
import { type AppRequest, hostedHandler, hostedRequest } from "./hosted-exchange.js";

/** Calls `next` for a path that is not the agent's, and without one answers 404. */
export type HttpHandler = (request: AppRequest, response: NodeResponse, next?: () => void) => void;

/**
 * The card, JSON-RPC and REST, for a node:http or node:http2 server of your own.
 *
 * ```ts
 * const a2a = httpHandler(server);
 * http.createServer((request, response) => (request.url?.startsWith("/a2a") ? a2a : app)(request, response));
 * ```
 */
export function httpHandler(server: AgentServer): HttpHandler {
  const handle = hostedHandler(server);
  return (request, response, next) =>
    handle(hostedRequest(request, response), (exchange) => (next ? next() : exchange.send(notFound(exchange))));
}
