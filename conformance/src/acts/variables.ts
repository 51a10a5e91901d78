// ACTS's `{{name}}` references (its section 8).
import { randomUUID } from "node:crypto";
import { type Fields, isFields } from "../json.js";
import { cannotTest } from "../outcomes.js";

export type Variables = Map<string, unknown>;

const REFERENCE = /\{\{\s*([^{}\s]+)\s*\}\}/g;

export function mapTexts<T>(json: T, change: (text: string) => unknown): T {
  if (typeof json === "string") return change(json) as T;
  if (Array.isArray(json)) return json.map((item) => mapTexts(item, change)) as T;
  if (!isFields(json)) return json;
  return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, mapTexts(value, change)])) as T;
}

/** A text that is one reference and nothing else becomes the value itself, whatever its type. */
function substitute<T>(json: T, lookUp: (name: string) => unknown): T {
  return mapTexts(json, (text) => {
    const [first] = text.matchAll(REFERENCE);
    if (first?.[0] === text) return lookUp(String(first[1]));
    return text.replaceAll(REFERENCE, (_, name) => String(lookUp(name)));
  });
}

/**
 * Writes a file's own variables into a test as it is loaded, so that no webhook can hide behind one. `baseUrl` is the
 * runner's to give.
 */
export function inline<T>(json: T, { baseUrl: _, ...written }: Fields): T {
  const variables = new Map(Object.entries(written));
  return substitute(json, (name) => variables.get(name) ?? `{{${name}}}`);
}

/** Replaces the references that only the run can resolve. */
export function fill<T>(json: T, variables: Variables): T {
  return substitute(json, (name) => {
    if (name === "$uuid") return randomUUID();
    const value = variables.get(name) ?? (name.startsWith("env.") ? process.env[name.slice("env.".length)] : undefined);
    return value ?? cannotTest(`the variable ${name} has no value`);
  });
}
