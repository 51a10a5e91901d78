// Plain gRPC, framed directly on node:http2.
import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { A2AError } from "@a2a-es/core";
import { type Endpoint, IncomingCall, invoke, publicError, quoted, replyHeaders } from "@a2a-es/core/binding";
import { NodeRequestHead, PacedWriter } from "@a2a-es/core/node";
import { decodeRequest, GRPC_V1, type GrpcDialect, type GrpcRoute, routesOf } from "./dialect.js";
import { type Frame, FrameReader, frame, inflate, malformed, notOneRequest } from "./framing.js";
import { errorTrailers } from "./status.js";
import { own, relay } from "./stream-owner.js";

const OK = { "grpc-status": "0" };
const TIMEOUT_UNITS: Record<string, number> = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };
const LONGEST_TIMER = 2 ** 31 - 1;

export function isGrpc(contentType: string | undefined): boolean {
  return contentType === "application/grpc" || contentType === "application/grpc+proto";
}

/** The server half of the gRPC binding (section 10): a listener for an HTTP/2 server's `stream` event. */
export function grpcHandler(
  endpoint: Endpoint,
  dialects: readonly GrpcDialect[] = [GRPC_V1],
): (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => void {
  const routes = new Map(routesOf(dialects).map((route) => [route.path, route]));
  return (stream, headers) => {
    const head = new NodeRequestHead(headers[":method"] ?? "", headers[":path"] ?? "", headers, stream.session?.socket);
    void new GrpcExchange(endpoint, stream, head).run(head.method === "POST" ? routes.get(head.path) : undefined);
  };
}

/** A request that is being read. */
interface Upload {
  reader: FrameReader;
  request: Frame | undefined;
  resolve(request: Frame): void;
  reject(error: unknown): void;
}

class GrpcExchange {
  static readonly #on = {
    data: relay((exchange: GrpcExchange, chunk: Buffer) => exchange.#onData(chunk)),
    end: relay((exchange: GrpcExchange) => exchange.#onEnd()),
    wantTrailers: relay((exchange: GrpcExchange) => exchange.stream.sendTrailers(exchange.#trailers)),
    close: relay((exchange: GrpcExchange) => exchange.#stop()),
    // A reset by the caller is reported as an error, and then as a close.
    error: (): void => {},
  };

  readonly #call: IncomingCall;
  #upload: Upload | undefined;
  #finished = false;
  #trailers: OutgoingHttpHeaders = OK;
  #writer: PacedWriter<Uint8Array> | undefined;
  #dialect: GrpcDialect | undefined;
  #deadline: NodeJS.Timeout | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly stream: ServerHttp2Stream,
    private readonly head: NodeRequestHead,
  ) {
    this.#call = new IncomingCall(head);
    own(stream, this);
    stream.on("error", GrpcExchange.#on.error).on("close", GrpcExchange.#on.close);
  }

  async run(route: GrpcRoute | undefined): Promise<void> {
    const { endpoint, head } = this;
    try {
      if (!route) throw new A2AError("METHOD_NOT_FOUND", `There is no method ${quoted(head.path)}`);
      const { operation, codec } = route;
      this.#dialect = route.dialect;
      this.#startDeadline();
      await endpoint.admit(this.#call);
      const { compressed, bytes } = await this.#readRequest();
      const message = compressed ? await inflate(bytes, head.header("grpc-encoding"), endpoint.maxMessageBytes) : bytes;
      if (this.#finished) return;
      this.#call.body = message;
      const result = await invoke(endpoint, route, () => decodeRequest(route, message), this.#call);
      const encode = (value: unknown): Uint8Array => frame(codec.response, operation.writeResponse(value));
      if (operation.streaming) await this.#writeStream(route, result as AsyncIterable<unknown>, encode);
      else this.#writeUnary(route, encode(result));
    } catch (error) {
      this.#finish(publicError(endpoint, error, this.#call));
    }
  }

  get #gone(): boolean {
    return this.#finished || this.stream.closed || this.stream.destroyed;
  }

  #startDeadline(): void {
    const timeout = this.head.header("grpc-timeout");
    if (timeout === undefined) return;
    const [, amount, unit = ""] = /^(\d{1,8})([HMSmun])$/.exec(timeout) ?? [];
    if (!amount) throw malformed(`grpc-timeout is ${quoted(timeout)}`);
    const delay = Number(amount) * (TIMEOUT_UNITS[unit] as number);
    if (delay > LONGEST_TIMER) return;
    this.#deadline = setTimeout(() => {
      this.#finish(new A2AError("DEADLINE_EXCEEDED", "The call's deadline has passed"));
      this.head.abort();
    }, delay);
  }

  #readRequest(): Promise<Frame> {
    return new Promise((resolve, reject) => {
      this.#upload = { reader: new FrameReader(this.endpoint.maxMessageBytes), request: undefined, resolve, reject };
      if (this.stream.readableEnded) this.#onEnd();
      else this.stream.on("data", GrpcExchange.#on.data).on("end", GrpcExchange.#on.end);
    });
  }

  #onData(chunk: Buffer): void {
    const upload = this.#upload;
    if (!upload) return;
    try {
      for (const each of upload.reader.push(chunk)) {
        if (upload.request) throw notOneRequest("more");
        upload.request = each;
      }
    } catch (error) {
      this.#upload = undefined;
      upload.reject(error);
    }
  }

  #onEnd(): void {
    if (!this.#upload) return;
    const { reader, request, resolve, reject } = this.#upload;
    this.#upload = undefined;
    if (reader.partial) reject(malformed("the request ended before its message did"));
    else if (request) resolve(request);
    else reject(notOneRequest("none"));
  }

  #respond({ dialect }: GrpcRoute): void {
    const headers = replyHeaders(this.#call, dialect, { "content-type": "application/grpc" });
    this.stream.respond(headers, { waitForTrailers: true, sendDate: false } as { waitForTrailers: true });
    this.stream.on("wantTrailers", GrpcExchange.#on.wantTrailers);
  }

  #writeUnary(route: GrpcRoute, response: Uint8Array): void {
    if (this.#gone) return;
    this.#respond(route);
    this.#finished = true;
    this.stream.end(response);
  }

  async #writeStream(
    route: GrpcRoute,
    events: AsyncIterable<unknown>,
    encode: (event: unknown) => Uint8Array,
  ): Promise<void> {
    for await (const event of events) {
      if (this.#gone) return;
      if (!this.#writer) {
        this.#respond(route);
        this.#writer = new PacedWriter<Uint8Array>(this.stream, Buffer.concat);
      }
      const behind = this.#writer.write(encode(event));
      if (behind) await behind;
    }
    this.#finish();
  }

  #finish(error?: A2AError): void {
    const { stream } = this;
    if (this.#gone) return;
    this.#finished = true;
    if (error) this.#trailers = errorTrailers(error, this.#dialect);
    if (this.#writer) {
      stream.end(this.#writer.take());
      return;
    }
    const headers = { "content-type": "application/grpc", "grpc-accept-encoding": "identity,gzip", ...this.#trailers };
    stream.respond(headers, { endStream: true });
    // Tells a caller that is still uploading to stop, once the answer is on its way.
    if (!stream.readableEnded) setImmediate(() => stream.close());
  }

  #stop(): void {
    own(this.stream, undefined);
    clearTimeout(this.#deadline);
    if (!this.#finished) this.head.abort();
    this.#finished = true;
  }
}
