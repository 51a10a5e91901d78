// How each binding spells each error (sections 5.4 and 9.5). The suite keeps its own table, so that it can catch a
// mistake in the server's.
import { type Fields, listOf } from "../json.js";
import type { Binding, Exchange, Version, WireError } from "./exchange.js";

function spelled(jsonrpc: number[], grpc: string[], rest: number[]): Record<Binding, unknown[]> {
  return { jsonrpc, grpc, rest };
}

const A2A_ERRORS = {
  TASK_NOT_FOUND: spelled([-32001], ["NOT_FOUND"], [404]),
  TASK_NOT_CANCELABLE: spelled([-32002], ["FAILED_PRECONDITION"], [400]),
  PUSH_NOTIFICATION_NOT_SUPPORTED: spelled([-32003], ["FAILED_PRECONDITION"], [400]),
  UNSUPPORTED_OPERATION: spelled([-32004], ["FAILED_PRECONDITION"], [400]),
  CONTENT_TYPE_NOT_SUPPORTED: spelled([-32005], ["INVALID_ARGUMENT"], [400]),
  INVALID_AGENT_RESPONSE: spelled([-32006], ["INTERNAL"], [500]),
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: spelled([-32007], ["FAILED_PRECONDITION"], [400]),
  EXTENSION_SUPPORT_REQUIRED: spelled([-32008], ["FAILED_PRECONDITION"], [400]),
  VERSION_NOT_SUPPORTED: spelled([-32009], ["FAILED_PRECONDITION"], [400]),
};

/** For these the specification gives examples rather than one code, so the usual neighbours pass too. */
const GENERAL_ERRORS = {
  INVALID_PARAMS: spelled([-32602, -32600], ["INVALID_ARGUMENT", "OUT_OF_RANGE"], [400, 422]),
  INVALID_REQUEST: spelled([-32600], ["INVALID_ARGUMENT"], [400]),
  PARSE_ERROR: spelled([-32700], ["INVALID_ARGUMENT", "INTERNAL"], [400]),
  METHOD_NOT_FOUND: spelled([-32601], ["UNIMPLEMENTED"], [404, 405, 501]),
  INTERNAL: spelled([-32603], ["INTERNAL", "UNKNOWN"], [500]),
  UNAUTHENTICATED: spelled([], ["UNAUTHENTICATED"], [401]),
  PERMISSION_DENIED: spelled([], ["PERMISSION_DENIED"], [403]),
  RATE_LIMITED: spelled([], ["RESOURCE_EXHAUSTED"], [429]),
};

const ERRORS = { ...A2A_ERRORS, ...GENERAL_ERRORS };

export type ErrorName = keyof typeof ERRORS;

export interface Protocol {
  binding: Binding;
  version: Version;
}

export function isA2AError(name: unknown): name is keyof typeof A2A_ERRORS {
  return typeof name === "string" && Object.hasOwn(A2A_ERRORS, name);
}

export function detailOf(error: WireError | undefined, type: string): Fields | undefined {
  return listOf(error?.details).find((detail) => detail["@type"] === `type.googleapis.com/google.rpc.${type}`);
}

/** The A2A error that the ErrorInfo detail names, if it names one. */
export function reasonOf(error: WireError): string | undefined {
  const reason = detailOf(error, "ErrorInfo")?.reason;
  return isA2AError(reason) ? reason : undefined;
}

/** Whether the exchange ended in this error. A missing ErrorInfo is left to the check that is about it. */
export function endedIn({ error, response }: Exchange, name: ErrorName, { binding, version }: Protocol): boolean {
  if (!error) return false;
  const spelling = ERRORS[name];
  // JSON-RPC has no code for these, and leaves them to HTTP.
  if (binding === "jsonrpc")
    return spelling.jsonrpc.length > 0
      ? spelling.jsonrpc.includes(error.code)
      : spelling.rest.includes(response?.status);
  // Outside JSON-RPC, 0.3 asks only for a fitting status.
  if (version === "0.3" && isA2AError(name) && name !== "TASK_NOT_FOUND") return !isServerFault(error);
  return spelling[binding].includes(error.code) && (reasonOf(error) ?? name) === name;
}

/** An error that blames the server rather than the request. */
export function isServerFault({ code }: WireError): boolean {
  return [-32603, 500, 502, 503, 504, "INTERNAL", "UNKNOWN", "UNAVAILABLE", "DATA_LOSS"].includes(code as string);
}

export function describeErrorName(name: ErrorName, { binding }: Protocol): string {
  const [code = `HTTP ${ERRORS[name].rest[0]}`] = ERRORS[name][binding];
  return `${name} (${code})`;
}

export function describeOutcome({ error, response, payloads }: Exchange): string {
  if (!error) return `success: ${JSON.stringify(payloads[0]) ?? "an empty answer"}`;
  const code = error.code ?? `HTTP ${response?.status}`;
  return [`error ${JSON.stringify(code).replaceAll('"', "")}`, reasonOf(error), JSON.stringify(error.message)]
    .filter(Boolean)
    .join(" ");
}
