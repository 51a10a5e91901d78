import type { CallReply } from "@a2a-es/core";
import { essenceOf, type HttpReply, invalidResponse, tooLarge } from "@a2a-es/core/binding";
import { createParser, type EventSourceMessage } from "eventsource-parser";

export function isEventStream(reply: HttpReply): boolean {
  return reply.status === 200 && essenceOf(reply.header("content-type")) === "text/event-stream";
}

/** Events of other types, such as `ping`, are not for us. A few servers name each event after its payload. */
const OURS = /^(message|error|task|(status|artifact)[-_]?update)$/i;

/**
 * The JSON of each event, in any spelling that the HTML standard allows. An event that the stream's end cuts short is
 * dropped, as the standard says. `position` gets each event's id before the event is yielded.
 */
export async function* readEvents(
  chunks: AsyncIterable<Uint8Array>,
  limit: number,
  position?: CallReply,
): AsyncGenerator<unknown> {
  const events: EventSourceMessage[] = [];
  let overflowed = false;
  const parser = createParser({
    // The field's name and an id come on top of the data.
    maxBufferSize: limit + 1024,
    onEvent: (event) => events.push(event),
    onError: (error) => {
      overflowed ||= error.type === "max-buffer-size-exceeded";
    },
  });
  const decoder = new TextDecoder();
  let afterCarriageReturn = false;
  for await (const chunk of chunks) {
    let text = decoder.decode(chunk, { stream: true });
    if (text === "") continue;
    // The parser holds a final CR back in case LF follows, which would delay a stream whose lines end in CR alone.
    if (afterCarriageReturn && text.startsWith("\n")) text = text.slice(1);
    afterCarriageReturn = text.endsWith("\r");
    parser.feed(afterCarriageReturn ? `${text}\n` : text);
    for (const { event = "message", id, data } of events.splice(0)) {
      if (data.length > limit) throw tooLarge(limit);
      if (data === "" || !OURS.test(event)) continue;
      if (position) position.eventId = id;
      yield parse(data);
    }
    if (overflowed) throw tooLarge(limit);
  }
}

function parse(data: string): unknown {
  try {
    return JSON.parse(data);
  } catch (error) {
    throw invalidResponse(`an event is not JSON: ${(error as Error).message}`);
  }
}
