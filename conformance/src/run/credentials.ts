// Where the user's credentials may go, and keeping them out of what is reported.
import type { ConformanceOptions } from "../options.js";
import type { Headers } from "../wire/exchange.js";

type Secrets = Pick<ConformanceOptions, "headers" | "otherHeaders" | "apiKey" | "otherApiKey">;

export function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}

/** A card or a redirect may name any address, so only the user's word counts. */
export function mayHaveCredentials(destination: URL, named: URL, { trust = [] }: ConformanceOptions): boolean {
  const key = (url: URL): string => (isLoopback(url) ? `${url.protocol}loopback:${url.port}` : url.origin);
  return [named, ...trust.map((origin) => new URL(origin))].some((url) => key(url) === key(destination));
}

type Secret = [secret: string, variable: string];

/** Each secret text, longest first, with the environment variable that stands for it. */
export function secretsOf({ headers, apiKey, otherHeaders, otherApiKey }: Secrets): Secret[] {
  const ofCaller = (prefix: string, given: Headers = {}, key = ""): Secret[] =>
    [...Object.entries(given).flatMap(secretsInHeader), [key, "API_KEY"] as Secret].map(([secret, name]) => [
      secret,
      prefix + name.toUpperCase().replaceAll(/\W/g, "_"),
    ]);
  return [...ofCaller("A2A_", headers, apiKey), ...ofCaller("A2A_OTHER_", otherHeaders, otherApiKey)]
    .filter(([secret]) => secret !== "")
    .sort(([a], [b]) => b.length - a.length);
}

/** A server may repeat only the part of a header that it has read: a token, a password or one cookie. */
function secretsInHeader([name, value]: [string, string]): Secret[] {
  if (name === "cookie") {
    const values = value.split(";").map((cookie): Secret => [cookie.replace(/^[^=]*=/, ""), "COOKIE_VALUE"]);
    return [[value, name], ...values];
  }
  if (name !== "authorization") return [[value, name]];
  const token = value.replace(/^\S+ +/, "");
  const login = /^basic /i.test(value) ? Buffer.from(token, "base64").toString() : "";
  return [
    [token, name],
    [login.slice(login.indexOf(":") + 1), "PASSWORD"],
  ];
}

/** Replaces each secret, as it is or as JSON or a URL would write it, by `${VARIABLE}`. */
export function redactor(secrets: Secrets): (text: string) => string {
  const variables = new Map(
    secretsOf(secrets).flatMap(([secret, variable]) =>
      [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)].map((form) => [form, variable]),
    ),
  );
  if (variables.size === 0) return (text) => text;
  // A very short value, such as a test's `t`, would otherwise be found inside every word.
  const patternOf = (form: string): string => {
    const escaped = form.replaceAll(/[^\w]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
    return form.length < 6 ? `(?<![\\w.-])${escaped}(?![\\w-])` : escaped;
  };
  const pattern = new RegExp([...variables.keys()].map(patternOf).join("|"), "g");
  return (text) => text.replaceAll(pattern, (form) => `\${${variables.get(form)}}`);
}
