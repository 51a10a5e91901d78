// The card over HTTP, cacheable as section 8.6 asks.
import { cardForBoth } from "@a2a-es/compat-v03";
import type { AgentCard, RequestHead } from "@a2a-es/core";
import { type HttpResponse, headerList, requestedVersion } from "@a2a-es/core/binding";
import { methodNotAllowed } from "@a2a-es/rest";

interface Rendition {
  body: string;
  etag: string;
}

const renditions = {
  pure: new WeakMap<AgentCard, Promise<Rendition>>(),
  both: new WeakMap<AgentCard, Promise<Rendition>>(),
};

async function render(card: unknown): Promise<Rendition> {
  const body = JSON.stringify(card);
  const digest = new DataView(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(body)));
  return { body, etag: `"${digest.getBigUint64(0).toString(36)}"` };
}

export async function cardResponse(request: RequestHead, card: AgentCard): Promise<HttpResponse> {
  if (request.method !== "GET" && request.method !== "HEAD") return methodNotAllowed(request, ["GET", "HEAD"]);
  // A caller that names no version may be of either generation.
  const form = requestedVersion(request) === "0.3" ? "both" : "pure";
  const rendition = renditions[form].get(card) ?? render(form === "both" ? cardForBoth(card) : card);
  renditions[form].set(card, rendition);
  const { body, etag } = await rendition;
  const headers = { etag, "cache-control": "public, max-age=300", vary: "A2A-Version, Origin" };
  const unchanged = headerList(request.header("if-none-match"))?.some(
    (tag) => tag === "*" || tag.replace(/^W\//, "") === etag,
  );
  return unchanged
    ? { status: 304, headers }
    : { status: 200, headers: { ...headers, "content-type": "application/json" }, body };
}
