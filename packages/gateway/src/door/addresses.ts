// An agent's address is for the operator and its owner. What the gateway shows of the agent is searched for it.
import type { AgentCard } from "@a2a-es/core";
import type { Entry } from "../registry/entry.js";

function hostsOf({ card, cardUrl, options }: Entry): URL[] {
  const interfaces = card.supportedInterfaces.map(({ url }) => (url.includes("://") ? url : `https://${url}`));
  return [...interfaces, cardUrl ?? "", options?.url ?? ""]
    .flatMap((url) => (URL.canParse(url) ? new URL(url) : []))
    .filter(({ host }) => host);
}

/** A host name of one word, such as `billing`, counts only with its port, if it has one. */
export function namesAddress(entry: Entry, text: string): boolean {
  const said = text.toLowerCase();
  return hostsOf(entry).some(({ host, hostname }) => said.includes(/[.:]/.test(hostname) ? hostname : host));
}

/** The card without the links that lead to the agent itself. */
export function publicCard(entry: Entry): AgentCard {
  const { documentationUrl, iconUrl, provider } = entry.card;
  const own = new Set(hostsOf(entry).map(({ hostname }) => hostname));
  const isOwn = (url = ""): boolean => URL.canParse(url) && own.has(new URL(url).hostname);
  return {
    ...entry.card,
    documentationUrl: isOwn(documentationUrl) ? undefined : documentationUrl,
    iconUrl: isOwn(iconUrl) ? undefined : iconUrl,
    provider: isOwn(provider?.url) ? undefined : provider,
  };
}
