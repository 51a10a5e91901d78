// An A2AError as every binding carries it: a code, a message, details and headers.
import { struct } from "@a2a-es/types/read";
import { A2AError, ERRORS, type ErrorCode, type ErrorDetail, type ErrorSpelling } from "../errors.js";
import type { Dialect } from "./dialect.js";
import { isObject } from "./json.js";

const ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo";

/** The error's details, led by the ErrorInfo that names it (sections 10.6 and 11.6). */
export function detailsOf({ code, metadata, details }: A2AError): ErrorDetail[] {
  const info = { "@type": ERROR_INFO, reason: code, domain: "a2a-protocol.org" };
  const entries = Object.entries(metadata).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, String(value)]],
  );
  return [entries.length > 0 ? { ...info, metadata: Object.fromEntries(entries) } : info, ...details.flatMap(asJson)];
}

/** An agent wrote the detail, and no mistake in it may keep the error itself from being reported. */
function asJson(detail: ErrorDetail): ErrorDetail[] {
  try {
    return [struct(detail) as ErrorDetail];
  } catch {
    return [];
  }
}

export function spellingOf({ code, httpStatus }: A2AError, dialect?: Dialect): ErrorSpelling {
  return { ...ERRORS[code], ...dialect?.errors?.[code], ...(httpStatus && { http: httpStatus }) };
}

export function errorHeaders({ challenge, retryAfterMs }: A2AError): Record<string, string> {
  return {
    ...(challenge && { "www-authenticate": challenge.replace(/[^ -~]/g, "?") }),
    ...(retryAfterMs !== undefined && { "retry-after": String(Math.ceil(retryAfterMs / 1000)) }),
  };
}

/** What a client could make out of an error response. */
export interface WireError {
  message: unknown;
  details?: unknown;
  /** What the dialect takes the error for, when its details do not say. */
  code?: ErrorCode;
  jsonRpc?: unknown;
  grpc?: unknown;
  http?: unknown;
  header?(name: string): string | undefined;
}

export function errorFromWire(wire: WireError): A2AError {
  // In 0.3 an error's data is an object, so the details are one of its members.
  const list = isObject(wire.details) ? (wire.details.details ?? wire.details) : wire.details;
  const details = [list].flat().filter((each) => isObject(each) && "@type" in each) as ErrorDetail[];
  const info = details.find((each) => each["@type"] === ERROR_INFO && Object.hasOwn(ERRORS, String(each.reason)));
  const code = (info?.reason as ErrorCode | undefined) ?? wire.code ?? codeFromSpelling(wire);
  return new A2AError(code, typeof wire.message === "string" && wire.message ? wire.message : code, {
    details: details.filter((each) => each !== info),
    metadata: isObject(info?.metadata) ? (info.metadata as Record<string, string>) : undefined,
    challenge: wire.header?.("www-authenticate"),
    retryAfterMs: retryAfter(wire.header?.("retry-after")),
  });
}

function codeFromSpelling(wire: WireError): ErrorCode {
  const find = (key: keyof ErrorSpelling, value: unknown): ErrorCode | undefined =>
    (Object.keys(ERRORS) as ErrorCode[]).find((code) => ERRORS[code][key] === value);
  // A proxy's bad gateway is the agent being unavailable, and a wrong HTTP method is a missing one.
  const byHttp = find("http", wire.http === 502 ? 503 : wire.http === 405 ? 404 : wire.http);
  // These two JSON-RPC codes cover several errors each, so the HTTP status says more.
  if (wire.jsonRpc === -32000 || wire.jsonRpc === -32603) return byHttp ?? "INTERNAL";
  return find("jsonRpc", wire.jsonRpc) ?? find("grpc", wire.grpc) ?? byHttp ?? "INTERNAL";
}

/** Retry-After holds either seconds or a date (RFC 9110, section 10.2.3). */
function retryAfter(value: string | undefined): number | undefined {
  if (!value) return undefined;
  const delay = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}
