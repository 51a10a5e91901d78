// Encoders from canonical JSON straight to protobuf bytes, and decoders from bytes to JSON that a reader then checks.
import { type FieldModel, type MessageModel, type Protocol, scalarName, typeName, type ValueType } from "./model.js";
import { isSet, member, SCALARS } from "./scalars.js";

const LENGTH_DELIMITED = 2;

const FLOATING = `/** ProtoJSON spells NaN and the infinities as strings. */
  function floating(value: number): number | string { return Number.isFinite(value) ? value : String(value); }`;

function isFloating({ kind, name }: ValueType): boolean {
  return kind === "scalar" && (name === "float" || name === "double");
}

export function codecSource(protocol: Protocol): string {
  const enums = protocol.enums.map((desc) => {
    const numbers = desc.values.map((value) => `${value.name}: ${value.number}`).join(", ");
    return `const ${typeName(desc)}Numbers = {\n${numbers} };`;
  });
  const methods = protocol.methods.map(({ desc, input, output }) => {
    const request: ValueType = { kind: "message", name: input.name };
    return `${desc.name}: { request: ${codecOf(request)}, response: ${codecOf(output)} },`;
  });
  return [
    `import type { BinaryReader, BinaryWriter } from "@bufbuild/protobuf/wire";
    import type * as t from "@a2a-es/types${protocol.folder === "v1" ? "" : `/${protocol.folder}`}";
    import * as wire from "../../../node/wire.js";`,
    ...(protocol.messages.some(({ fields }) => fields.some(({ value }) => isFloating(value))) ? [FLOATING] : []),
    ...enums,
    ...protocol.messages.flatMap((message) => [encoder(message), decoder(message)]),
    `/** The codecs of each method, by its name in the service. */
    export const codecs: Record<string, wire.MethodCodec> = {\n${methods.join("\n")} };`,
  ].join("\n\n");
}

function functionOf(verb: "encode" | "decode", { kind, name }: ValueType): string {
  return kind === "wellKnown" ? `wire.${verb}${name[0]?.toUpperCase()}${name.slice(1)}` : `${verb}${name}`;
}

function codecOf(value: ValueType): string {
  return `wire.codec(${functionOf("encode", value)}, ${functionOf("decode", value)})`;
}

function wireTypeOf(value: ValueType): number {
  return value.kind === "scalar" ? SCALARS[value.name].wireType : value.kind === "enum" ? 0 : LENGTH_DELIMITED;
}

function tag(number: number, wireType: number): number {
  return number * 8 + wireType;
}

/** A statement that writes `expression` to the writer `to`. */
function write(value: ValueType, to: string, expression: string): string {
  if (value.kind === "enum") return `${to}.int32(${value.name}Numbers[${expression}]);`;
  if (value.kind === "wellKnown" && value.name === "empty") return `${to}.uint32(0);`;
  if (value.kind !== "scalar") return `{ ${functionOf("encode", value)}(${to}.fork(), ${expression}); w.join(); }`;
  if (value.name === "bytes") return `wire.encodeBytes(${to}, ${expression});`;
  return `${to}.${value.name}(${isFloating(value) ? `Number(${expression})` : expression});`;
}

function writeTagged(value: ValueType, number: number, expression: string): string {
  return write(value, `w.uint32(${tag(number, wireTypeOf(value))})`, expression);
}

function encoder({ name, fields }: MessageModel): string {
  const ordered = fields.toSorted((a, b) => a.desc.number - b.desc.number);
  return `export function encode${name}(w: BinaryWriter, m: t.${name}): void {\n${ordered.map(fieldEncoder).join("\n")} }`;
}

function fieldEncoder(field: FieldModel): string {
  const { desc, value } = field;
  const source = member("m", field.json);
  const open = `w.uint32(${tag(desc.number, LENGTH_DELIMITED)}).fork();`;
  if (desc.fieldKind === "map") {
    const name = scalarName(desc.mapKey);
    const key = name === "bool" ? 'key === "true"' : SCALARS[name].zero === "0" ? "Number(key)" : "key";
    return `for (const [key, item] of Object.entries(${source} ?? {})) {
      ${open} ${writeTagged({ kind: "scalar", name }, 1, key)} ${writeTagged(value, 2, "item")} w.join(); }`;
  }
  if (desc.fieldKind !== "list") return `if (${isSet(field, source)}) ${writeTagged(value, desc.number, source)}`;
  const each = `for (const item of ${source})`;
  return desc.packed
    ? `if (${source}?.length) { ${open} ${each} ${write(value, "w", "item")} w.join(); }`
    : `if (${source}) ${each} ${writeTagged(value, desc.number, "item")}`;
}

/** An expression that reads one value. A message seen twice is merged into `earlier`, as protobuf asks. */
function read(value: ValueType, earlier?: string): string {
  if (value.kind === "enum") return "r.int32()";
  if (value.kind === "message") {
    return `decode${value.name}(r, wire.end(r)${earlier ? `, ${earlier} as wire.Json | undefined` : ""})`;
  }
  if (value.kind === "wellKnown") return `${functionOf("decode", value)}(r, wire.end(r))`;
  if (value.name === "string") return "r.string(true)";
  if (value.name === "bytes") return "wire.decodeBytes(r)";
  if (isFloating(value)) return `floating(r.${value.name}())`;
  return SCALARS[value.name].zero === '"0"' ? `String(r.${value.name}())` : `r.${value.name}()`;
}

function decoder(message: MessageModel): string {
  return `export function decode${message.name}(r: BinaryReader, end: number, out: wire.Json = {}): wire.Json {
    while (wire.more(r, end)) {
      const tag = r.uint32();
      switch (tag) {
        ${message.fields.map((field) => fieldDecoder(field, message)).join("\n")}
        default: wire.skip(r, tag);
      }
    }
    return out;
  }`;
}

/** What a map entry that leaves out its key or value stands for. */
function absent(value: ValueType): string {
  if (value.kind === "scalar") return SCALARS[value.name].zero;
  return value.kind === "enum" ? "0" : `${functionOf("decode", value)}(r, r.pos)`;
}

function fieldDecoder(field: FieldModel, message: MessageModel): string {
  const { desc, value } = field;
  const target = member("out", field.json);
  const own = `case ${tag(desc.number, wireTypeOf(value))}:`;
  const delimited = `case ${tag(desc.number, LENGTH_DELIMITED)}:`;
  if (desc.fieldKind === "map") {
    const key: ValueType = { kind: "scalar", name: scalarName(desc.mapKey) };
    return `${delimited} {
      let key: unknown = ${absent(key)};
      let item: unknown = ${absent(value)};
      for (const stop = wire.end(r); wire.more(r, stop); ) {
        const tag = r.uint32();
        if (tag === ${tag(1, wireTypeOf(key))}) key = ${read(key)};
        else if (tag === ${tag(2, wireTypeOf(value))}) item = ${read(value)};
        else wire.skip(r, tag);
      }
      wire.setMember((${target} ??= {}) as wire.Json, String(key), item);
      break; }`;
  }
  if (desc.fieldKind === "list") {
    const push = `((${target} ??= []) as unknown[]).push(${read(value)});`;
    const packed = `${delimited} for (const stop = wire.end(r); wire.more(r, stop); ) ${push} break;`;
    return `${own} ${push} break; ${wireTypeOf(value) === LENGTH_DELIMITED ? "" : packed}`;
  }
  // Of a oneof's members, the last on the wire wins.
  const rivals = message.fields.filter((other) => other !== field && desc.oneof && other.desc.oneof === desc.oneof);
  const clear =
    rivals.length > 0 ? `${rivals.map((other) => `${member("out", other.json)} = `).join("")}undefined;` : "";
  return `${own} ${clear} ${target} = ${read(value, target)}; break;`;
}
