import type { A2AError } from "@a2a-es/core";
import {
  type Endpoint,
  type HttpResponse,
  type IncomingCall,
  publicError,
  type StreamWrite,
} from "@a2a-es/core/binding";

export interface EventStreamOptions {
  endpoint: Endpoint;
  call: IncomingCall;
  /** An event's data, on one line. */
  data(event: unknown): string;
  /** The data of an error that comes after the stream has begun. */
  errorData(error: A2AError): string;
}

/** A `text/event-stream` response. It waits for the first event, so that an early error is an ordinary response. */
export async function eventStream(events: AsyncIterable<unknown>, options: EventStreamOptions): Promise<HttpResponse> {
  const { endpoint, call, data, errorData } = options;
  const iterator = events[Symbol.asyncIterator]();
  let step = await iterator.next();

  async function body(write: StreamWrite): Promise<void> {
    let idle = false;
    const keepAlive = setInterval(() => {
      // A reader that has gone is noticed by the loop below.
      if (idle) write(": keep-alive\n\n")?.catch(() => {});
      idle = true;
    }, endpoint.keepAliveMs / 2);
    try {
      for (; !step.done; step = await iterator.next()) {
        const id = call.reply.eventId;
        idle = false;
        const behind = write(`${id === undefined ? "" : `id: ${id}\n`}data: ${data(step.value)}\n\n`);
        if (behind) await behind;
      }
    } catch (error) {
      await write(`event: error\ndata: ${errorData(publicError(endpoint, error, call))}\n\n`);
    } finally {
      clearInterval(keepAlive);
      await iterator.return?.();
    }
  }

  // `no-transform` and `x-accel-buffering` stop compression middleware and nginx from holding events back.
  const headers = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  };
  return { status: 200, headers, body };
}
