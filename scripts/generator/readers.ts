// One function per type that checks ProtoJSON input and returns its canonical form.
import type { DescEnum } from "@bufbuild/protobuf";
import { type FieldModel, type MessageModel, type Protocol, scalarName, typeName, type ValueType } from "./model.js";
import { isSet, isSingular, member, SCALARS, zeroOf } from "./scalars.js";

/** Without it, a message that can lie inside itself would let a caller overflow the stack. */
const DEPTH_GUARD = `let depth = 0;

  function nested<Value>(reader: () => Value): Value {
    if (depth === read.MAX_NESTING) throw read.tooDeep();
    depth++;
    try { return reader(); } finally { depth--; }
  }`;

export function readersSource(protocol: Protocol): string {
  return [
    'import * as read from "../../read.js";\nimport type * as t from "./types.js";',
    ...(protocol.messages.some(({ recursive }) => recursive) ? [DEPTH_GUARD] : []),
    ...protocol.enums.map(enumReader),
    ...protocol.messages.map(messageReader),
  ].join("\n\n");
}

/** The reader of a type, as source text. `prefix` qualifies the generated ones. */
export function readerOf(value: ValueType, prefix = ""): string {
  if (value.kind === "scalar") return `read.${SCALARS[value.name].reader}`;
  return value.kind === "wellKnown" ? `read.${value.name}` : `${prefix}read${value.name}`;
}

function enumReader(desc: DescEnum): string {
  const name = typeName(desc);
  const numbers = desc.values.map((value) => `${value.name}: ${value.number}`).join(", ");
  const given = `read.enumeration(input, ${name}Numbers)`;
  // Of several names for one number, the first is canonical: it is all that bytes can say.
  const canonical = desc.proto.options?.allowAlias
    ? `read.enumeration(${name}Numbers[${given}], ${name}Numbers)`
    : given;
  return `/** Each ${name}, with its number in protobuf. */
    export const ${name}Numbers = {\n${numbers} } as const;

    export function read${name}(input: unknown): t.${name} { return ${canonical}; }`;
}

function messageReader({ name, fields, oneofs, recursive }: MessageModel): string {
  const oneofChecks = oneofs.map(({ members, required }) => {
    const count = members.map((field) => `+(${member("out", field.json)} !== undefined)`).join(" + ");
    const names = JSON.stringify(members.map((field) => field.json));
    return `if (${count} ${required ? "!==" : ">"} 1) read.settleOneOf(out, ${names});`;
  });
  const statements = [...fields.map(fieldReader), ...oneofChecks];
  const body = `${fields.length > 0 ? "const json = " : ""}read.object(input);
    const out: Record<string, unknown> = {};
    ${statements.some((each) => each.startsWith("value =")) ? "let value: unknown;" : ""}
    ${statements.join("\n")}
    return out as unknown as t.${name};`;
  return `export function read${name}(input: unknown): t.${name} {
    ${recursive ? `return nested(() => {\n${body} });` : body}
  }`;
}

function fieldReader(field: FieldModel): string {
  const { desc, json, need } = field;
  const key = JSON.stringify(json);
  const target = member("out", json);
  const snake = desc.name === json ? "undefined" : member("json", desc.name);
  const parameters = [key, member("json", json), readerOf(field.value), snake, mapKeyReader(field)];
  while (parameters.at(-1) === "undefined") parameters.pop();
  const get = `${accessor(field)}(${parameters.join(", ")})`;
  if (need === "filled" || field.tolerated) {
    const empty = isSingular(field) ? zeroOf(field) : desc.fieldKind === "list" ? "[]" : "{}";
    return `${target} = ${get} ?? ${empty};`;
  }
  const refuse = need === "required" && `read.missing(${key}, ${expectation(field)})`;
  const truthy = isTruthyWhenSet(field);
  if (refuse && truthy) return `${target} = ${get} || ${refuse};`;
  const otherwise = refuse ? `\nelse ${refuse};` : "";
  return `value = ${get};\nif (${truthy ? "value" : isSet(field, "value")}) ${target} = value;${otherwise}`;
}

/** Whether a bare test will do, which is much less code for a browser to download. */
function isTruthyWhenSet(field: FieldModel): boolean {
  const { kind, name } = field.value;
  if (!isSingular(field) || kind === "message") return true;
  if (kind === "wellKnown") return name !== "value";
  return field.implicit && !JSON.parse(zeroOf(field));
}

function accessor(field: FieldModel): string {
  if (!isSingular(field)) return `read.${field.desc.fieldKind}`;
  // For google.protobuf.Value alone, null is a value rather than an absence.
  return field.value.kind === "wellKnown" && field.value.name === "value" ? "read.nullable" : "read.field";
}

function mapKeyReader({ desc }: FieldModel): string {
  if (desc.fieldKind !== "map") return "undefined";
  const name = scalarName(desc.mapKey);
  return name === "string" ? "undefined" : `read.${name === "bool" ? "boolKey" : SCALARS[name].reader}`;
}

function expectation({ desc, value }: FieldModel): string {
  if (desc.fieldKind === "list" || desc.fieldKind === "map") return '"at least one element"';
  if (value.kind === "enum") return `read.oneOfNames(${value.name}Numbers)`;
  if (value.kind === "scalar") return value.name === "string" ? '"a non-empty string"' : `"a ${value.name} value"`;
  return JSON.stringify(value.kind === "message" ? `an object (${value.name})` : `a ${value.name}`);
}
