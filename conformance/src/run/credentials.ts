// Where the user's credentials may go, and keeping them out of what is reported.
import type { ConformanceOptions } from "../options.js";

type Secrets = Pick<ConformanceOptions, "headers" | "otherHeaders">;

export function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}

/** A card or a redirect may name any address, so only the user's word counts. */
export function mayHaveCredentials(destination: URL, named: URL, { trust = [] }: ConformanceOptions): boolean {
  const key = (url: URL): string => (isLoopback(url) ? `${url.protocol}loopback:${url.port}` : url.origin);
  return [named, ...trust.map((origin) => new URL(origin))].some((url) => key(url) === key(destination));
}

/** Each secret text, longest first, with the environment variable that stands for it. */
export function secretsOf({ headers = {}, otherHeaders = {} }: Secrets): [secret: string, variable: string][] {
  const named = (prefix: string, [name, value]: [string, string]): [string, string] => [
    // A scheme such as `Bearer` is no secret, and a server that echoes a token may leave it off.
    name === "authorization" ? value.replace(/^\S+ +/, "") : value,
    `${prefix}${name.toUpperCase().replaceAll(/\W/g, "_")}`,
  ];
  return [
    ...Object.entries(headers).map((entry) => named("A2A_", entry)),
    ...Object.entries(otherHeaders).map((entry) => named("A2A_OTHER_", entry)),
  ]
    .filter(([secret]) => secret !== "")
    .sort(([a], [b]) => b.length - a.length);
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
