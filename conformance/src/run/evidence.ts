// Turns an outcome into a result that is safe to publish: secrets out, long texts cut, and a line to reproduce it.
import type { Check } from "../checks/check.js";
import type { ConformanceOptions } from "../options.js";
import { cut, Skip } from "../outcomes.js";
import type { Evidence, Result } from "../results.js";
import type { Exchange, Headers, Version, WireRequest } from "../wire/exchange.js";
import { RAW_BYTES } from "../wire/grpc.js";
import { redactor, secretsOf } from "./credentials.js";
import type { Outcome } from "./execute.js";

const EXCHANGES_SHOWN = 3;
const LONGEST_BODY = 4000;

export interface Place {
  check: Pick<Check, "id" | "title" | "tier" | "rule">;
  interface: string;
  version: Version;
}

export function resultOf({ check, version, ...place }: Place, outcome: Outcome, options: ConformanceOptions): Result {
  const { id, level, text, sections } = check.rule;
  const { ending, exchanges, durationMs } = outcome;
  const rule = { id, level, text, section: sections[version] ? `${version} §${sections[version]}` : version };
  const result = { check: check.id, title: check.title, tier: check.tier, ...place, rule, durationMs };
  if (!ending) return { ...result, status: "pass" };
  const redact = redactor(options);
  if (ending instanceof Skip) return { ...result, status: ending.status, reason: cut(redact(ending.message)) };
  const shown = ending.exchange ? [ending.exchange] : exchanges.slice(-EXCHANGES_SHOWN);
  const failure = {
    expected: cut(redact(ending.expected)),
    actual: cut(redact(ending.actual)),
    evidence: shown.map((exchange) => evidenceOf(exchange, options)),
  };
  return { ...result, status: "fail", failure };
}

function evidenceOf({ request, response }: Exchange, options: ConformanceOptions): Evidence {
  const redact = redactor(options);
  const clean = (headers: Headers): Headers =>
    Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, name === "set-cookie" ? "(removed)" : redact(value)]),
    );
  const sent = {
    ...request,
    url: redact(request.url),
    headers: clean(request.headers),
    body: request.body && redact(request.body),
  };
  return {
    request: { ...sent, body: sent.body && cut(sent.body, LONGEST_BODY) },
    response: response && {
      ...response,
      headers: clean(response.headers),
      body: cut(redact(response.body), LONGEST_BODY),
    },
    reproduce: commandFor(sent, options, { keyInUrl: sent.url !== request.url }),
  };
}

function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

function commandFor(
  { method, url, headers, body }: WireRequest,
  options: ConformanceOptions,
  { keyInUrl }: { keyInUrl: boolean },
): string {
  // Only the variables that stand for credentials are left open to the shell, and never in a body.
  const expand = (word: string): string =>
    secretsOf(options)
      .reduce((text, [, name]) => text.replaceAll(`\${${name}}`, `'"$${name}"'`), word)
      .replace(/"''$/, '"');
  const headerFlags = Object.entries(headers).flatMap(([name, value]) => [
    "-H",
    expand(quote(value === "" && method !== "GRPC" ? `${name};` : `${name}: ${value}`)),
  ]);
  const { ca, cert, rejectUnauthorized } = options.tls ?? {};
  const dash = method === "GRPC" ? "-" : "--";
  const tlsFlags = [
    ca && `${dash}cacert "$A2A_CA_FILE"`,
    cert && `${dash}cert "$A2A_CERT_FILE" ${dash}key "$A2A_KEY_FILE"`,
    rejectUnauthorized === false && `${dash}insecure`,
  ];
  const words = (...all: unknown[]): string => all.filter(Boolean).join(" ");
  if (method !== "GRPC") {
    return words(
      "curl -isSNg -X",
      method,
      keyInUrl ? expand(quote(url)) : quote(url),
      ...tlsFlags,
      ...headerFlags,
      body !== undefined && `--data-raw ${quote(body)}`,
    );
  }
  const { protocol, hostname, port, pathname } = new URL(url);
  if (body?.startsWith(RAW_BYTES)) {
    const bytes = Buffer.from(body.slice(RAW_BYTES.length), "hex");
    const framed = [0, 0, 0, bytes.length >> 8, bytes.length & 255, ...bytes].map((byte) => `\\${byte.toString(8)}`);
    const grpcFlags = "--http2-prior-knowledge -H 'content-type: application/grpc' -H 'te: trailers'";
    return words(`printf '${framed.join("")}' | curl -vsS`, grpcFlags, ...headerFlags, "--data-binary @-", quote(url));
  }
  const address = quote(`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`);
  const security = protocol === "https:" ? tlsFlags : ["-plaintext"];
  return words(
    "grpcurl",
    ...security,
    "-protoset <(a2a-es conformance --protoset)",
    ...headerFlags,
    "-d",
    quote(body ?? "{}"),
    address,
    quote(pathname.slice(1)),
  );
}
