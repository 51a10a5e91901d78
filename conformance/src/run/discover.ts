// Finds an agent's cards, and reads from them what there is to test.
import { type Fields, fieldsOf, isFields, listOf, parseJson } from "../json.js";
import type { Settings } from "../options.js";
import { messageOf, Violation } from "../outcomes.js";
import { type Exchange, type Headers, newExchange, type Version } from "../wire/exchange.js";
import { fetchWhole } from "../wire/http.js";
import { mayHaveCredentials } from "./credentials.js";
import { deadline } from "./deadline.js";

export const WELL_KNOWN = "/.well-known/agent-card.json";

const MAX_REDIRECTS = 5;

export interface Card {
  json: Fields;
  exchange: Exchange;
}

export interface Agent {
  /** The URL that the user gave. */
  url: URL;
  name: string;
  /** What a caller of each version is served, where that is a card of its version. */
  cards: Partial<Record<Version, Card>>;
  /** Every card that was served, the one for 1.0 first. */
  served: [Card, ...Card[]];
  streaming: boolean;
  push: boolean;
  extendedCard: boolean;
  /** Every call needs credentials. */
  secured: boolean;
  requiredExtensions: string[];
  inputModes: string[];
}

/** A GET that follows redirects. Credentials are added only when it is refused without, and only where they may go. */
export async function download(url: string, headers: Headers, origin: URL, settings: Settings): Promise<Exchange> {
  let exchange = newExchange({ method: "GET", url, headers });
  for (let hops = 0; ; hops++) {
    const { signal, clear } = deadline(settings);
    await fetchWhole(exchange, { signal, tls: settings.tls }).finally(clear);
    const { request, response } = exchange;
    const status = Number(response?.status);
    const location = response?.headers.location;
    const challenged = (status === 401 || status === 403) && request.headers === headers && settings.headers;
    if (challenged && mayHaveCredentials(new URL(request.url), origin, settings)) {
      exchange = newExchange({ ...request, headers: { ...headers, ...settings.headers } });
    } else if (status >= 300 && status < 400 && location && hops < MAX_REDIRECTS) {
      exchange = newExchange({ method: "GET", url: new URL(location, request.url).href, headers });
    } else {
      return exchange;
    }
  }
}

export function cardIn(exchange: Exchange): Card | undefined {
  const json = exchange.response?.status === 200 ? parseJson(exchange.response.body) : undefined;
  return isFields(json) && (json.supportedInterfaces || json.url || json.name) ? { json, exchange } : undefined;
}

/** Throws when there is no card, naming the URLs that it tried. */
export async function discover(url: URL, settings: Settings): Promise<Agent> {
  const tried: string[] = [];
  for (const candidate of candidates(url)) {
    try {
      const asV1 = await download(candidate, { "a2a-version": "1.0" }, url, settings);
      const asV03 = await download(candidate, {}, url, settings);
      const [first, ...others] = [asV1, asV03].flatMap((exchange) => cardIn(exchange) ?? []);
      if (first) return agentOf(url, [first, ...others]);
      const status = asV1.response?.status;
      tried.push(`${candidate}: ${status === 200 ? "not an agent card" : `HTTP ${status}`}`);
    } catch (error) {
      tried.push(`${candidate}: ${error instanceof Violation ? error.actual : messageOf(error)}`);
      break;
    }
  }
  throw new Error(`Found no agent card. Tried ${tried.join("; ")}`);
}

function candidates(url: URL): string[] {
  if (url.pathname.endsWith(".json")) return [url.href];
  const bases = new Set([url.origin + url.pathname.replace(/\/+$/, ""), url.origin]);
  return [WELL_KNOWN, "/.well-known/agent.json"].flatMap((path) => [...bases].map((base) => base + path));
}

export function agentOf(url: URL, served: Agent["served"]): Agent {
  const v03 = served.findLast(({ json }) => json.url !== undefined);
  const v1 = served.find(({ json }) => json.supportedInterfaces !== undefined) ?? (v03 ? undefined : served[0]);
  const { json } = v1 ?? served[0];
  const capabilities = fieldsOf(json.capabilities);
  const requirements =
    v1 && json.securityRequirements
      ? listOf(json.securityRequirements).map(({ schemes }) => schemes)
      : listOf(json.security);
  const modes = [json.defaultInputModes, ...listOf(json.skills).map(({ inputModes }) => inputModes)].flat();
  return {
    url,
    name: typeof json.name === "string" ? json.name : url.href,
    cards: { "1.0": v1, "0.3": v03 },
    served,
    streaming: capabilities.streaming === true,
    push: capabilities.pushNotifications === true,
    extendedCard: (v1 ? capabilities.extendedAgentCard : json.supportsAuthenticatedExtendedCard) === true,
    // An empty requirement is one that an anonymous caller meets.
    secured: requirements.length > 0 && requirements.every((schemes) => Object.keys(fieldsOf(schemes)).length > 0),
    requiredExtensions: listOf(capabilities.extensions).flatMap(({ uri, required }) => (required ? String(uri) : [])),
    inputModes: modes.filter((mode) => typeof mode === "string"),
  };
}
