import { GRPC_V03 } from "@a2a-es/compat-v03/node";
import type { WirePayload } from "@a2a-es/core";
import { GRPC_V1 } from "@a2a-es/grpc/node";
import { fromJson, type JsonValue, toJson } from "@bufbuild/protobuf";

/** A gRPC message in canonical ProtoJSON. As it is decoded, its enums are still numbers. */
export function protoJson({ direction, name, json }: WirePayload, version: string): unknown {
  const { service } = version === "0.3" ? GRPC_V03 : GRPC_V1;
  const schema = service.methods.find((method) => method.name === name)?.[direction === "request" ? "input" : "output"];
  try {
    return schema ? toJson(schema, fromJson(schema, JSON.parse(JSON.stringify(json)) as JsonValue)) : json;
  } catch {
    // A value that ProtoJSON cannot say is shown as it came.
    return json;
  }
}
