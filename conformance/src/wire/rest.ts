// The HTTP+JSON binding (section 11), read from the raw wire.
import { type Fields, fieldsOf } from "../json.js";
import { reasonOf } from "./errors.js";
import {
  type Exchange,
  newExchange,
  type Operation,
  type TlsSettings,
  type Transport,
  type WireCall,
} from "./exchange.js";
import { documentsOf, fetchText } from "./http.js";

export interface RestRoute {
  verb: string;
  path: string;
  query?: Fields;
  body?: unknown;
  /** What to send if `body` gets a 400, where the prose and the schema differ. */
  otherBody?: unknown;
}

export type RestRouter = (operation: Operation, params: Fields) => RestRoute;

export function restTransport(base: string, route: RestRouter, tls: TlsSettings | undefined): Transport {
  function attempt(call: WireCall, { verb, path, query = {}, body }: RestRoute): [Exchange, AsyncGenerator<unknown>] {
    const { operation, headers, signal } = call;
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&");
    const request = {
      method: verb,
      url: base.replace(/\/+$/, "") + path + (search && `?${search}`),
      headers: body === undefined ? { ...headers } : { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    };
    call.tamper?.(request);
    const exchange = newExchange(request, operation);
    call.record(exchange);
    return [exchange, restPayloads(exchange, documentsOf(exchange, fetchText(exchange, { signal, tls })))];
  }

  return {
    async *call(call) {
      const first = route(call.operation, call.params);
      const [exchange, payloads] = attempt(call, first);
      yield* payloads;
      // The schema subscribes with GET and the prose with POST, so a server may know either.
      if (call.operation === "subscribeToTask" && hasNoSuchRoute(exchange)) {
        exchange.operation = undefined;
        yield* attempt(call, { ...first, verb: "POST", body: {} })[1];
      } else if (first.otherBody !== undefined && exchange.response?.status === 400) {
        exchange.operation = undefined;
        yield* attempt(call, { ...first, body: first.otherBody })[1];
      }
    },
  };
}

/** A router that knows only POST may also take `ID:subscribe` for the id of a task to get. */
function hasNoSuchRoute({ response, error }: Exchange): boolean {
  const status = Number(response?.status);
  if (status !== 404) return status === 405 || status === 501;
  return !error || !reasonOf(error) || /:subscribe/.test(response?.body ?? "");
}

export async function* restPayloads(
  exchange: Exchange,
  documents: AsyncIterable<unknown>,
): AsyncGenerator<unknown, void> {
  const status = (): number => Number(exchange.response?.status);
  for await (const document of documents) {
    const { error } = fieldsOf(document);
    if (error === undefined && status() < 300) {
      yield document;
      continue;
    }
    // Inside a stream the HTTP status is already 200, and only the body can tell.
    const { code, message, details } = fieldsOf(error ?? document);
    exchange.error = { code: status() < 300 ? code : status(), message, details };
    return;
  }
  if (status() >= 300) exchange.error = { code: status(), message: undefined, details: undefined };
}
