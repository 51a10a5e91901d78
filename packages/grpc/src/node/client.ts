import type { ConnectionOptions } from "node:tls";
import type { A2AService } from "@a2a-es/core";
import { MAX_MESSAGE_BYTES, type Operation, type OutgoingCall, remoteService } from "@a2a-es/core/binding";
import { Channel } from "./channel.js";
import { ClientCall } from "./client-call.js";
import { GRPC_V1, type GrpcDialect, type GrpcRoute, routesOf } from "./dialect.js";
import { frame, PREFIX } from "./framing.js";

export interface GrpcClientOptions {
  /** `https://host:port`, or `http://host:port` for plain text. */
  url: string;
  dialect?: GrpcDialect;
  tls?: ConnectionOptions;
  maxMessageBytes?: number;
}

/** The client half of the gRPC binding. */
export function grpcClient({
  url,
  dialect = GRPC_V1,
  tls,
  maxMessageBytes = MAX_MESSAGE_BYTES,
}: GrpcClientOptions): A2AService {
  const { origin } = new URL(url);
  const channel = new Channel(origin, tls);
  const routes = new Map<Operation, GrpcRoute>(routesOf([dialect]).map((route) => [route.operation, route]));

  async function start(call: OutgoingCall): Promise<ClientCall> {
    const { operation, request, headers, context } = call;
    const route = routes.get(operation) as GrpcRoute;
    const framed = frame(route.codec.request, request);
    if (context.finish)
      await context.finish({
        method: "POST",
        url: new URL(route.path, origin),
        headers,
        body: framed.subarray(PREFIX),
      });
    context.signal?.throwIfAborted();
    return new ClientCall({ connection: channel.connection, origin, call, route, limit: maxMessageBytes }, framed);
  }

  return remoteService(dialect, {
    unary: async (call) => (await start(call)).one(),
    async *stream(call) {
      yield* (await start(call)).many();
    },
  });
}
