// The operation table that drives the bindings, and the service interface that they meet at.
import { fitsQuery } from "./http-rules.js";
import { commentOf, type MethodModel, type Protocol, type ValueType } from "./model.js";
import { readerOf } from "./readers.js";

export function operationsSource({ methods, service, version }: Protocol): string {
  return `import type { OperationInfo } from "../../operation-info.js";
    import * as read from "../../read.js";
    import * as r from "./readers.js";

    export const PROTOCOL_VERSION = ${JSON.stringify(version)};
    export const SERVICE_NAME = ${JSON.stringify(service.typeName)};

    export const operations = {\n${methods.map(operationEntry).join(",\n")} } as const satisfies Record<string, OperationInfo>;`;
}

function operationEntry(method: MethodModel): string {
  const http = method.http.map(({ verb, path, body }) => ({ verb, path, body }));
  const query = method.input.fields.filter(fitsQuery).map(({ desc, json, value }) => ({
    name: json,
    alias: desc.name === json ? undefined : desc.name,
    type: value.kind === "enum" ? "enum" : value.name === "bool" ? "bool" : undefined,
    list: desc.fieldKind === "list" || undefined,
  }));
  return `${method.desc.localName}: {
    name: "${method.desc.name}",
    streaming: ${method.streaming},
    http: ${JSON.stringify(http)},
    query: ${JSON.stringify(method.http.some((rule) => rule.body !== "*") ? query : [])},
    readRequest: r.read${method.input.name},
    readResponse: ${readerOf(method.output, "r.")},
  }`;
}

const WELL_KNOWN_TYPES: Record<string, string> = {
  struct: "t.JsonObject",
  value: "t.JsonValue",
  listValue: "t.JsonValue[]",
  timestamp: "string",
  empty: "t.Empty",
};

function typeOf(value: ValueType): string | undefined {
  return value.kind === "wellKnown" ? WELL_KNOWN_TYPES[value.name] : `t.${value.name}`;
}

export function serviceSource({ methods, service }: Protocol): string {
  const doc = (text = ""): string =>
    text ? `/** ${text.replaceAll("*/", "*\\/").replaceAll("\n", "\n * ")} */\n` : "";
  const signatures = methods.map(({ desc, input, output, streaming }) => {
    const result = `${streaming ? "AsyncIterable" : "Promise"}<${typeOf(output)}>`;
    return `${doc(commentOf(desc))}${desc.localName}(request: t.${input.name}, context?: Context): ${result};`;
  });
  return `import type * as t from "./types.js";

    ${doc(commentOf(service))}export interface ${service.name}<Context = unknown> {\n${signatures.join("\n")} }`;
}
