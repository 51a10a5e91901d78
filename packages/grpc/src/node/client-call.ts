// One outgoing gRPC call, on its HTTP/2 stream.
import type { ClientHttp2Stream, IncomingHttpHeaders } from "node:http2";
import { A2AError, type ErrorCode } from "@a2a-es/core";
import { connectionError, errorFromWire, invalidResponse, type OutgoingCall, ReadError } from "@a2a-es/core/binding";
import { headerOf } from "@a2a-es/core/node";
import type { Connection } from "./channel.js";
import type { GrpcRoute } from "./dialect.js";
import { type Frame, FrameReader, inflate } from "./framing.js";
import { errorFromTrailers } from "./status.js";
import { own, relay } from "./stream-owner.js";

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

interface CallSetup {
  connection: Connection;
  origin: string;
  route: GrpcRoute;
  call: OutgoingCall;
  limit: number;
}

export class ClientCall {
  static readonly #on = {
    response: relay((call: ClientCall, headers: IncomingHttpHeaders) => call.#onResponse(headers)),
    data: relay((call: ClientCall, chunk: Buffer) => call.#onData(chunk)),
    trailers: relay((call: ClientCall, trailers: IncomingHttpHeaders) => (call.#trailers = trailers)),
    error: relay((call: ClientCall, error: Error) => (call.#failure ??= error)),
    close: relay((call: ClientCall) => call.#onClose()),
  };

  readonly #stream: ClientHttp2Stream;
  readonly #reader: FrameReader;
  readonly #cancel = (): void => this.setup.connection.cancel(this.#stream);
  #headers: IncomingHttpHeaders = {};
  #trailers: IncomingHttpHeaders | undefined;
  #response: Frame | undefined;
  #failure: unknown;
  #afterClose: (() => void) | undefined;

  constructor(
    private readonly setup: CallSetup,
    request: Uint8Array,
  ) {
    const { connection, route, call, limit } = setup;
    const stream = connection.open(Object.assign({}, call.headers, CALL_HEADERS, { ":path": route.path }));
    this.#stream = stream;
    this.#reader = new FrameReader(limit);
    own(stream, this);
    const { response, trailers, error, close } = ClientCall.#on;
    stream.on("response", response).on("trailers", trailers).on("error", error).on("close", close);
    call.context.signal?.addEventListener("abort", this.#cancel);
    stream.end(request);
  }

  async one(): Promise<unknown> {
    this.#stream.on("data", ClientCall.#on.data);
    await new Promise<void>((resolve) => {
      this.#afterClose = resolve;
    });
    this.#checkStatus();
    if (!this.#response) throw invalidResponse("the call succeeded without a message");
    return this.#decode(this.#response);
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
    this.#afterClose = () => clearTimeout(timer);
    this.#stream.resume();
  }

  #onResponse(headers: IncomingHttpHeaders): void {
    this.#headers = headers;
    this.setup.call.onHeaders((name) => headerOf(headers, name));
    if (!headers["content-type"]?.startsWith("application/grpc")) this.#cancel();
  }

  #onData(chunk: Buffer): void {
    if (this.#failure) return;
    try {
      for (const each of this.#reader.push(chunk)) {
        if (this.#response) throw invalidResponse("more than one message");
        this.#response = each;
      }
    } catch (error) {
      this.#failure = error;
      this.#cancel();
    }
  }

  #onClose(): void {
    own(this.#stream, undefined);
    this.setup.connection.onClosed();
    this.setup.call.context.signal?.removeEventListener("abort", this.#cancel);
    this.#afterClose?.();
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
        this.setup.connection.isUnsent(this.#stream),
      );
    }
  }
}
