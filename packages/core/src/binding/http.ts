// The HTTP boundary as plain types, so that a binding runs on node:http and on fetch alike.
import { A2AError } from "../errors.js";
import type { RequestHead } from "../service.js";

export interface HttpRequest extends RequestHead {
  /** The whole body. Rejects with MESSAGE_TOO_LARGE as soon as it is known to exceed `limit` bytes. */
  body(limit: number): Promise<Uint8Array>;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string>;
  body?: string | StreamBody;
}

/** Writes a body piece by piece, and settles when it is complete. */
export type StreamBody = (write: StreamWrite) => Promise<void>;

/** Gives a promise when the reader is behind: wait for it. It rejects once the reader is gone. */
export type StreamWrite = (text: string) => Promise<void> | undefined;

/** Sends one request, and follows no redirect. */
export type HttpClient = (call: HttpCall) => Promise<HttpReply>;

export interface HttpCall {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** Lets a browser follow redirects itself, as it will not reveal them. Only for a request without credentials. */
  mayRedirect?: boolean;
}

export interface HttpReply {
  status: number;
  header(name: string): string | undefined;
  body(limit: number): Promise<Uint8Array>;
  /** The body as it arrives. Leaving the loop early closes it. */
  chunks(): AsyncIterable<Uint8Array>;
}

/** The default limit on a message that we receive, as a server or as a client. */
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

export function tooLarge(limit: number): A2AError {
  return new A2AError("MESSAGE_TOO_LARGE", `The message is larger than the limit of ${limit} bytes (maxMessageBytes)`);
}

/** A Content-Type or a part's media type, without its parameters. */
export function essenceOf(mediaType = ""): string {
  const end = mediaType.indexOf(";");
  return (end < 0 ? mediaType : mediaType.slice(0, end)).trim().toLowerCase();
}

/** Reads the body of a fetch `Request` or `Response` within a limit. */
export async function readWebBody(message: Request | Response, limit: number): Promise<Uint8Array> {
  const declared = Number(message.headers.get("content-length") ?? Number.NaN);
  if (declared > limit) {
    await message.body?.cancel();
    throw tooLarge(limit);
  }
  // HTTP holds a body to its declared length. Counting it through a stream would cost more than the rest of a call.
  if (declared >= 0 && "method" in message && !message.headers.has("content-encoding")) {
    const bytes = new Uint8Array(await message.arrayBuffer());
    if (bytes.length > limit) throw tooLarge(limit);
    return bytes;
  }
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > limit) controller.error(tooLarge(limit));
      else controller.enqueue(chunk);
    },
  });
  try {
    return new Uint8Array(await new Response(message.body?.pipeThrough(counter)).arrayBuffer());
  } catch (error) {
    // Browsers replace the stream's own error with a TypeError.
    throw size > limit ? tooLarge(limit) : error;
  }
}
