// What differs between two schemas, in plain words. Comments, order and other languages' options do not count.
import type { DescField } from "@bufbuild/protobuf";
import { type FieldModel, type MethodModel, type Protocol, scalarName, typeName } from "../generator/model.js";

export interface Change {
  text: string;
  /** Code or peers that worked before may stop. It covers REQUIRED and HTTP rules, which `buf breaking` does not. */
  breaking: boolean;
}

/** One thing that a schema declares. */
interface Entry {
  /** The name of the entry that it is part of, and that comes and goes with it. */
  parent?: string;
  /** All that the protocol says of it. */
  shape?: string;
  deprecated?: boolean;
  /** Older peers do not send it, so they cannot get by without it. */
  demanded?: boolean;
  /** What its arrival means for a server. */
  note?: string;
}

/** By names such as "field Task.id". */
type Entries = Map<string, Entry>;

export function changesBetween(before: Protocol, after: Protocol): Change[] {
  const [old, current] = [entriesOf(before), entriesOf(after)];
  const changes: Change[] = [];
  for (const [name, entry] of current) {
    const previous = old.get(name);
    if (previous) changes.push(...alterations(name, previous, entry));
    else if (!entry.parent || old.has(entry.parent)) {
      const text = `New ${name}${entry.shape ? ` (${entry.shape})` : ""}${entry.note ? `: ${entry.note}` : ""}`;
      changes.push({ text, breaking: entry.demanded === true });
    }
  }
  for (const [name, { parent }] of old) {
    if (!current.has(name) && (!parent || current.has(parent)))
      changes.push({ text: `Removed ${name}`, breaking: true });
  }
  return changes;
}

function* alterations(name: string, before: Entry, after: Entry): Iterable<Change> {
  if (before.shape !== after.shape) {
    yield { text: `Changed ${name} from (${before.shape}) to (${after.shape})`, breaking: true };
  }
  if (before.deprecated !== after.deprecated) {
    yield { text: `${after.deprecated ? "Deprecated" : "Undeprecated"} ${name}`, breaking: false };
  }
}

function entriesOf({ service, methods, messages, enums }: Protocol): Entries {
  const entries: Entries = new Map([[`service ${service.name}`, {}]]);
  for (const method of methods) addMethod(entries, method);
  for (const { name, desc, fields } of messages) {
    const parent = `message ${name}`;
    entries.set(parent, { deprecated: desc.deprecated });
    for (const field of fields) {
      const facts = {
        shape: fieldShape(field),
        deprecated: field.desc.deprecated,
        demanded: field.need !== "optional",
      };
      entries.set(`field ${name}.${field.desc.name}`, { parent, ...facts });
    }
  }
  for (const desc of enums) {
    const parent = `enum ${typeName(desc)}`;
    entries.set(parent, { deprecated: desc.deprecated });
    for (const { name, number, deprecated } of desc.values) {
      entries.set(`enum value ${typeName(desc)}.${name}`, { parent, shape: `number ${number}`, deprecated });
    }
  }
  return entries;
}

function addMethod(entries: Entries, { desc, streaming, http }: MethodModel): void {
  const parent = `RPC ${desc.name}`;
  const [rule] = http;
  const where = rule ? `on JSON-RPC, gRPC and ${rule.verb} ${rule.path}` : "on JSON-RPC and gRPC (it has no HTTP rule)";
  entries.set(parent, {
    shape: `takes ${desc.input.name}, gives ${streaming ? "a stream of " : ""}${desc.output.name}`,
    deprecated: desc.deprecated,
    note: `${where} it answers UnsupportedOperation until the runtime implements it`,
  });
  for (const { verb, path, body } of http) {
    entries.set(`route ${verb} ${path} of ${desc.name}`, { parent, shape: body ? `body ${body}` : "no body" });
  }
}

function fieldShape({ desc, json, need }: FieldModel): string {
  const usualJson = desc.name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  const facts = [
    declaredType(desc),
    `number ${desc.number}`,
    desc.oneof && `in oneof ${desc.oneof.name}`,
    json !== usualJson && `${json} in JSON`,
    need !== "optional" && "required",
  ];
  return facts.filter(Boolean).join(", ");
}

function declaredType(desc: DescField): string {
  const named = desc.message ?? desc.enum;
  const type = named ? typeName(named) : desc.scalar && scalarName(desc.scalar);
  if (desc.fieldKind === "map") return `map of ${scalarName(desc.mapKey)} to ${type}`;
  if (desc.fieldKind === "list") return `list of ${type}`;
  return `${desc.proto.proto3Optional ? "optional " : ""}${type}`;
}
