import { A2AError, type RequestHead } from "@a2a-es/core";
import {
  dialectForError,
  type Endpoint,
  errorHeaders,
  essenceOf,
  type HttpRequest,
  type HttpResponse,
  type IncomingCall,
  invoke,
  parseJson,
  publicError,
  quoted,
  readJsonText,
  replyHeaders,
  requestedVersion,
  spellingOf,
} from "@a2a-es/core/binding";
import { eventStream } from "@a2a-es/sse";
import { REST_V1, type RestDialect } from "./dialect.js";
import { type Resource, routerOf } from "./router.js";
import { fromHttp } from "./transcode.js";

/** Answers a request for `path`, which is relative to the agent's URL. Undefined when no rule has that path. */
export type RestHandler = (request: HttpRequest, path: string, call: IncomingCall) => Promise<HttpResponse> | undefined;

/** The server half of the REST binding (section 11). */
export function restHandler(endpoint: Endpoint, dialects: readonly RestDialect[]): RestHandler {
  const routers = new Map(dialects.map((dialect) => [dialect.version, routerOf(dialect)]));

  function find(request: HttpRequest, path: string): Resource | undefined {
    // A path of another version is still found, so that the error can name both.
    let resource = routers.get(requestedVersion(request))?.(path);
    for (const router of routers.values()) resource ??= router(path);
    return resource;
  }

  async function answer(
    resource: Resource,
    request: HttpRequest,
    path: string,
    call: IncomingCall,
  ): Promise<HttpResponse> {
    const route = resource.get(request.method);
    if (!route) return methodNotAllowed(request, [...resource.keys()]);
    const { dialect, operation, rule } = route;
    try {
      await endpoint.admit(call);
      const text = rule.body ? await readJsonText(request, call, endpoint.maxMessageBytes) : "";
      const input = (): unknown => fromHttp(route, { path, query: request.query }, text === "" ? {} : parseJson(text));
      const result = await invoke(endpoint, route, input, call);
      const data = (value: unknown): string => JSON.stringify(operation.writeResponse(value));
      const errorData = (error: A2AError): string => JSON.stringify(dialect.writeError(error));
      const response = operation.streaming
        ? await eventStream(result as AsyncIterable<unknown>, { endpoint, call, data, errorData })
        : { status: 200, headers: jsonHeaders(request, dialect), body: data(result) };
      replyHeaders(call, dialect, response.headers);
      return response;
    } catch (error) {
      return errorResponse(request, publicError(endpoint, error, call), dialectForError(dialects, request, route));
    }
  }

  return (request, path, call) => {
    const resource = find(request, path);
    return resource && answer(resource, request, path, call);
  };
}

export function errorResponse(request: RequestHead, error: A2AError, dialect = REST_V1): HttpResponse {
  const headers = { ...jsonHeaders(request, dialect), ...errorHeaders(error) };
  return { status: spellingOf(error, dialect).http, headers, body: JSON.stringify(dialect.writeError(error)) };
}

export function methodNotAllowed(request: RequestHead, allowed: string[]): HttpResponse {
  const message = `${quoted(request.path)} takes ${allowed.join(" or ")}, not ${request.method}`;
  const response = errorResponse(request, new A2AError("METHOD_NOT_FOUND", message, { httpStatus: 405 }));
  response.headers.allow = allowed.join(", ");
  return response;
}

function jsonHeaders(request: RequestHead, { mediaType }: RestDialect): Record<string, string> {
  const accept = request.header("accept") ?? "";
  const plain = accept.includes("application/json") || essenceOf(request.header("content-type")) === "application/json";
  // Tasks change and belong to one caller: no cache may keep them.
  return {
    "content-type": plain && !accept.includes(mediaType) ? "application/json" : mediaType,
    "cache-control": "no-store",
  };
}
