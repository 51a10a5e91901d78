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
import { FeatureSet_FieldPresence } from "@bufbuild/protobuf/wkt";
import { getComments } from "@bufbuild/protoplugin";
import { MAY_BE_EMPTY, TOLERATED, VERSIONS, type Version } from "./policy.js";

/** The schema uses something that the generator cannot express. */
export class SchemaError extends Error {}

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
  /** Each oneof's members. A2A uses a oneof to mean exactly one. */
  oneofs: FieldModel[][];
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

export interface HttpRuleModel {
  verb: string;
  /** The path template, its variables under their JSON names. */
  path: string;
  variables: FieldModel[];
  /** `*`, or the JSON name of the field that the body holds. */
  body?: string;
}

interface HttpRuleOption {
  pattern: { case?: string; value?: unknown };
  body: string;
  responseBody: string;
  additionalBindings: HttpRuleOption[];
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
    const [service, ...others] = files.flatMap((file) => file.services);
    if (!service || others.length > 0) throw new SchemaError(`Package ${name} must have exactly one service`);
    const types = files.flatMap((file) => [...nestedTypes(file)]);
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

function option<Value>(desc: DescField | DescMethod, name: string, registry: FileRegistry): Value | undefined {
  const extension = registry.getExtension(name);
  return extension && (getOption(desc, extension) as Value);
}

function messageOf(desc: DescMessage, registry: FileRegistry): MessageModel {
  const fields = desc.fields.map((field) => fieldOf(field, registry));
  const oneofs = desc.oneofs.map((oneof) => fields.filter((field) => field.desc.oneof === oneof));
  return { desc, name: typeName(desc), fields, oneofs };
}

function fieldOf(desc: DescField, registry: FileRegistry): FieldModel {
  const required = !desc.oneof && option<number[]>(desc, "google.api.field_behavior", registry)?.includes(REQUIRED);
  const fullName = `${desc.parent.name}.${desc.name}`;
  const type = desc.message ?? desc.enum;
  return {
    desc,
    json: desc.jsonName,
    value: type ? namedType(type, desc) : { kind: "scalar", name: scalarName(desc.scalar as ScalarType) },
    implicit: desc.presence === FeatureSet_FieldPresence.IMPLICIT,
    need: required ? (MAY_BE_EMPTY.has(fullName) ? "filled" : "required") : "optional",
    tolerated: Boolean(required) && TOLERATED.has(fullName),
  };
}

function namedType(type: DescMessage | DescEnum, user: DescField | DescMethod): ValueType {
  if (type.typeName in WELL_KNOWN) {
    return { kind: "wellKnown", name: WELL_KNOWN[type.typeName as keyof typeof WELL_KNOWN] };
  }
  if (type.file.proto.package !== user.parent.file.proto.package) {
    throw new SchemaError(`The generator cannot handle ${type.typeName}, the type of ${user}`);
  }
  const name = typeName(type);
  return type.kind === "enum" ? { kind: "enum", name, desc: type } : { kind: "message", name };
}

function methodOf(desc: DescMethod, registry: FileRegistry): MethodModel {
  if (desc.methodKind !== "unary" && desc.methodKind !== "server_streaming") {
    throw new SchemaError(`The generator cannot handle ${desc}: JSON-RPC and REST cannot carry a stream of requests`);
  }
  if (namedType(desc.input, desc).kind !== "message") {
    throw new SchemaError(`The generator cannot handle ${desc}: its input must be a message of the same package`);
  }
  const input = messageOf(desc.input, registry);
  const rule = option<HttpRuleOption>(desc, "google.api.http", registry);
  const rules = rule?.pattern.case ? [rule, ...rule.additionalBindings] : [];
  return {
    desc,
    input,
    output: namedType(desc.output, desc),
    streaming: desc.methodKind === "server_streaming",
    http: rules.map((each) => httpRuleOf(each, input, desc)),
  };
}

function httpRuleOf(rule: HttpRuleOption, input: MessageModel, method: DescMethod): HttpRuleModel {
  const { case: verb, value: template } = rule.pattern;
  if (!verb || typeof template !== "string" || template.includes("**") || rule.responseBody) {
    throw new SchemaError(
      `The generator cannot handle a custom verb, ** or response_body in the HTTP rule of ${method}`,
    );
  }
  const named = (name: string): FieldModel => {
    const field = input.fields.find((each) => each.desc.name === name);
    if (!field)
      throw new SchemaError(`The HTTP rule of ${method} names ${name}, which is not a field of ${input.name}`);
    return field;
  };
  const variables: FieldModel[] = [];
  const path = template.replace(/\{([\w.]+)(=[^}]+)?\}/g, (_, name: string, pattern = "=*") => {
    const field = named(name);
    variables.push(field);
    return `{${field.json}${pattern === "=*" ? "" : pattern}}`;
  });
  const body = rule.body === "" || rule.body === "*" ? rule.body : named(rule.body).json;
  return { verb: verb.toUpperCase(), path, variables, ...(body && { body }) };
}
