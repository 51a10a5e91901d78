// TypeScript types for a JSON Schema's definitions, by json-schema-to-typescript.
import { compile } from "json-schema-to-typescript";
import type { Schema } from "./json-schema.js";

export async function typesSource(schema: { $defs: Record<string, Schema> }): Promise<string> {
  const options = {
    bannerComment: "",
    format: false,
    unreachableDefinitions: true,
    ignoreMinAndMaxItems: true,
    additionalProperties: false,
  };
  const $defs = JSON.parse(JSON.stringify(schema.$defs), forTypes);
  const source = await compile({ title: "Root", type: "object", $defs }, "Root", options);
  return source
    .replace(/export interface Root \{\s*\}/, "")
    .replace(/^( \*\s*\n)? \* This interface was referenced by.*\n.*\n/gm, "")
    .replace(/\/\*\*\s*\*\//g, "");
}

/** The library copies a definition wherever a reference has siblings, so those references are named outright. */
function forTypes(_key: string, node: unknown): unknown {
  const { $ref, description, deprecated } = (node ?? {}) as Schema;
  return typeof $ref === "string" ? { description, deprecated, tsType: $ref.split("/").pop() } : node;
}
