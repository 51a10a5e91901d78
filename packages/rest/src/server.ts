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
  printResponse,
  publicError,
  quoted,
  readJsonText,
  replyHeaders,
  spellingOf,
} from "@a2a-es/core/binding";
import { eventStream } from "@a2a-es/sse";
import { REST_V1, type RestDialect } from "./dialect.js";
import { beginsWithVariable, type Resource, routerOf } from "./router.js";
import { fromHttp } from "./transcode.js";

/** Answers a request for `path`, which is relative to the agent's URL. Undefined when no rule has that path. */
export type RestHandler = (request: HttpRequest, path: string, call: IncomingCall) => Promise<HttpResponse> | undefined;

/** The server half of the REST binding (section 11). */
export function restHandler(endpoint: Endpoint, dialects: readonly RestDialect[]): RestHandler {
  const routers = dialects.map(routerOf);

  function find(path: string): Resource | undefined {
    // `/v1/tasks/x` is 0.3's path before it is that of a tenant named v1. The version check then names both.
    let fallback: Resource | undefined;
    for (const router of routers) {
      const resource = router(path);
      if (resource && !beginsWithVariable(resource)) return resource;
      fallback ??= resource;
    }
    return fallback;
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
      const data = (value: unknown): string => printResponse(operation, value);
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
    const resource = find(path);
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
