// Sends an API key where the card asks for it (section 4.5.2).
import { fieldsOf } from "../json.js";
import type { Settings } from "../options.js";
import type { Headers, WireRequest } from "../wire/exchange.js";
import type { Agent } from "./discover.js";

/** The settings with each caller's key among its headers. Undefined when there is a key and no place for it. */
export function withApiKeys(settings: Settings, { served }: Agent): Settings | undefined {
  if (!settings.apiKey && !settings.otherApiKey) return settings;
  const schemes = served.flatMap(({ json }) => Object.values(fieldsOf(json.securitySchemes)).map(fieldsOf));
  const scheme = schemes.find(({ apiKeySecurityScheme, type }) => apiKeySecurityScheme || type === "apiKey");
  const { location = scheme?.in, name } = fieldsOf(scheme?.apiKeySecurityScheme ?? scheme);
  if (typeof name !== "string") return undefined;

  const add = (headers: Headers | undefined, key: string | undefined): Headers | undefined => {
    if (!key) return headers;
    if (location !== "cookie") return { ...headers, [name.toLowerCase()]: key };
    return { ...headers, cookie: [headers?.cookie, `${name}=${encodeURIComponent(key)}`].filter(Boolean).join("; ") };
  };
  return {
    ...settings,
    headers: add(settings.headers, settings.apiKey),
    otherHeaders: add(settings.otherHeaders, settings.otherApiKey),
    keyParameter: location === "query" ? name : undefined,
  };
}

export function moveKeyToQuery(request: WireRequest, { keyParameter }: Settings): void {
  if (!keyParameter || request.method === "GRPC") return;
  const { [keyParameter.toLowerCase()]: key, ...headers } = request.headers;
  if (key === undefined) return;
  request.headers = headers;
  request.url += `${request.url.includes("?") ? "&" : "?"}${encodeURIComponent(keyParameter)}=${encodeURIComponent(key)}`;
}
