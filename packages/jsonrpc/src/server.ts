import { A2AError } from "@a2a-es/core";
import {
  checkVersion,
  detailsOf,
  dialectForError,
  type Endpoint,
  errorHeaders,
  type HttpRequest,
  type HttpResponse,
  type IncomingCall,
  invoke,
  isObject,
  parseJson,
  printResponse,
  publicError,
  quoted,
  type Route,
  readJsonText,
  replyHeaders,
  spellingOf,
} from "@a2a-es/core/binding";
import { eventStream } from "@a2a-es/sse";
import type { JsonRpcDialect } from "./dialect.js";

/** These mean something to proxies and HTTP clients, so they keep their status. Other errors travel in a 200. */
const HTTP_LEVEL = new Set([401, 403, 413, 415, 429, 503]);

const NUMERIC_ID = /"id"\s*:\s*(-?\d[\d.eE+-]*)/g;
const PLAIN_TEXT = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };

/** The server half of the JSON-RPC binding (section 9). */
export function jsonRpcHandler(
  endpoint: Endpoint,
  dialects: readonly JsonRpcDialect[],
): (request: HttpRequest, call: IncomingCall) => Promise<HttpResponse> {
  const routes = new Map<string, Route<JsonRpcDialect>>();
  for (const dialect of dialects) {
    for (const operation of dialect.operations) routes.set(operation.name, { dialect, operation });
  }

  return async (request, call) => {
    // The id as JSON text; undefined for a notification.
    let id: string | undefined = "null";
    let route: Route<JsonRpcDialect> | undefined;
    try {
      await endpoint.admit(call);
      const text = await readJsonText(request, call, endpoint.maxMessageBytes);
      const envelope = asEnvelope(parseJson(text));
      id = idText(envelope.id, text) ?? id;
      const { method, params } = checkEnvelope(envelope);
      if (envelope.id === undefined) id = undefined;

      route = routes.get(method);
      if (!route) {
        checkVersion(endpoint, request);
        throw new A2AError("METHOD_NOT_FOUND", `There is no method ${quoted(method)}`);
      }
      const { dialect, operation } = route;
      const result = await invoke(endpoint, route, () => params ?? {}, call);
      if (id === undefined) return await acknowledge(route, result);

      const prefix = `{"jsonrpc":"2.0","id":${id},"result":`;
      const data = (value: unknown): string => `${prefix}${printResponse(operation, value)}}`;
      const response = operation.streaming
        ? await eventStream(result as AsyncIterable<unknown>, {
            endpoint,
            call,
            data,
            errorData: (error) => errorText(error, dialect, id),
          })
        : { status: 200, headers: { "content-type": "application/json" }, body: data(result) };
      replyHeaders(call, dialect, response.headers);
      return response;
    } catch (thrown) {
      const error = publicError(endpoint, thrown, call);
      const status = spellingOf(error).http;
      // A notification must get no JSON-RPC response (JSON-RPC 2.0, section 4.1), so HTTP alone tells of its failure.
      if (id === undefined) return { status, headers: { ...PLAIN_TEXT, ...errorHeaders(error) }, body: error.message };
      return {
        status: HTTP_LEVEL.has(status) ? status : 200,
        headers: { "content-type": "application/json", ...errorHeaders(error) },
        body: errorText(error, dialectForError(dialects, request, route), id),
      };
    }
  };
}

function invalid(problem: string): A2AError {
  return new A2AError("INVALID_REQUEST", problem);
}

function asEnvelope(json: unknown): Record<string, unknown> {
  if (isObject(json)) return json;
  throw invalid(
    Array.isArray(json)
      ? "Batches are not supported: send one request at a time"
      : "Expected a JSON-RPC request object",
  );
}

function checkEnvelope({ jsonrpc, method, params }: Record<string, unknown>): { method: string; params: unknown } {
  if (jsonrpc !== "2.0") throw invalid('jsonrpc: expected "2.0"');
  if (typeof method !== "string") throw invalid("method: expected a string");
  // JSON-RPC 2.0, section 4.2. Some clients write null for none.
  if (params !== undefined && typeof params !== "object") throw invalid("params: expected an object");
  return { method, params };
}

function idText(id: unknown, request: string): string | undefined {
  if (id === undefined) return undefined;
  if (id === null || typeof id === "string" || Number.isSafeInteger(id)) return JSON.stringify(id);
  if (typeof id !== "number") throw invalid("id: expected a string, a number or null");
  // A double may have lost digits of it, such as a 64-bit id's, so it is echoed as it was written.
  // Other members may be named id too, so all are read again as text and the parser says which is the request's.
  const written = JSON.parse(request.replace(NUMERIC_ID, '"id":"$1"')).id;
  return typeof written === "string" ? written : JSON.stringify(id);
}

/** A notification is carried out and gets no JSON-RPC response. A streaming one goes as far as its first event. */
async function acknowledge({ operation }: Route, result: unknown): Promise<HttpResponse> {
  if (operation.streaming) for await (const _ of result as AsyncIterable<unknown>) break;
  return { status: 204, headers: {} };
}

function errorText(error: A2AError, { errorData }: JsonRpcDialect, id = "null"): string {
  const details = detailsOf(error);
  const body = { code: spellingOf(error).jsonRpc, message: error.message, data: errorData?.(details) ?? details };
  return `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify(body)}}`;
}
