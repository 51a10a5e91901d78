// How the terminal and the inspector's page word the protocol's values. It runs in both.
import type { AgentCard, Part, SecurityScheme, TaskState } from "@a2a-es/core";

export function stateName(state: TaskState): string {
  return state.replace("TASK_STATE_", "").replaceAll("_", " ").toLowerCase();
}

/** A file part's name, media type, and size or URL. */
export function fileSummary({ filename, mediaType, raw, url }: Part): string {
  const size = raw === undefined ? undefined : Math.floor((raw.replace(/={1,2}$/, "").length * 3) / 4);
  return `${filename || "unnamed"} (${mediaType || "unknown type"}, ${url ?? `${size} bytes`})`;
}

export function schemeSummary(scheme: SecurityScheme): string {
  const { apiKeySecurityScheme: key, httpAuthSecurityScheme: http, oauth2SecurityScheme: oauth } = scheme;
  if (key) return `API key in the ${key.location} ${key.name}`;
  if (http) return `HTTP ${http.scheme}`;
  if (oauth) return `OAuth 2, ${Object.keys(oauth.flows).join(", ")}`;
  if (scheme.openIdConnectSecurityScheme)
    return `OpenID Connect at ${scheme.openIdConnectSecurityScheme.openIdConnectUrl}`;
  return "mutual TLS";
}

/** Such as `key and oauth (read), or bearer`. */
export function requirementSummary({ securityRequirements = [] }: AgentCard): string {
  const alternatives = securityRequirements.map(({ schemes = {} }) =>
    Object.entries(schemes)
      .map(([name, { list }]) => (list?.length ? `${name} (${list.join(" ")})` : name))
      .join(" and "),
  );
  return alternatives.map((each) => each || "none").join(", or ") || "none";
}

export const EMPTY_LIST_NOTE =
  "An agent may show a caller without credentials only the tasks of a context that it names.";
