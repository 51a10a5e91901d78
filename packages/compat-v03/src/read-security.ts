// A card's security schemes and requirements, with or without their 1.0 wrappers.
import { isObject } from "@a2a-es/core/binding";
import { ReadError, readSecurityScheme, type SecurityScheme } from "@a2a-es/types";
import { SCHEME_MEMBERS } from "./scheme-types.js";
import type { Json } from "./walk.js";

export interface Security {
  schemes: Record<string, SecurityScheme>;
  /** The 1.0 requirements for a card's or a skill's, under either name. */
  requirementsOf(holder: Json): Json[] | undefined;
}

/** Only these exactly: a signature does not cover an empty member of another name, so it must change nothing. */
const MEMBERS = new Set(
  Object.values(SCHEME_MEMBERS).flatMap((name) => [name, name.replace(/[A-Z]/g, "_$&").toLowerCase()]),
);

export function readSecurity(card: Json): Security {
  const declared = card.securitySchemes;
  const schemes = new Map<string, SecurityScheme>();
  /** A 0.3 scheme with several OAuth flows becomes one 1.0 scheme for each. */
  const alternatives = new Map<string, string[]>();
  for (const [name, scheme] of Object.entries(isObject(declared) ? declared : {})) {
    const named = variantsOf(scheme).map(
      ([flow, variant], index) => [index === 0 ? name : `${name}:${flow}`, variant] as const,
    );
    for (const [each, variant] of named) schemes.set(each, variant);
    if (named.length > 1)
      alternatives.set(
        name,
        named.slice(1).map(([each]) => each),
      );
  }
  return {
    schemes: Object.fromEntries(schemes),
    requirementsOf(holder) {
      const given = [holder.securityRequirements, holder.security].find((each) => each && Object.keys(each).length > 0);
      return given
        ? [given]
            .flat()
            .filter(isObject)
            .flatMap((each) => requirementVariants(each, alternatives))
        : undefined;
    },
  };
}

/** None for a scheme that cannot be understood: the agent may well be usable by another, or without any. */
function variantsOf(scheme: unknown): [flow: string, scheme: SecurityScheme][] {
  if (!isObject(scheme)) return [];
  const wrapped = wrap(scheme);
  const oauth = wrapped.oauth2SecurityScheme;
  const drafts: [string, unknown][] =
    isObject(oauth) && isObject(oauth.flows)
      ? Object.entries(oauth.flows).map(([name, flow]) => [
          name,
          { oauth2SecurityScheme: { ...oauth, flows: { [name]: flow } } },
        ])
      : [["", wrapped]];
  return drafts.flatMap(([flow, draft]) => {
    try {
      return [[flow, readSecurityScheme(draft)]];
    } catch (error) {
      if (error instanceof ReadError) return [];
      throw error;
    }
  });
}

function wrap(scheme: Json): Json {
  // The official JS SDK has written its in-memory form of a oneof into cards.
  if (isObject(scheme.scheme) && typeof scheme.scheme.$case === "string")
    return { [scheme.scheme.$case]: scheme.scheme.value };
  const given = Object.keys(scheme).find((key) => MEMBERS.has(key) && isObject(scheme[key]));
  const fields = (given ? scheme[given] : scheme) as Json;
  const type = String(scheme.type ?? guessType(scheme)).toLowerCase();
  const [, member = ""] = Object.entries(SCHEME_MEMBERS).find(([each]) => each.toLowerCase() === type) ?? [];
  return { [given ?? member]: { location: fields.in, ...fields } };
}

function guessType(scheme: Json): keyof typeof SCHEME_MEMBERS | undefined {
  if (scheme.flows) return "oauth2";
  if (scheme.openIdConnectUrl) return "openIdConnect";
  if (scheme.scheme) return "http";
  return scheme.name ? "apiKey" : undefined;
}

function requirementVariants(requirement: Json, alternatives: Map<string, string[]>): Json[] {
  const entries = Object.entries(isObject(requirement.schemes) ? requirement.schemes : requirement)
    .filter(([name, scopes]) => name !== "schemes" || scopes !== null)
    .map(([name, scopes]) => [name, isObject(scopes) ? scopes : { list: [scopes ?? []].flat() }] as const);
  const swapped = entries.flatMap(([name, scopes], index) =>
    (alternatives.get(name) ?? []).map((other) => entries.with(index, [other, scopes])),
  );
  return [entries, ...swapped].map((each) => ({ schemes: Object.fromEntries(each) }));
}
