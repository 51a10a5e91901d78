// One row per protobuf scalar: how each output spells it.
import type { FieldModel, ScalarName } from "./model.js";

interface Scalar {
  /** The function of packages/types/src/read.ts that checks it. */
  reader: string;
  schema: Record<string, unknown>;
  /** Its default value in JSON, as source text. */
  zero: string;
  wireType: number;
}

const int32 = { reader: "int32", schema: { type: "integer", minimum: -(2 ** 31), maximum: 2 ** 31 - 1 }, zero: "0" };
const uint32 = { reader: "uint32", schema: { type: "integer", minimum: 0, maximum: 2 ** 32 - 1 }, zero: "0" };
const int64 = { reader: "int64", schema: { type: "string", pattern: "^-?[0-9]+$" }, zero: '"0"' };
const uint64 = { reader: "uint64", schema: { type: "string", pattern: "^[0-9]+$" }, zero: '"0"' };
const floating = { schema: { anyOf: [{ type: "number" }, { enum: ["NaN", "Infinity", "-Infinity"] }] }, zero: "0" };

export const SCALARS: Record<ScalarName, Scalar> = {
  string: { reader: "string", schema: { type: "string" }, zero: '""', wireType: 2 },
  bytes: { reader: "bytes", schema: { type: "string", contentEncoding: "base64" }, zero: '""', wireType: 2 },
  bool: { reader: "bool", schema: { type: "boolean" }, zero: "false", wireType: 0 },
  double: { ...floating, reader: "double", wireType: 1 },
  float: { ...floating, reader: "float", wireType: 5 },
  int32: { ...int32, wireType: 0 },
  sint32: { ...int32, wireType: 0 },
  sfixed32: { ...int32, wireType: 5 },
  uint32: { ...uint32, wireType: 0 },
  fixed32: { ...uint32, wireType: 5 },
  int64: { ...int64, wireType: 0 },
  sint64: { ...int64, wireType: 0 },
  sfixed64: { ...int64, wireType: 1 },
  uint64: { ...uint64, wireType: 0 },
  fixed64: { ...uint64, wireType: 1 },
};

/** The default value of a scalar or enum field that is neither a list nor a map, as source text. */
export function zeroOf({ value }: FieldModel): string {
  if (value.kind === "enum") return JSON.stringify(value.desc.values[0]?.name);
  return SCALARS[value.name as ScalarName].zero;
}

export function isSingular({ desc }: FieldModel): boolean {
  return desc.fieldKind !== "list" && desc.fieldKind !== "map";
}

/** A test, as source text, that `expression` holds a value worth sending. */
export function isSet(field: FieldModel, expression: string): string {
  const present = `${expression} !== undefined`;
  return field.implicit && isSingular(field) ? `${present} && ${expression} !== ${zeroOf(field)}` : present;
}

/** Source text for a property of `object`. */
export function member(object: string, key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) ? `${object}.${key}` : `${object}[${JSON.stringify(key)}]`;
}
