// JSON Schema 2020-12 for the canonical JSON of each message: what a correct peer writes.
import {
  commentOf,
  type FieldModel,
  type MessageModel,
  type OneofModel,
  type Protocol,
  type ScalarName,
  scalarName,
  typeName,
  type ValueType,
  type WellKnown,
} from "./model.js";
import { SCALARS } from "./scalars.js";

export type Schema = Record<string, unknown>;

const ref = (name: string): Schema => ({ $ref: `#/$defs/${name}` });

const WELL_KNOWN: Record<WellKnown, Schema> = {
  struct: ref("JsonObject"),
  value: ref("JsonValue"),
  listValue: { type: "array", items: ref("JsonValue") },
  timestamp: { type: "string", format: "date-time" },
  empty: ref("Empty"),
};

const SHARED: Record<string, Schema> = {
  JsonValue: {
    description: "Any JSON value.",
    anyOf: [
      ...["null", "boolean", "number", "string"].map((type) => ({ type })),
      WELL_KNOWN.listValue,
      ref("JsonObject"),
    ],
  },
  JsonObject: { description: "Any JSON object.", type: "object", additionalProperties: ref("JsonValue") },
  Empty: { description: "An object with nothing to say.", type: "object" },
};

export function jsonSchema(protocol: Protocol): Schema & { $defs: Record<string, Schema> } {
  const enums = protocol.enums.map((desc) => [
    typeName(desc),
    { description: commentOf(desc), type: "string", enum: desc.values.map((value) => value.name) },
  ]);
  const messages = protocol.messages.map((message) => [message.name, messageSchema(message)]);
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: `A2A ${protocol.version}`,
    $defs: { ...Object.fromEntries([...enums, ...messages]), ...SHARED },
  };
}

export function valueSchema(value: ValueType): Schema {
  if (value.kind === "scalar") return SCALARS[value.name].schema;
  return value.kind === "wellKnown" ? WELL_KNOWN[value.name] : ref(value.name);
}

export function fieldSchema(field: FieldModel): Schema {
  const { desc, value } = field;
  const nonEmpty = field.need === "required" && field.implicit;
  const about = { description: commentOf(desc), ...(desc.deprecated && { deprecated: true }) };
  const item = valueSchema(value);
  if (desc.fieldKind === "list") return { ...about, type: "array", items: item, ...(nonEmpty && { minItems: 1 }) };
  if (desc.fieldKind === "map") {
    const entries = { ...keySchema(scalarName(desc.mapKey)), additionalProperties: item };
    return { ...about, type: "object", ...entries, ...(nonEmpty && { minProperties: 1 }) };
  }
  if (nonEmpty && value.kind === "enum") return { ...about, ...item, not: { const: value.desc.values[0]?.name } };
  return { ...about, ...item, ...(nonEmpty && item.type === "string" && { minLength: 1 }) };
}

/** A map's keys are strings in JSON, whatever their type. */
function keySchema(key: ScalarName): Schema {
  if (key === "string") return {};
  if (key === "bool") return { propertyNames: { enum: ["true", "false"] } };
  const { pattern } = SCALARS[/^(uint|fixed)/.test(key) ? "uint64" : "int64"].schema;
  return { propertyNames: { pattern } };
}

export function objectSchema(fields: FieldModel[]): Schema {
  const required = fields.filter((field) => field.need !== "optional").map((field) => field.json);
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.json, fieldSchema(field)])),
    ...(required.length > 0 && { required }),
  };
}

function messageSchema({ desc, fields, oneofs }: MessageModel): Schema {
  const own = objectSchema(fields.filter((field) => !field.desc.oneof));
  if (oneofs.length === 0) return { description: commentOf(desc), ...own };
  const parts = [...oneofs.map(oneofSchema), ...(fields.some((field) => !field.desc.oneof) ? [own] : [])];
  return { description: commentOf(desc), ...(parts.length === 1 ? parts[0] : { allOf: parts }) };
}

/** Each variant forbids the other members, which makes the TypeScript type a union that narrows. */
function oneofSchema({ members, required }: OneofModel): Schema {
  const variant = (chosen: FieldModel | undefined): Schema => ({
    type: "object",
    properties: Object.fromEntries(members.map((field) => [field.json, field === chosen && fieldSchema(field)])),
    ...(chosen && { required: [chosen.json] }),
  });
  return { oneOf: (required ? members : [...members, undefined]).map(variant) };
}
