// ProtoJSON's scalars and timestamps: each function takes every legal spelling and returns the canonical one.
import { ReadError, unexpected } from "./read-error.js";

const NUMBER = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/;
const TIMESTAMP = /^(\d{4}-\d\d-(\d\d)T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/;
/** Getting the memory for one long decoded string costs several times more than decoding it. */
const BASE64_PIECE = 32 * 1024;

export function string(input: unknown): string {
  if (typeof input === "string") return input;
  throw unexpected("a string", input);
}

export function bool(input: unknown): boolean {
  if (typeof input === "boolean") return input;
  throw unexpected("true or false", input, true);
}

export function boolKey(input: unknown): boolean {
  return bool(input === "true" || (input !== "false" && input));
}

function numeric(input: unknown): unknown {
  return typeof input === "string" && NUMBER.test(input) ? Number(input) : input;
}

function integer(input: unknown, min: number, max: number): number {
  const number = numeric(input);
  if (typeof number === "number" && Number.isInteger(number) && number >= min && number <= max) return number + 0;
  throw unexpected(`an integer from ${min} to ${max}`, input, true);
}

export function int32(input: unknown): number {
  return integer(input, -(2 ** 31), 2 ** 31 - 1);
}

export function uint32(input: unknown): number {
  return integer(input, 0, 2 ** 32 - 1);
}

/** 64-bit integers are strings in JSON. A JSON number counts only while a double holds it exactly. */
function long(input: unknown, min: bigint, max: bigint): string {
  const digits = typeof input === "string" && /^-?\d{1,20}$/.test(input);
  if (digits || Number.isSafeInteger(numeric(input))) {
    const number = BigInt(digits ? input : Number(input));
    if (number >= min && number <= max) return String(number);
  }
  throw unexpected(`an integer from ${min} to ${max}, as a string`, input, true);
}

export function int64(input: unknown): string {
  return long(input, -(2n ** 63n), 2n ** 63n - 1n);
}

export function uint64(input: unknown): string {
  return long(input, 0n, 2n ** 64n - 1n);
}

export function double(input: unknown): number | string {
  if (input === "NaN" || input === "Infinity" || input === "-Infinity") return input;
  const number = numeric(input);
  if (typeof number === "number" && Number.isFinite(number)) return number;
  throw unexpected("a number", input, true);
}

export function float(input: unknown): number | string {
  const number = double(input);
  if (typeof number === "string" || Number.isFinite(Math.fround(number))) return number;
  throw unexpected("a number that fits 32 bits", input, true);
}

/** Either alphabet, with or without padding or line breaks, becomes padded standard base64. */
export function bytes(input: unknown): string {
  if (typeof input !== "string") throw unexpected("a base64 string", input);
  if (isPaddedBase64(input)) return input;
  const bare = input.replace(/[\t\n\r ]/g, "").replace(/={1,2}$/, "");
  const standard = bare.replaceAll("-", "+").replaceAll("_", "/") + "=".repeat(-bare.length & 3);
  if (isPaddedBase64(standard)) return standard;
  throw new ReadError("expected a base64 string, got other characters or an impossible length");
}

/** Decoding is many times faster than a regular expression. Its length gives away any white space that it skipped. */
export function isPaddedBase64(text: string): boolean {
  let size = text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0;
  try {
    for (let at = 0; at < text.length; at += BASE64_PIECE) size += atob(text.slice(at, at + BASE64_PIECE)).length;
  } catch {
    return false;
  }
  return size === (text.length / 4) * 3 && !/\s/.test(text.slice(-4));
}

/** RFC 3339 with any offset becomes UTC with 3, 6 or 9 digits of fraction (section 5.6.1). */
export function timestamp(input: unknown): string {
  const match = typeof input === "string" ? TIMESTAMP.exec(input) : null;
  if (match) {
    const [, local = "", day, fraction = "", offset] = match;
    const time = Date.parse(local + offset);
    // Date.parse rolls 30 February over into March.
    const exists = !Number.isNaN(time) && (Number(day) <= 28 || new Date(`${local}Z`).getUTCDate() === Number(day));
    if (exists && time >= -62135596800000 && time <= 253402300799000) {
      if (offset === "Z" && fraction.length === 3) return input as string;
      const digits = fraction.padEnd(9, "0").replace(/(000){1,2}$/, "");
      return `${new Date(time).toISOString().slice(0, 19)}.${digits.padEnd(Math.ceil(digits.length / 3) * 3, "0")}Z`;
    }
  }
  throw unexpected("an RFC 3339 time such as 2025-10-28T10:30:00Z", input, true);
}
