// The card over HTTP, cacheable as section 8.6 asks.
import { cardForBoth } from "@a2a-es/compat-v03";
import type { AgentCard, RequestHead } from "@a2a-es/core";
import { type HttpResponse, headerList, requestedVersion, sha256 } from "@a2a-es/core/binding";
import { methodNotAllowed } from "@a2a-es/rest";
import type { Hosting } from "../card.js";

interface Rendition {
  body: string;
  etag: string;
  /** When this instance first published it. */
  modified: string;
}

const renditions = {
  pure: new WeakMap<AgentCard, Promise<Rendition>>(),
  both: new WeakMap<AgentCard, Promise<Rendition>>(),
};

async function render(unsigned: AgentCard, sign: Hosting["sign"]): Promise<Rendition> {
  const card = await sign(unsigned);
  // A signature's bytes differ each time that it is made, and all instances should agree on the tag.
  const stable = JSON.stringify([unsigned, card.signatures?.map((signature) => signature.protected)]);
  const digest = await sha256(stable);
  return {
    body: JSON.stringify(card),
    modified: new Date().toUTCString(),
    etag: `${card.signatures ? "W/" : ""}"${digest.slice(0, 16)}"`,
  };
}

export async function cardResponse(
  request: RequestHead,
  card: AgentCard,
  sign: Hosting["sign"],
): Promise<HttpResponse> {
  if (request.method !== "GET" && request.method !== "HEAD") return methodNotAllowed(request, ["GET", "HEAD"]);
  // A caller that names no version may be of either generation.
  const form = requestedVersion(request) === "0.3" ? "both" : "pure";
  const rendition = renditions[form].get(card) ?? render(form === "both" ? cardForBoth(card) : card, sign);
  renditions[form].set(card, rendition);
  const { body, etag, modified } = await rendition;
  const headers = {
    etag,
    "last-modified": modified,
    "cache-control": "public, max-age=300",
    vary: "A2A-Version, Origin",
  };
  const tags = headerList(request.header("if-none-match"));
  // Instances publish at different times, so only the very date that this one gave shows that nothing has changed.
  const unchanged = tags
    ? tags.some((tag) => tag === "*" || opaque(tag) === opaque(etag))
    : request.header("if-modified-since") === modified;
  return unchanged
    ? { status: 304, headers }
    : { status: 200, headers: { ...headers, "content-type": "application/json" }, body };
}

/** If-None-Match compares tags without regard to their weakness (RFC 9110, section 13.1.2). */
function opaque(tag: string): string {
  return tag.replace(/^W\//, "");
}
