import { createHash } from "node:crypto";

/** Stands for a list of values. It has the form of a UUID (RFC 9562, version 8), as some agents take no other id. */
export function digest(...values: unknown[]): string {
  const hex = createHash("sha256").update(JSON.stringify(values)).digest("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(12, 15)}-a${hex.slice(15, 18)}-${hex.slice(18, 30)}`;
}
