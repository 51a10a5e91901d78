// Reads a card of any generation, as agents in the field really write them, into a 1.0 card.
import type { AgentCard } from "@a2a-es/core";
import { isObject, majorMinor } from "@a2a-es/core/binding";
import { ReadError, readAgentCard } from "@a2a-es/types";
import { readSecurity } from "./read-security.js";
import type { Json } from "./walk.js";

const BINDINGS: Record<string, string> = { JSONRPC: "JSONRPC", GRPC: "GRPC", HTTPJSON: "HTTP+JSON", REST: "HTTP+JSON" };

/** Throws a `ReadError` that says why, when the JSON is not a card. */
export function readAnyCard(json: unknown): AgentCard {
  return readAgentCard(draftCard(json));
}

/** The standard spelling of a binding's name, whatever its case and punctuation. A custom one stays as it is. */
export function bindingName(name: string): string {
  return BINDINGS[name.toUpperCase().replace(/[^A-Z]/g, "")] ?? name;
}

export function draftCard(input: unknown): Json {
  if (!isObject(input)) throw new ReadError("it is not an Agent Card: it is not a JSON object");
  const card = camelCased(input);
  const supportedInterfaces = interfacesOf(card);
  if (supportedInterfaces.length === 0) throw new ReadError("it is not an Agent Card: it names no endpoint");
  const security = readSecurity(card);
  const capabilities = isObject(card.capabilities) ? camelCased(card.capabilities) : {};
  capabilities.extendedAgentCard ??= card.supportsAuthenticatedExtendedCard ?? card.supportsExtendedAgentCard;
  return {
    ...card,
    supportedInterfaces,
    capabilities,
    version: typeof card.version === "number" ? String(card.version) : card.version,
    provider: typeof card.provider === "string" ? { organization: card.provider } : card.provider,
    securitySchemes: security.schemes,
    securityRequirements: security.requirementsOf(card),
    skills: objects(card.skills).map((skill) => ({
      ...skill,
      id: skill.id || skill.name,
      name: skill.name || skill.id,
      securityRequirements: security.requirementsOf(skill),
    })),
  };
}

function camelCased(json: Json): Json {
  const entries = Object.entries(json).filter(([, value]) => value !== null && value !== undefined);
  const renamed = entries.map(([key, value]) => [key.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase()), value]);
  // Where there are two spellings, the camelCase one counts.
  return Object.fromEntries([...renamed, ...entries.filter(([key]) => !key.includes("_"))]);
}

function objects(list: unknown): Json[] {
  return Array.isArray(list) ? list.filter(isObject).map(camelCased) : [];
}

function interfacesOf(card: Json): Json[] {
  const listed = objects(card.supportedInterfaces);
  // A card from before 1.0 has one main URL, and is 0.3 unless it says that it is later.
  const fallbackVersion = card.protocolVersion || (listed.length > 0 ? "1.0" : "0.3");
  const given =
    listed.length > 0
      ? listed
      : [{ url: card.url, transport: card.preferredTransport }, ...objects(card.additionalInterfaces)];
  const all = (given as Json[])
    .filter(({ url }) => url && typeof url === "string")
    .map((each) => ({
      ...each,
      protocolBinding: bindingName(String(each.protocolBinding || each.transport || "JSONRPC")),
      protocolVersion: versionName(each.protocolVersion || fallbackVersion),
    })) as Json[];
  const keyOf = ({ url, protocolBinding, protocolVersion, tenant }: Json): string =>
    JSON.stringify([url, protocolBinding, protocolVersion, tenant]);
  return [...new Map(all.map((each) => [keyOf(each), each])).values()];
}

/** Agents that claim 0.2 speak what we know as 0.3. */
function versionName(claimed: unknown): string {
  const version = majorMinor(String(claimed).replace(/^v|-.*$/g, ""));
  if (/^\d+$/.test(version)) return `${version}.0`;
  return /^0\.[12]$/.test(version) ? "0.3" : version;
}
