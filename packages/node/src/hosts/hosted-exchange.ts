// A request that reaches us through an app's own routing, middleware and body parsers.
import { Buffer } from "node:buffer";
import { Readable } from "node:stream";
import { A2AError } from "@a2a-es/core";
import { MAX_NESTING, tooLarge } from "@a2a-es/core/binding";
import type { AgentServer } from "@a2a-es/server";
import { breakOff, cutShort, Exchange, type NodeRequest, type NodeResponse } from "../http-adapter.js";

export interface Hosted {
  request: NodeRequest;
  response: NodeResponse;
  /** The path and query below the path that the host has mounted the agent under. Absent if it has stripped none. */
  relativeUrl?: string;
  /** A stream if it is still unread; otherwise its bytes, its text or its parsed JSON. */
  body(): unknown;
}

class HostedExchange extends Exchange {
  constructor(
    private readonly hosted: Hosted,
    target: string | undefined,
  ) {
    super(hosted.request, hosted.response, target);
    // The caller may have left while the app's middleware was at work.
    if (hosted.request.socket.destroyed) this.abort();
  }

  override async body(limit: number): Promise<Uint8Array> {
    const body = this.hosted.body();
    if (body instanceof Readable) {
      if (body.destroyed) throw cutShort();
      return this.readFrom(body.resume(), limit);
    }
    // A JSON parser makes {} of an empty body.
    const bytes = this.header("content-length") === "0" ? new Uint8Array() : bytesOf(body);
    if (bytes.length > limit) throw tooLarge(limit);
    return bytes;
  }
}

function bytesOf(body: unknown): Uint8Array {
  if (body === undefined) throw new Error("Something read the request's body before the agent, and did not keep it");
  if (body instanceof Uint8Array) return body;
  try {
    return Buffer.from(typeof body === "string" ? body : JSON.stringify(body, refuseInfinity));
  } catch (error) {
    // JSON.parse takes depths at which JSON.stringify runs out of stack.
    if (!(error instanceof RangeError)) throw error;
    throw new A2AError("INVALID_PARAMS", `Expected JSON nested at most ${MAX_NESTING} deep`);
  }
}

/** JSON.parse makes Infinity of 1e400, and JSON.stringify would make null of that. */
function refuseInfinity(key: string, value: unknown): unknown {
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  throw new A2AError("INVALID_PARAMS", `${key}: expected a JSON value, got ${value}`);
}

/** Answers a request; or, when its path is not the agent's, leaves it to `otherwise`. */
export type HostedHandler = (hosted: Hosted, otherwise: (exchange: Exchange) => void) => void;

export function hostedHandler(server: AgentServer): HostedHandler {
  // The router strips the public path wherever it sees it. It is put back here, or `/v1/v1/tasks` would lose both.
  const publicPath = new URL(server.publicUrl).pathname.replace(/\/$/, "");
  return (hosted, otherwise) => {
    const exchange = new HostedExchange(hosted, hosted.relativeUrl && publicPath + hosted.relativeUrl);
    const answer = async (): Promise<void> => {
      const response = await server.handle(exchange);
      if (response) exchange.send(response);
      else otherwise(exchange);
    };
    answer().catch((error) => breakOff(hosted.response, server.endpoint.logger, error));
  };
}

/** What Express and its relatives add to a request. */
export type AppRequest = NodeRequest & { baseUrl?: string; body?: unknown; rawBody?: unknown };

export function hostedRequest(request: AppRequest, response: NodeResponse): Hosted {
  return {
    request,
    response,
    relativeUrl: request.baseUrl ? request.url : undefined,
    // The bytes as they were sent are best: a signature covers those, and parsing rounds large numbers.
    body: () => (request.readableEnded ? (request.rawBody ?? request.body) : request),
  };
}
