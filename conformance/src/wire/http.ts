// Plain HTTP with nothing added and nothing forgiven: no redirects, no retries, no decompression.
import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { createParser } from "eventsource-parser";
import { parseJson } from "../json.js";
import { demand, messageOf, Runaway, Violation } from "../outcomes.js";
import { type Exchange, MAX_ANSWER_BYTES, mediaTypeOf, type TlsSettings } from "./exchange.js";

export interface HttpSettings {
  signal: AbortSignal;
  tls?: TlsSettings;
}

/** Sends the exchange's request, and yields the text of the answer as it comes, recording it. */
export async function* fetchText(exchange: Exchange, { signal, tls }: HttpSettings): AsyncGenerator<string, void> {
  const { method, url, headers, body } = exchange.request;
  const send = url.startsWith("https:") ? httpsRequest : httpRequest;
  // A connection of its own, so that one answer's bad framing cannot be blamed on the next.
  const request = send(url, { ...tls, method, headers, signal, agent: false });
  // Failures surface in the reads below.
  request.on("error", () => {});
  try {
    request.end(body);
    const [incoming] = (await once(request, "response")) as [IncomingMessage];
    const received = Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]);
    const response = { status: incoming.statusCode ?? 0, headers: Object.fromEntries(received), body: "" };
    exchange.response = response;
    const decoder = new TextDecoder("utf-8", { fatal: true });
    for await (const bytes of incoming) {
      const text = decoder.decode(bytes, { stream: true });
      response.body += text;
      if (response.body.length > MAX_ANSWER_BYTES) throw flood(exchange, `${MAX_ANSWER_BYTES} bytes`);
      yield text;
    }
  } catch (error) {
    if (signal.aborted) throw signal.reason;
    throw error instanceof Violation
      ? error
      : new Violation("a whole HTTP answer in UTF-8", messageOf(error), exchange);
  } finally {
    request.destroy();
  }
}

/** Drops what a flood has left on the exchange, which outlives the check. */
export function flood(exchange: Exchange, limit: string): Runaway {
  exchange.documents = [];
  exchange.payloads = [];
  if (exchange.response) exchange.response.body = Buffer.from(exchange.response.body.slice(0, 2000)).toString();
  return new Runaway("an answer that ends", `more than ${limit}`, exchange);
}

export async function fetchWhole(exchange: Exchange, settings: HttpSettings): Promise<void> {
  for await (const _ of fetchText(exchange, settings));
}

/** The JSON documents of an answer: one for each event of a stream, or else the body, if it has one. */
export async function* documentsOf(
  exchange: Exchange,
  chunks: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<unknown, void> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data !== "" && events.push(data) });
  const isStream = (): boolean => mediaTypeOf(exchange.response) === "text/event-stream";
  let previous = "";
  for await (const chunk of chunks) {
    // A line may end in CR alone, which the parser would hold back until it saw what follows.
    const text = previous.endsWith("\r") ? chunk.replace(/^\n/, "") : chunk;
    if (isStream()) parser.feed(text.replace(/\r\n?/g, "\n"));
    previous = chunk || previous;
    for (const data of events.splice(0)) yield readDocument(exchange, data);
  }
  const { status = 0, body = "" } = exchange.response ?? {};
  if (isStream() || body === "") return;
  // A gateway's refusal may be any page. Its status speaks for it.
  if (Number(status) < 300 || parseJson(body) !== undefined) yield readDocument(exchange, body);
}

function readDocument(exchange: Exchange, text: string): unknown {
  const document = parseJson(text);
  demand(document !== undefined, "JSON", text, exchange);
  exchange.documents.push(document);
  return document;
}
