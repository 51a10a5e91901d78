// Sends each HTTP request to the card, the health checks, JSON-RPC or REST, which all live under one URL.
import { A2AError, type RequestHead } from "@a2a-es/core";
import {
  type Endpoint,
  type HttpRequest,
  type HttpResponse,
  IncomingCall,
  publicError,
  quoted,
} from "@a2a-es/core/binding";
import { type JsonRpcDialect, jsonRpcHandler } from "@a2a-es/jsonrpc";
import { errorResponse, methodNotAllowed, type RestDialect, restHandler } from "@a2a-es/rest";
import type { Hosting } from "../card.js";
import type { ServerOptions } from "../options.js";
import type { Site } from "../site.js";
import type { Tenants } from "../tenants.js";
import { corsHeaders, preflight, rebindingError } from "./browsers.js";
import { cardResponse } from "./card-response.js";
import { healthResponse } from "./health.js";

const CARD_PATH = /^(?:\/([^/]+))?\/\.well-known\/agent(?:-card)?\.json$/;

export interface RouterSetup {
  endpoint: Endpoint;
  dialects: { jsonRpc: readonly JsonRpcDialect[]; rest: readonly RestDialect[] };
  hosting: Hosting;
  tenants: Tenants;
  /** The origins whose pages may call. */
  cors: ReadonlySet<string> | undefined;
  routes: ServerOptions["routes"];
  siteFor(tenant: string | undefined): Site | undefined | Promise<Site | undefined>;
  /** Why the server should be sent no calls now, if it should not. */
  unreadiness(): Promise<string | undefined>;
}

export interface HttpRouter {
  handle(request: HttpRequest): Promise<HttpResponse> | undefined;
  corsHeaders(request: RequestHead): Record<string, string> | undefined;
}

export function httpRouter({
  endpoint,
  dialects,
  hosting,
  tenants,
  cors,
  routes,
  siteFor,
  unreadiness,
}: RouterSetup): HttpRouter {
  const { base } = hosting;
  const jsonRpc = jsonRpcHandler(endpoint, dialects.jsonRpc);
  const rest = restHandler(endpoint, dialects.rest);
  const { origin, hostname } = new URL(base);
  const prefix = base.slice(origin.length);

  /** Some hosts strip the path that they mount an agent under, and some do not. */
  function relativePath({ path }: HttpRequest): string {
    return prefix !== "" && (path === prefix || path.startsWith(`${prefix}/`)) ? path.slice(prefix.length) : path;
  }

  function route(request: HttpRequest): Promise<HttpResponse> | undefined {
    const own = routes?.(request);
    if (own) return own;
    const path = relativePath(request);
    if (path === "/healthz") return healthResponse(request);
    if (path === "/readyz") return healthResponse(request, unreadiness);
    const card = path.endsWith(".json") && CARD_PATH.exec(path);
    if (card) return serveCard(request, card[1] && decodeSegment(card[1]));
    const call = new IncomingCall(request, prefix + path);
    return toBinding(request, path, call) ?? (tenants.any ? underTenant(request, path, call) : undefined);
  }

  function toBinding(request: HttpRequest, path: string, call: IncomingCall): Promise<HttpResponse> | undefined {
    if (path !== "/" && path !== "") return rest(request, path, call);
    return request.method === "POST" ? jsonRpc(request, call) : Promise.resolve(methodNotAllowed(request, ["POST"]));
  }

  /** All that an agent answers at the root, a tenant answers under its name. */
  function underTenant(request: HttpRequest, path: string, call: IncomingCall): Promise<HttpResponse> | undefined {
    const [, tenant, inner = ""] = /^\/([^/]+)(.*)$/s.exec(path) ?? [];
    // Anything but JSON-RPC at a bare name is more likely meant for the host's own routes.
    if (!tenant || (inner.length <= 1 && request.method !== "POST")) return undefined;
    call.tenant = decodeSegment(tenant);
    return toBinding(request, inner, call);
  }

  async function serveCard(request: HttpRequest, tenant: string | undefined): Promise<HttpResponse> {
    try {
      const site = await siteFor(tenant);
      if (!site || (site.visibleTo && !(await maySee(site, request, tenant)))) return notFound(request);
      const response = await cardResponse(request, site.card, hosting.sign);
      if (site.visibleTo) response.headers["cache-control"] = "private, no-cache";
      return response;
    } catch (error) {
      return errorResponse(request, publicError(endpoint, error));
    }
  }

  /** A caller that cannot be admitted gets no challenge, which would show that there is a card. */
  async function maySee({ visibleTo }: Site, request: HttpRequest, tenant: string | undefined): Promise<boolean> {
    const call = new IncomingCall(request, prefix + relativePath(request));
    try {
      await endpoint.admit(call);
    } catch (error) {
      if (!(error instanceof A2AError) || error.code !== "UNAUTHENTICATED") throw error;
    }
    return (call.principal?.tenant ?? tenant) === tenant && visibleTo?.(call.principal) !== false;
  }

  return {
    corsHeaders: (request) => corsHeaders(request, cors),
    handle(request) {
      const refusal = rebindingError(request, hostname);
      if (refusal) return Promise.resolve(errorResponse(request, refusal));
      if (request.header("origin") === undefined) return route(request);
      const response = cors && request.method === "OPTIONS" ? Promise.resolve(preflight(request)) : route(request);
      return response?.then((each) => ({ ...each, headers: { ...each.headers, ...corsHeaders(request, cors) } }));
    },
  };
}

/** The answer for a path that is not the agent's, from a host that has nothing else to serve. */
export function notFound(request: RequestHead): HttpResponse {
  const message = `Nothing is served at ${quoted(request.path)}. The agent's card is at /.well-known/agent-card.json`;
  return errorResponse(request, new A2AError("METHOD_NOT_FOUND", message));
}

/** A segment that is not percent-encoded UTF-8 stands for itself. */
function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
