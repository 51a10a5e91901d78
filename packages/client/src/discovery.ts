// Finds an agent's card (section 8.2).
import { readAnyCard } from "@a2a-es/compat-v03/card";
import { A2AError, type AgentCard } from "@a2a-es/core";
import { clientError, errorFromWire } from "@a2a-es/core/binding";
import { platform } from "#platform";
import type { Access } from "./access.js";
import { withDeadline } from "./deadline.js";
import { isLoopback } from "./loopback.js";
import type { ConnectOptions } from "./options.js";
import { isTransient, withRetries } from "./timing.js";

/** An origin, an agent's URL, a card's URL, a card file's path, or a card. */
export type CardSource = string | URL | object;

export interface FoundCard {
  /** As a 1.0 card, whatever it was written as. */
  card: AgentCard;
  /** The JSON as it was published. */
  document: unknown;
  /** Where it was fetched from, if it was. */
  url?: string;
}

export const MAX_CARD_BYTES = 4 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const DEFAULT_TIMEOUT_MS = 30_000;

export async function discover(source: CardSource, options: ConnectOptions, access: Access): Promise<FoundCard> {
  const found = await withDeadline(options, DEFAULT_TIMEOUT_MS, (timed) => locate(source, timed, access));
  await options.verify?.(found.document);
  return { ...found, url: found.url ?? options.cardUrl };
}

async function locate(source: CardSource, options: ConnectOptions, access: Access): Promise<FoundCard> {
  const { signal, retries } = options;
  try {
    if (typeof source !== "string" && !(source instanceof URL))
      return await fromOneSource("The object given", async () => source);
    const text = String(source).trim();
    const file = platform.readFile?.(text);
    if (file) return await fromOneSource(`The file ${text}`, async () => platform.parseCard(await file));
    const url = asUrl(text);
    access.trust(url.href);
    return await withRetries({ retries, signal, idempotent: true }, () => search(url, options, access));
  } catch (error) {
    throw clientError(error, signal);
  }
}

function asUrl(text: string): URL {
  const bare = !text.includes("://");
  const url = URL.canParse(bare ? `https://${text}` : text) ? new URL(bare ? `https://${text}` : text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new A2AError("INVALID_PARAMS", `${JSON.stringify(text)} is not an http or https URL`);
  if (url.username || url.password)
    throw new A2AError("INVALID_PARAMS", "Put credentials in the headers, not in the agent's URL");
  return bare && isLoopback(url.hostname) ? new URL(`http://${text}`) : url;
}

async function fromOneSource(name: string, load: () => Promise<unknown>): Promise<FoundCard> {
  try {
    const document = await load();
    return { card: readAnyCard(document), document };
  } catch (cause) {
    throw new A2AError("INVALID_PARAMS", `${name} cannot be read as an Agent Card: ${(cause as Error).message}`, {
      cause,
    });
  }
}

/** Under the URL's own path first, then the URL itself, then at its origin. */
function candidates(url: URL): Set<string> {
  if (url.pathname.endsWith(".json")) return new Set([url.href]);
  const under = (base: string): string[] =>
    ["agent-card", "agent"].map((name) => `${base}/.well-known/${name}.json${url.search}`);
  return new Set([...under(url.origin + url.pathname.replace(/\/+$/, "")), url.href, ...under(url.origin)]);
}

async function search(start: URL, options: ConnectOptions, access: Access): Promise<FoundCard> {
  const tried: string[] = [];
  let decisive: A2AError | undefined;
  for (const candidate of candidates(start)) {
    try {
      const { url, bytes } = await download(candidate, options, access);
      const document = platform.parseCard(bytes);
      return { card: readAnyCard(document), document, url };
    } catch (error) {
      options.signal?.throwIfAborted();
      // A query may hold a key.
      tried.push(`${candidate.split("?")[0]}: ${(error as Error).message}`);
      if (error instanceof A2AError && ["UNAUTHENTICATED", "PERMISSION_DENIED"].includes(error.code))
        decisive ??= error;
      if (!isTransient(error)) continue;
      // An agent that is down must not be mistaken for another that is at its origin.
      decisive = error;
      break;
    }
  }
  const { code = "INVALID_AGENT_RESPONSE", challenge, retryAfterMs } = decisive ?? {};
  throw new A2AError(code, `No Agent Card was found. Tried:\n  ${tried.join("\n  ")}`, { challenge, retryAfterMs });
}

async function download(
  start: string,
  options: ConnectOptions,
  access: Access,
): Promise<{ url: string; bytes: Uint8Array }> {
  let url = new URL(start);
  for (let redirects = 0; ; redirects++) {
    const credentials = access.trusts(url.origin) ? options.headers : undefined;
    const headers = { accept: "application/json", "a2a-version": options.version ?? "1.0", ...credentials };
    const plain = access.http(url.origin);
    const http =
      options.cache !== false && !access.identifies && !options.tls && platform.cached ? platform.cached(plain) : plain;
    const mayRedirect = !options.headers && !access.identifies;
    const reply = await http({ method: "GET", url: url.href, headers, signal: options.signal, mayRedirect });
    const bytes = await reply.body(MAX_CARD_BYTES);
    if (reply.status === 200) return { url: url.href, bytes };
    const location = reply.status >= 300 && reply.status < 400 && reply.header("location");
    if (!location) throw errorFromWire({ message: `HTTP ${reply.status}`, http: reply.status, header: reply.header });
    if (redirects === MAX_REDIRECTS) throw new Error(`more than ${MAX_REDIRECTS} redirects`);
    const next = new URL(location, url);
    if (next.protocol !== "https:" && next.protocol !== url.protocol)
      throw new Error(`a redirect from ${url.protocol} to ${next.protocol}`);
    url = next;
  }
}
