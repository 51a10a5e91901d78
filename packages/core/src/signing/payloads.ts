// The bytes that a card's signature covers (section 8.4.1).
import { type AgentCard, ReadError, readAgentCard } from "@a2a-es/types";
import canonicalize from "canonicalize";
import { isObject } from "../binding/json.js";

export interface Payloads {
  /** The canonical texts that cover every value of the document. The first is the specification's. */
  texts: string[];
  /** The path of a value that the specification's form would leave out, such as a vendor's own field. */
  uncovered?: string;
}

export function payloadsOf(document: Record<string, unknown>): Payloads {
  const { signatures, ...whole } = document;
  const card = asCard(whole);
  const uncovered = card ? firstUncovered(whole, card, "") : undefined;
  // The readers already apply the presence rules: defaults go, REQUIRED and explicitly set fields stay.
  const forms = card && uncovered === undefined ? [card, withoutEmptyRequired(card)] : [whole];
  return { texts: [...new Set(forms.map((form) => canonicalize(form) as string))], uncovered };
}

/** Undefined for a card that is not 1.0, which can only be signed as it is. */
export function asCard(document: unknown): AgentCard | undefined {
  try {
    return readAgentCard(document);
  } catch (error) {
    if (error instanceof ReadError) return undefined;
    throw error;
  }
}

function isEmpty(value: unknown): boolean {
  return value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

function firstUncovered(given: unknown, read: unknown, path: string): string | undefined {
  if (read === undefined) return given === undefined || given === false || isEmpty(given) ? undefined : path;
  if (given === null || given === undefined) return undefined;
  if (typeof given !== "object") return given === read ? undefined : path;
  for (const [key, value] of Object.entries(given)) {
    const counterpart = Object.hasOwn(read as object, key) ? (read as Record<string, unknown>)[key] : undefined;
    const found = firstUncovered(
      value,
      counterpart,
      Array.isArray(given) ? `${path}[${key}]` : `${path}${path && "."}${key}`,
    );
    if (found !== undefined) return found;
  }
  return undefined;
}

/**
 * The official SDKs also drop REQUIRED fields that are empty. That much loses nothing, as a reader puts them back. They
 * drop other empty values too, such as a security requirement without scopes, and there we do not follow them.
 */
function withoutEmptyRequired(card: AgentCard): unknown {
  const trim = (object: object | undefined, inner: Record<string, unknown> = {}): unknown =>
    object && Object.fromEntries(Object.entries({ ...object, ...inner }).filter(([, value]) => !isEmpty(value)));
  const schemes = Object.entries(card.securitySchemes ?? {}).map(([name, scheme]) => {
    const oauth = scheme.oauth2SecurityScheme;
    const flows = Object.entries(oauth?.flows ?? {}).map(([kind, flow]) => [kind, isObject(flow) ? trim(flow) : flow]);
    return [name, oauth ? { oauth2SecurityScheme: { ...oauth, flows: Object.fromEntries(flows) } } : scheme];
  });
  const provider = isEmpty(trim(card.provider)) ? card.provider : trim(card.provider);
  const trimmed = trim(card, {
    skills: card.skills.map((skill) => trim(skill)),
    securitySchemes: Object.fromEntries(schemes),
  });
  // These two are `optional`, so being empty is not the same as being absent.
  const { documentationUrl, iconUrl } = card;
  return { ...(trimmed as object), provider, documentationUrl, iconUrl };
}
