// Version 1.0, in whose shapes the checks are written.
import { A2AService } from "@a2a-es/proto";
import * as stubs from "@a2a-es/proto/grpc-js";
import { type OperationInfo, operations } from "@a2a-es/types";
import { type Fields, fieldsOf, isFields } from "../json.js";
import type { Operation } from "../wire/exchange.js";
import { grpcMethod } from "../wire/grpc.js";
import type { RestRoute } from "../wire/rest.js";
import type { ProtoDialect } from "./dialect.js";
import { schemaIn, validator } from "./schema.js";

const SCHEMA = "v1/a2a.schema.json";

export const problemInV1 = validator(SCHEMA);

export function requiredFields(type: string): string[] {
  return schemaIn(SCHEMA).$defs[type]?.required ?? [];
}

/** ProtoJSON leaves out defaults and the prose wants them, so a list passes with or without. */
function withDefaults(operation: Operation, payload: unknown): unknown {
  if (operation !== "listTasks" || !isFields(payload)) return payload;
  return { tasks: [], nextPageToken: "", pageSize: 0, totalSize: 0, ...payload };
}

function route(operation: Operation, params: Fields): RestRoute {
  const { http }: OperationInfo = operations[operation];
  const rule = http.find(({ path }) => path.includes("{tenant}") === Boolean(params.tenant));
  if (!rule) throw new Error(`${operation} has no HTTP rule`);
  const rest = { ...params };
  const path = rule.path.replaceAll(/\{(\w+)\}/g, (_, name: string) => {
    delete rest[name];
    return encodeURIComponent(String(params[name] ?? ""));
  });
  return rule.body ? { verb: rule.verb, path, body: rest } : { verb: rule.verb, path, query: rest };
}

export const V1: ProtoDialect = {
  extensionsHeader: "a2a-extensions",
  partsKey: "parts",
  nameOf: (operation) => operations[operation].name,
  write: (_, params) => params,
  read: withDefaults,
  problemIn(operation, payload) {
    const type = A2AService.method[operation].output.name;
    // Section 3.1.10 leaves the confirmation of a deletion to the server.
    return problemInV1(type, type === "Empty" ? fieldsOf(payload) : withDefaults(operation, payload));
  },
  route,
  grpcMethod(operation) {
    const { name, input, output } = A2AService.method[operation];
    return grpcMethod(stubs, { rpc: name, input: input.name, output: output.name });
  },
};
