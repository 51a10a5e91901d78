// Feeds a server straight from node:http or from node:http2's compatibility API.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Http2ServerRequest, Http2ServerResponse } from "node:http2";
import type { Readable, Writable } from "node:stream";
import { A2AError, type Logger } from "@a2a-es/core";
import type { HttpRequest, HttpResponse, StreamBody } from "@a2a-es/core/binding";
import { NodeRequestHead, PacedWriter, readBody } from "@a2a-es/core/node";

export type NodeRequest = IncomingMessage | Http2ServerRequest;
export type NodeResponse = ServerResponse | Http2ServerResponse;

/** How long a refused upload is still read and thrown away, so that its sender gets to see the refusal. */
const LINGER_MS = 5000;

export function cutShort(): A2AError {
  return new A2AError("INVALID_REQUEST", "The request ended before its body did");
}

/** For a fault that is past being put in a response. */
export function breakOff(response: NodeResponse, logger: Logger, error: unknown): void {
  logger.error("A response could not be sent", { error });
  response.destroy();
}

const ENCODE_ONCE_ABOVE = 64 * 1024;
const utf8 = new TextEncoder();

/** Node.js goes over a string once for its length and once more to send it. A long one is encoded in a single pass. */
function sendable(text: string): string | Buffer {
  if (text.length < ENCODE_ONCE_ABOVE) return text;
  const bytes = Buffer.allocUnsafeSlow(text.length);
  const { read, written } = utf8.encodeInto(text, bytes);
  return read === text.length ? bytes : Buffer.concat([bytes.subarray(0, written), Buffer.from(text.slice(read))]);
}

export class Exchange extends NodeRequestHead implements HttpRequest {
  #answered = false;

  /** `target` is the path and query, where a host has changed the request's own. */
  constructor(
    private readonly request: NodeRequest,
    private readonly response: NodeResponse,
    target = request.url ?? "",
  ) {
    super(request.method ?? "", target, request.headers, request.socket);
    response.on("close", () => this.#answered || this.abort());
  }

  body(limit: number): Promise<Uint8Array> {
    return this.readFrom(this.request, limit);
  }

  protected readFrom(stream: Readable, limit: number): Promise<Uint8Array> {
    return readBody(stream, this.request.headers["content-length"], limit).catch((error) => {
      throw error instanceof A2AError ? error : cutShort();
    });
  }

  send({ status, headers, body }: HttpResponse): void {
    const response = this.response as ServerResponse;
    const whole = typeof body === "string" ? sendable(body) : undefined;
    if (whole !== undefined) headers["content-length"] = String(Buffer.byteLength(whole));
    response.writeHead(status, headers);
    if (typeof body === "function") {
      void this.#stream(body, response);
      return;
    }
    this.#answered = true;
    response.end(whole);
    if (status >= 400 && !this.request.complete) this.#discardUpload();
  }

  async #stream(body: StreamBody, response: Writable): Promise<void> {
    const writer = new PacedWriter<string>(response, (pieces) => pieces.join(""));
    try {
      // A caller that left while the stream was being prepared is not noticed by the writer.
      await body((text) => (this.aborted ? Promise.reject(this.signal.reason) : writer.write(text)));
      this.#answered = true;
      response.end(writer.take());
    } catch {
      response.destroy();
    }
  }

  #discardUpload(): void {
    const { request } = this;
    request.resume();
    const timer = setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
    request.on("close", () => clearTimeout(timer));
  }
}
