// What the generator needs to know about a schema, worked out once from its descriptors.
import {
  type DescEnum,
  type DescField,
  type DescMessage,
  type DescMethod,
  type DescService,
  type FileRegistry,
  getOption,
  ScalarType,
} from "@bufbuild/protobuf";
import { nestedTypes } from "@bufbuild/protobuf/reflect";
import { Edition, FeatureSet_FieldPresence } from "@bufbuild/protobuf/wkt";
import { getComments } from "@bufbuild/protoplugin";
import { type HttpRuleModel, httpRulesOf } from "./http-rules.js";
import { EXACTLY_ONE, MAY_BE_EMPTY, TOLERATED, VERSIONS, type Version } from "./policy.js";
import { cannotHandle, checkFieldName, checkTypeNames, SchemaError } from "./refusals.js";

export interface Protocol extends Version {
  service: DescService;
  messages: MessageModel[];
  enums: DescEnum[];
  methods: MethodModel[];
}

export interface MessageModel {
  desc: DescMessage;
  name: string;
  fields: FieldModel[];
  oneofs: OneofModel[];
  /** Whether it can lie inside itself, so that the schema puts no bound on its depth. */
  recursive: boolean;
}

export interface OneofModel {
  members: FieldModel[];
  /** Exactly one member must be set, rather than at most one. */
  required: boolean;
}

export interface FieldModel {
  desc: DescField;
  json: string;
  /** The type of the field, of a list's items or of a map's values. */
  value: ValueType;
  /** Whether the default value means "absent", as it does for a plain proto3 scalar, a list or a map. */
  implicit: boolean;
  /** `filled` is REQUIRED, but may hold its default: readers supply it and writers always send it. */
  need: "optional" | "required" | "filled";
  /** Required of writers, but readers supply the default. */
  tolerated: boolean;
}

export type ScalarName = Lowercase<keyof typeof ScalarType>;
export type WellKnown = (typeof WELL_KNOWN)[keyof typeof WELL_KNOWN];
export type ValueType =
  | { kind: "scalar"; name: ScalarName }
  | { kind: "wellKnown"; name: WellKnown }
  | { kind: "enum"; name: string; desc: DescEnum }
  | { kind: "message"; name: string };

export interface MethodModel {
  desc: DescMethod;
  input: MessageModel;
  output: ValueType;
  streaming: boolean;
  http: HttpRuleModel[];
}

const WELL_KNOWN = {
  "google.protobuf.Struct": "struct",
  "google.protobuf.Value": "value",
  "google.protobuf.ListValue": "listValue",
  "google.protobuf.Timestamp": "timestamp",
  "google.protobuf.Empty": "empty",
} as const;

/** `google.api.FieldBehavior.REQUIRED`. */
const REQUIRED = 2;

export function protocolsOf(registry: FileRegistry): Protocol[] {
  return Object.entries(VERSIONS).flatMap(([name, version]) => {
    const files = [...registry.files].filter((file) => file.proto.package === name);
    if (files.length === 0) return [];
    const foreign = files.find((file) => file.edition !== Edition.EDITION_PROTO3);
    if (foreign) throw cannotHandle(foreign, "it is not proto3");
    const [service, ...others] = files.flatMap((file) => file.services);
    if (!service || others.length > 0) throw new SchemaError(`Package ${name} must have exactly one service`);
    const types = files.flatMap((file) => [...nestedTypes(file)]);
    checkTypeNames(
      types.filter((type) => type.kind === "message" || type.kind === "enum"),
      typeName,
    );
    const messages = types.filter((type) => type.kind === "message").map((type) => messageOf(type, registry));
    const enums = types.filter((type) => type.kind === "enum");
    const methods = service.methods.map((method) => methodOf(method, registry));
    return [{ ...version, service, messages, enums, methods }];
  });
}

export function typeName(desc: DescMessage | DescEnum): string {
  return (desc.parent ? typeName(desc.parent) : "") + desc.name;
}

export function scalarName(scalar: ScalarType): ScalarName {
  return ScalarType[scalar].toLowerCase() as ScalarName;
}

export function commentOf(desc: Parameters<typeof getComments>[0]): string | undefined {
  return getComments(desc).leading?.replace(/^ /gm, "").trim() || undefined;
}

function isRequired(desc: DescField, registry: FileRegistry): boolean {
  return !desc.oneof && option<number[]>(desc, "google.api.field_behavior", registry)?.includes(REQUIRED) === true;
}

function option<Value>(desc: DescField | DescMethod, name: string, registry: FileRegistry): Value | undefined {
  const extension = registry.getExtension(name);
  return extension && (getOption(desc, extension) as Value);
}

function messageOf(desc: DescMessage, registry: FileRegistry): MessageModel {
  const fields = desc.fields.map((field) => fieldOf(field, registry));
  const oneofs = desc.oneofs.map((oneof) => ({
    members: fields.filter((field) => field.desc.oneof === oneof),
    required: EXACTLY_ONE.has(`${desc.name}.${oneof.name}`),
  }));
  return { desc, name: typeName(desc), fields, oneofs, recursive: typesInside(desc).has(desc) };
}

function typesInside(desc: DescMessage, found = new Set<DescMessage>()): Set<DescMessage> {
  for (const { message } of desc.fields) {
    if (message && !found.has(message)) typesInside(message, found.add(message));
  }
  return found;
}

function fieldOf(desc: DescField, registry: FileRegistry): FieldModel {
  checkFieldName(desc);
  const required = isRequired(desc, registry);
  const fullName = `${desc.parent.name}.${desc.name}`;
  const type = desc.message ?? desc.enum;
  const implicit = desc.presence === FeatureSet_FieldPresence.IMPLICIT;
  // Zero and false are real values, and protobuf cannot tell them from an absence.
  const zeroCounts =
    implicit && desc.fieldKind === "scalar" && desc.scalar !== ScalarType.STRING && desc.scalar !== ScalarType.BYTES;
  return {
    desc,
    json: desc.jsonName,
    value: type ? namedType(type, desc) : { kind: "scalar", name: scalarName(desc.scalar as ScalarType) },
    implicit,
    need: required ? (zeroCounts || MAY_BE_EMPTY.has(fullName) ? "filled" : "required") : "optional",
    tolerated: required && TOLERATED.has(fullName),
  };
}

function namedType(type: DescMessage | DescEnum, user: DescField | DescMethod): ValueType {
  if (type.typeName in WELL_KNOWN) {
    return { kind: "wellKnown", name: WELL_KNOWN[type.typeName as keyof typeof WELL_KNOWN] };
  }
  if (type.file.proto.package !== user.parent.file.proto.package) {
    const known = Object.keys(WELL_KNOWN).join(", ");
    throw cannotHandle(
      user,
      `it uses ${type.typeName}, and the only types of other packages that it knows are ${known}`,
    );
  }
  const name = typeName(type);
  return type.kind === "enum" ? { kind: "enum", name, desc: type } : { kind: "message", name };
}

function methodOf(desc: DescMethod, registry: FileRegistry): MethodModel {
  if (desc.methodKind !== "unary" && desc.methodKind !== "server_streaming") {
    throw cannotHandle(desc, "JSON-RPC and REST cannot carry a stream of requests");
  }
  if (namedType(desc.input, desc).kind !== "message") {
    throw cannotHandle(desc, "its input must be a message of the same package");
  }
  const input = messageOf(desc.input, registry);
  return {
    desc,
    input,
    output: namedType(desc.output, desc),
    streaming: desc.methodKind === "server_streaming",
    http: httpRulesOf(option(desc, "google.api.http", registry), input, desc),
  };
}
