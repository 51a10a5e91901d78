import { type OperationInfo, operations, PROTOCOL_VERSION, type StreamResponse } from "@a2a-es/types";
import type { ErrorCode, ErrorSpelling } from "../errors.js";
import type { OperationName } from "../service.js";

/** One method as a dialect puts it on the wire. Its readers give 1.0 values, and its writers take them. */
export interface Operation extends OperationInfo {
  readonly method: OperationName;
  writeRequest(request: unknown): unknown;
  writeResponse(response: unknown): unknown;
  /** `request` is the 1.0 request that the response answers. */
  readResponse(json: unknown, request?: unknown): unknown;
  /** Whether the dialect closes a stream after this event, where 1.0 would not. */
  isLast?(event: StreamResponse): boolean;
}

/** One protocol version's names and shapes: all that a binding knows of versions. */
export interface Dialect {
  readonly version: string;
  readonly operations: readonly Operation[];
  /** The header that lists extensions, in lower case. */
  readonly extensionsHeader: string;
  /** Where it spells an error otherwise than 1.0 does. */
  readonly errors?: { readonly [Code in ErrorCode]?: Partial<ErrorSpelling> };
}

const same = (value: unknown): unknown => value;

/** A2A 1.0, whose wire JSON is what we hold in memory. */
export const V1: Dialect = {
  version: PROTOCOL_VERSION,
  extensionsHeader: "a2a-extensions",
  operations: Object.entries(operations).map(([method, info]) => ({
    ...info,
    method: method as OperationName,
    writeRequest: same,
    writeResponse: same,
  })),
};

/** Drops the patch number, which plays no part in negotiation (section 3.6). */
export function majorMinor(version: string): string {
  return /^(\d+\.\d+)\.\d+$/.exec(version)?.[1] ?? version;
}

/** The items of a header whose value is a comma-separated list. */
export function headerList(value: string | undefined): string[] | undefined {
  return value
    ?.split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}
