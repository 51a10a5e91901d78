import type { ClientHttp2Stream, IncomingHttpHeaders } from "node:http2";
import type { ConnectionOptions } from "node:tls";
import { A2AError, type A2AService, type ErrorCode } from "@a2a-es/core";
import {
  connectionError,
  errorFromWire,
  invalidResponse,
  MAX_MESSAGE_BYTES,
  type Operation,
  type OutgoingCall,
  ReadError,
  remoteService,
} from "@a2a-es/core/binding";
import { headerOf } from "@a2a-es/core/node";
import { Channel } from "./channel.js";
import { GRPC_V1, type GrpcDialect, type GrpcRoute, routesOf } from "./dialect.js";
import { type Frame, FrameReader, frame, inflate, PREFIX } from "./framing.js";
import { errorFromTrailers } from "./status.js";

const TRAILERS_WAIT_MS = 50;
/** For a proxy's answer, which has no gRPC status (gRPC's doc/http-grpc-status-mapping.md). */
const CODES_BY_HTTP: Record<number, ErrorCode> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "METHOD_NOT_FOUND",
  429: "UNAVAILABLE",
  502: "UNAVAILABLE",
  503: "UNAVAILABLE",
  504: "UNAVAILABLE",
};
const CALL_HEADERS = {
  ":method": "POST",
  "content-type": "application/grpc",
  "grpc-accept-encoding": "gzip",
  te: "trailers",
};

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

  async function start(call: OutgoingCall): Promise<GrpcCall> {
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
    return new GrpcCall({ channel, origin, call, route, limit: maxMessageBytes }, framed);
  }

  return remoteService(dialect, {
    unary: async (call) => (await start(call)).one(),
    async *stream(call) {
      yield* (await start(call)).many();
    },
  });
}

interface CallSetup {
  channel: Channel;
  origin: string;
  route: GrpcRoute;
  call: OutgoingCall;
  limit: number;
}

class GrpcCall {
  readonly #stream: ClientHttp2Stream;
  readonly #unsent: () => boolean;
  readonly #cancel: () => void;
  readonly #reader: FrameReader;
  #headers: IncomingHttpHeaders = {};
  #trailers: IncomingHttpHeaders | undefined;
  #failure: unknown;

  constructor(
    private readonly setup: CallSetup,
    request: Uint8Array,
  ) {
    const { channel, route, call, limit } = setup;
    const { stream, unsent, cancel } = channel.open(
      Object.assign({}, call.headers, CALL_HEADERS, { ":path": route.path }),
    );
    this.#stream = stream;
    this.#unsent = unsent;
    this.#cancel = cancel;
    this.#reader = new FrameReader(limit);
    stream.on("response", (headers) => {
      this.#headers = headers;
      call.onHeaders((name) => headerOf(headers, name));
      if (!headers["content-type"]?.startsWith("application/grpc")) this.#cancel();
    });
    stream.on("trailers", (trailers) => {
      this.#trailers = trailers;
    });
    stream.on("error", (error) => {
      this.#failure ??= error;
    });
    const { signal } = call.context;
    if (signal) {
      signal.addEventListener("abort", this.#cancel);
      stream.on("close", () => signal.removeEventListener("abort", this.#cancel));
    }
    stream.end(request);
  }

  async one(): Promise<unknown> {
    const frames: Frame[] = [];
    this.#stream.on("data", (chunk: Buffer) => {
      try {
        if (!this.#failure && frames.push(...this.#reader.push(chunk)) > 1)
          throw invalidResponse("more than one message");
      } catch (error) {
        this.#failure = error;
        this.#cancel();
      }
    });
    await new Promise((resolve) => this.#stream.on("close", resolve));
    this.#checkStatus();
    if (!frames[0]) throw invalidResponse("the call succeeded without a message");
    return this.#decode(frames[0]);
  }

  async *many(): AsyncIterable<unknown> {
    try {
      for await (const chunk of this.#stream.iterator({ destroyOnReturn: false })) {
        for (const each of this.#reader.push(chunk)) yield this.#decode(each);
      }
    } catch (error) {
      if (error instanceof ReadError) throw error;
      this.#failure ??= error;
    } finally {
      this.#leave();
    }
    this.#checkStatus();
  }

  /** A reader that leaves at the last event is only a moment ahead of the trailers, which save a reset. */
  #leave(): void {
    if (this.#stream.destroyed) return;
    const timer = setTimeout(this.#cancel, TRAILERS_WAIT_MS);
    this.#stream.on("close", () => clearTimeout(timer)).resume();
  }

  #decode({ compressed, bytes }: Frame): unknown {
    const { route, limit } = this.setup;
    if (!compressed) return route.codec.response.decode(bytes);
    return inflate(bytes, headerOf(this.#headers, "grpc-encoding"), limit).then(route.codec.response.decode);
  }

  #checkStatus(): void {
    const header = (name: string): string | undefined =>
      headerOf(this.#trailers ?? {}, name) ?? headerOf(this.#headers, name);
    const status = header("grpc-status");
    const http = Number(this.#headers[":status"] ?? 200);
    if (status !== undefined && status !== "0") throw errorFromTrailers(header, this.setup.route);
    if (http !== 200) {
      const message = `The agent answered HTTP ${http} to a gRPC call`;
      throw errorFromWire({ code: CODES_BY_HTTP[http] ?? "INTERNAL", header, message });
    }
    if (this.#failure instanceof A2AError) {
      throw this.#failure.code === "INTERNAL" ? invalidResponse(this.#failure.message) : this.#failure;
    }
    if (status === undefined || this.#reader.partial) {
      throw connectionError(
        this.setup.origin,
        this.#failure ?? new Error("the call ended without a gRPC status"),
        this.#unsent(),
      );
    }
  }
}
