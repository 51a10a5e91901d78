// The service on a grpc-js server.
import { once } from "node:events";
import type { A2AError } from "@a2a-es/core";
import { type Endpoint, errorHeaders, IncomingCall, invoke, publicError, replyHeaders } from "@a2a-es/core/binding";
import { NodeRequestHead } from "@a2a-es/core/node";
import {
  Metadata,
  type MethodDefinition,
  type Server,
  type ServerUnaryCall,
  type ServerWritableStream,
  type StatusObject,
  type sendUnaryData,
} from "@grpc/grpc-js";
import { decodeRequest, GRPC_V1, type GrpcDialect, type GrpcRoute, routesOf } from "./dialect.js";
import { DETAILS_HEADER, statusBytes, statusOf } from "./status.js";

type Call = ServerUnaryCall<Buffer, Buffer> | ServerWritableStream<Buffer, Buffer>;

/** Bytes pass through grpc-js untouched, so that a bad message gets the protocol's error rather than its own. */
const same = (bytes: Buffer): Buffer => bytes;

/**
 * Adds an agent to a grpc-js server of your own. Give that server a `grpc.max_receive_message_length`: its default is
 * 4 MiB.
 *
 * ```ts
 * addToGrpcServer(grpcServer, server.endpoint);
 * ```
 */
export function addToGrpcServer(
  server: Server,
  endpoint: Endpoint,
  dialects: readonly GrpcDialect[] = [GRPC_V1],
): void {
  for (const route of routesOf(dialects)) {
    const definition: MethodDefinition<Buffer, Buffer> = {
      path: route.path,
      requestStream: false,
      responseStream: route.operation.streaming,
      requestSerialize: same,
      requestDeserialize: same,
      responseSerialize: same,
      responseDeserialize: same,
    };
    const handler = (source: Call, done?: sendUnaryData<Buffer>): void => void answer(endpoint, route, source, done);
    server.addService({ [route.path]: definition }, { [route.path]: handler });
  }
}

async function answer(endpoint: Endpoint, route: GrpcRoute, source: Call, done?: sendUnaryData<Buffer>): Promise<void> {
  const { dialect, operation, codec } = route;
  const head = new NodeRequestHead("POST", route.path, source.metadata.toHttp2Headers() as Record<string, string[]>);
  const call = new IncomingCall(head);
  const stream = source as ServerWritableStream<Buffer, Buffer>;
  source.on("cancelled", () => head.abort());
  try {
    await endpoint.admit(call);
    call.body = source.request;
    const result = await invoke(endpoint, route, () => decodeRequest(route, source.request), call);
    const encode = (value: unknown): Buffer => Buffer.from(codec.response.encode(operation.writeResponse(value)));
    source.sendMetadata(Metadata.fromHttp2Headers(replyHeaders(call, dialect, {})));
    if (done) return done(null, encode(result));
    for await (const event of result as AsyncIterable<unknown>) {
      if (!stream.write(encode(event))) await once(stream, "drain", { signal: call.signal });
    }
    stream.end();
  } catch (error) {
    const status = grpcStatus(publicError(endpoint, error, call), dialect);
    if (done) done(status);
    else stream.emit("error", status);
  }
}

function grpcStatus(error: A2AError, dialect: GrpcDialect): StatusObject {
  const status = statusOf(error, dialect);
  const metadata = Metadata.fromHttp2Headers(errorHeaders(error));
  metadata.set(DETAILS_HEADER, statusBytes(status));
  return { code: status.code, details: status.message, metadata };
}
