// The adapter for hosts that speak Request and Response.
import { type HttpRequest, type HttpResponse, LazyAbort, readWebBody, type StreamBody } from "@a2a-es/core/binding";
import { notFound } from "./router.js";

const BUFFERED_BYTES = 64 * 1024;

class FetchRequest extends LazyAbort implements HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly query: string;
  readonly #host: string;
  #linked = false;

  constructor(private readonly source: Request) {
    super();
    const { host, pathname, search } = new URL(source.url);
    this.method = source.method;
    this.path = pathname;
    this.query = search.slice(1);
    this.#host = host;
  }

  /** Some hosts make the request's own signal only when it is asked for, and most calls need none. */
  override get signal(): AbortSignal {
    if (!this.#linked) {
      this.#linked = true;
      const { signal } = this.source;
      // The caller may have left by now.
      if (signal.aborted) this.abort();
      else signal.addEventListener("abort", () => this.abort());
    }
    return super.signal;
  }

  header(name: string): string | undefined {
    // Over HTTP/2 the host is in the URL alone.
    return this.source.headers.get(name) ?? (name === "host" ? this.#host : undefined);
  }

  body(limit: number): Promise<Uint8Array> {
    return readWebBody(this.source, limit);
  }
}

export function fetchHandler(
  handle: (request: HttpRequest) => Promise<HttpResponse> | undefined,
): (request: Request) => Promise<Response> {
  return async (source) => {
    const request = new FetchRequest(source);
    const { status, headers, body } = (await handle(request)) ?? notFound(request);
    return new Response(typeof body === "function" ? readable(body, request) : body, { status, headers });
  };
}

function readable(body: StreamBody, request: FetchRequest): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  let full: Promise<void> | undefined;
  let resume: (() => void) | undefined;
  const release = (): void => {
    resume?.();
    full = undefined;
  };
  request.signal.addEventListener("abort", release);
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      const write = (text: string): Promise<void> | undefined => {
        if (request.aborted) return Promise.reject(new Error("The reader has gone"));
        controller.enqueue(encoder.encode(text));
        if ((controller.desiredSize ?? 0) > 0) return undefined;
        full ??= new Promise((resolve) => {
          resume = resolve;
        });
        return full;
      };
      body(write)
        .then(() => controller.close())
        .catch((error) => controller.error(error));
    },
    pull: release,
    cancel: () => request.abort(),
  };
  return new ReadableStream(source, { highWaterMark: BUFFERED_BYTES, size: (chunk) => chunk.length });
}
