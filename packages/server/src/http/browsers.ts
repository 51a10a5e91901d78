// What web pages may do. By default nothing: a page must not drive an agent just because its visitor can reach it.
import { A2AError, type RequestHead } from "@a2a-es/core";
import { type HttpResponse, quoted } from "@a2a-es/core/binding";

export interface CorsOptions {
  /** Such as `https://app.example`, or `*` for every page. */
  origins: readonly string[] | "*";
}

const EXPOSED =
  "A2A-Extensions, X-A2A-Extensions, ETag, Retry-After, WWW-Authenticate, Grpc-Status, Grpc-Message, Grpc-Status-Details-Bin";

/** The origins as browsers write them, which is how they are compared. */
export function allowedOrigins({ origins }: CorsOptions): ReadonlySet<string> {
  return new Set([origins].flat().map((origin) => (origin === "*" ? origin : normalOrigin(origin))));
}

function normalOrigin(text: string): string {
  const url = /^[a-z][\w+.-]*:\/\/[^/?#*@]+\/?$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  // `url.origin` would be "null" for an app's or an extension's own scheme.
  if (url) return `${url.protocol}//${url.host}`;
  const expected = 'a scheme and a host with no path or wildcard, such as "https://app.example"';
  throw new TypeError(`Each of cors.origins must be ${expected}, not ${JSON.stringify(text)}`);
}

export function corsHeaders(
  request: RequestHead,
  allowed: ReadonlySet<string> | undefined,
): Record<string, string> | undefined {
  const origin = request.header("origin");
  if (!origin || !(allowed?.has(origin) || allowed?.has("*"))) return undefined;
  return {
    "access-control-allow-origin": origin,
    "access-control-expose-headers": EXPOSED,
    vary: "A2A-Version, Origin",
  };
}

/** It allows nothing by itself: a browser goes on only if `corsHeaders` has added its origin. */
export function preflight(request: RequestHead): HttpResponse {
  const headers = {
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers": request.header("access-control-request-headers") ?? "",
    "access-control-max-age": "7200",
  };
  return { status: 204, headers };
}

/**
 * A page whose own name has been pointed at this server (DNS rebinding) counts as the same origin, so CORS never sees
 * it. It gives itself away by a name that is not the agent's.
 */
export function rebindingError(request: RequestHead, ownHostname: string): A2AError | undefined {
  const origin = request.header("origin");
  // Its GETs carry no Origin. Behind a proxy the Host may be anything, so only a local agent goes by that alone.
  const unannounced =
    origin === undefined && request.method === "GET" && /^(localhost|127\.|\[::1\])/.test(ownHostname);
  if (origin === undefined && !unannounced) return undefined;
  const host = request.header("host") ?? "";
  const hostname = host.replace(/:\d+$/, "").toLowerCase();
  if (hostname === ownHostname || cannotBeRebound(hostname) || !(unannounced || origin?.endsWith(`://${host}`)))
    return undefined;
  // The card and the health checks are public.
  if (unannounced && /\/(\.well-known\/[\w-]+\.json|healthz|readyz)$/.test(request.path)) return undefined;
  return new A2AError(
    "PERMISSION_DENIED",
    `This agent is not published at ${quoted(hostname)}. If it should be, set its publicUrl`,
  );
}

function cannotBeRebound(hostname: string): boolean {
  return hostname === "localhost" || /^[\d.]*$|^\[/.test(hostname);
}
