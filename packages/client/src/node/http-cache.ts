// A private HTTP cache for cards (section 8.6.2). Browsers have their own.
import type { HttpClient, HttpReply } from "@a2a-es/core/binding";
import CachePolicy from "http-cache-semantics";
import { MAX_CARD_BYTES } from "../discovery.js";

const MAX_ENTRIES = 256;
const MAX_ENTRY_BYTES = 256 * 1024;
const CACHING_HEADERS = ["age", "cache-control", "date", "etag", "expires", "last-modified", "pragma", "vary"];

/** Least recently stored first. */
const entries = new Map<string, { policy: CachePolicy; bytes: Uint8Array }>();

export function cached(http: HttpClient): HttpClient {
  return async (call) => {
    // Callers with different credentials never share an entry, whatever the response's Vary says.
    const key = JSON.stringify([call.url, call.headers]);
    const request = { url: call.url, method: call.method, headers: call.headers };
    const entry = entries.get(key);
    if (entry?.policy.satisfiesWithoutRevalidation(request)) return replyOf(entry.bytes);

    const headers = (entry?.policy.revalidationHeaders(request) ?? call.headers) as Record<string, string>;
    const reply = await http({ ...call, headers });
    const present = CACHING_HEADERS.map((name) => [name, reply.header(name)]).filter(([, value]) => value);
    const response = { status: reply.status, headers: Object.fromEntries(present) };
    const unchanged = reply.status === 304 ? entry : undefined;
    entries.delete(key);
    if (reply.status !== 200 && !unchanged) return reply;

    const received = await reply.body(MAX_CARD_BYTES);
    const bytes = unchanged?.bytes ?? received;
    const policy =
      unchanged?.policy.revalidatedPolicy(request, response).policy ??
      new CachePolicy(request, response, { shared: false });
    if (policy.storable() && bytes.length <= MAX_ENTRY_BYTES) entries.set(key, { policy, bytes });
    if (entries.size > MAX_ENTRIES) entries.delete(entries.keys().next().value as string);
    return replyOf(bytes);
  };
}

function replyOf(bytes: Uint8Array): HttpReply {
  return {
    status: 200,
    header: () => undefined,
    body: async () => bytes,
    async *chunks() {
      yield bytes;
    },
  };
}
