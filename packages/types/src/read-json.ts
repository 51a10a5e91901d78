// Free-form JSON: google.protobuf.Struct, Value and ListValue.
import type { JsonObject, JsonValue } from "./gen/v1/types.js";
import { ReadError, unexpected } from "./read-error.js";

/** How many arrays and objects may lie inside one another in a `data` or `metadata` value. */
export const MAX_NESTING = 100;

export function tooDeep(): ReadError {
  return new ReadError(`expected JSON nested at most ${MAX_NESTING} deep`);
}

export function object(input: unknown): Record<string, unknown> {
  if (typeof input === "object" && input !== null && !Array.isArray(input)) return input as Record<string, unknown>;
  throw unexpected("an object", input);
}

export function empty(input: unknown): Record<string, never> {
  object(input);
  return {};
}

export function struct(input: unknown): JsonObject {
  return object(copy(input, 0)) as JsonObject;
}

export function listValue(input: unknown): JsonValue[] {
  if (!Array.isArray(input)) throw unexpected("an array", input);
  return copy(input, 0) as JsonValue[];
}

export function value(input: unknown): JsonValue {
  return copy(input, 0);
}

/** Assigns a member whose name the other side chose: `__proto__` is a name like any other. */
export function setMember(target: Record<string, unknown>, key: string, member: unknown): void {
  if (key !== "__proto__") target[key] = member;
  else Object.defineProperty(target, key, { value: member, enumerable: true, writable: true, configurable: true });
}

/**
 * Copies, so that a stored value cannot change under its owner's later edits. Like `JSON.stringify` it honours `toJSON`
 * and skips undefined members; unlike it, it refuses what would silently turn into something else.
 */
function copy(input: unknown, depth: number): JsonValue {
  if (typeof input === "string" || typeof input === "boolean" || input === null) return input;
  if (typeof input === "number" && Number.isFinite(input)) return input;
  if (typeof input !== "object") throw unexpected("a JSON value", input);
  if (depth === MAX_NESTING) throw tooDeep();
  if (Array.isArray(input)) {
    const items = new Array<JsonValue>(input.length);
    for (let index = 0; index < input.length; index++) items[index] = copy(input[index] ?? null, depth + 1);
    return items;
  }
  const source = input as Record<string, unknown>;
  if (typeof source.toJSON === "function") return copy(source.toJSON(), depth + 1);
  if (Symbol.iterator in source) throw new ReadError(`expected a JSON value, got a ${source.constructor.name}`);
  const out: JsonObject = {};
  for (const key of Object.keys(source)) {
    const member = source[key];
    if (member !== undefined) setMember(out, key, copy(member, depth + 1));
  }
  return out;
}
