// An A2AError as a gRPC status with its google.rpc.Status details (section 10.6), and back.
import type { A2AError, ErrorDetail, JsonObject } from "@a2a-es/core";
import { type Dialect, detailsOf, errorFromWire, errorHeaders, GRPC_STATUSES, spellingOf } from "@a2a-es/core/binding";
import { STRUCT_CODEC } from "@a2a-es/proto/node";
import { file_google_rpc_error_details, type Status, StatusSchema } from "@a2a-es/proto/rpc";
import { create, createRegistry, fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { type Any, AnySchema, StructSchema } from "@bufbuild/protobuf/wkt";
import type { GrpcRoute } from "./dialect.js";

export const DETAILS_HEADER = "grpc-status-details-bin";

const registry = createRegistry(file_google_rpc_error_details, StructSchema);

/** Peers refuse trailers above 8 KiB, and the message is in them twice. */
const MAX_MESSAGE_LENGTH = 512;

export function statusOf(error: A2AError, dialect?: Dialect): Status {
  return create(StatusSchema, {
    code: GRPC_STATUSES.indexOf(spellingOf(error, dialect).grpc),
    // The round trip through UTF-8 mends a surrogate pair that the cut has split.
    message: Buffer.from(error.message.slice(0, MAX_MESSAGE_LENGTH)).toString(),
    details: detailsOf(error).map(pack),
  });
}

/** A detail whose type is not one of google.rpc's has no known binary form, so it travels as a Struct. */
function pack(detail: ErrorDetail): Any {
  try {
    return fromJson(AnySchema, detail, { registry });
  } catch {
    return create(AnySchema, {
      typeUrl: `type.googleapis.com/${StructSchema.typeName}`,
      value: STRUCT_CODEC.encode(detail),
    });
  }
}

function unpack(any: Any): JsonObject {
  if (!registry.getMessage(any.typeUrl.slice(any.typeUrl.lastIndexOf("/") + 1))) return { "@type": any.typeUrl };
  const json = toJson(AnySchema, any, { registry }) as JsonObject;
  return any.typeUrl.endsWith(StructSchema.typeName) ? { "@type": any.typeUrl, ...(json.value as JsonObject) } : json;
}

export function statusBytes(status: Status): Buffer {
  return Buffer.from(toBinary(StatusSchema, status));
}

export function errorTrailers(error: A2AError, dialect?: Dialect): Record<string, string> {
  const status = statusOf(error, dialect);
  return {
    "grpc-status": String(status.code),
    // Only `%` and what is not printable ASCII are escaped: grpc-js would not decode an escaped `:` or `,`.
    "grpc-message": status.message.trim().replace(/[^ -$&-~]+/g, encodeURIComponent),
    [DETAILS_HEADER]: statusBytes(status).toString("base64").replace(/=+$/, ""),
    ...errorHeaders(error),
  };
}

export function errorFromTrailers(
  header: (name: string) => string | undefined,
  { dialect, operation }: GrpcRoute,
): A2AError {
  const name = GRPC_STATUSES[Number(header("grpc-status"))];
  // A call that the other side dropped is one that it could not serve.
  const wire = {
    grpc: name === "CANCELLED" ? "UNAVAILABLE" : name,
    code: dialect.errorCode?.(name, operation.method),
    message: header("grpc-message"),
    header,
  };
  try {
    wire.message = decodeURIComponent(wire.message ?? "");
    const { details } = fromBinary(StatusSchema, Buffer.from(header(DETAILS_HEADER) ?? "", "base64"));
    return errorFromWire({ ...wire, details: details.map(unpack) });
  } catch {
    // The gRPC specification says that an undecodable message must not hide the status.
    return errorFromWire(wire);
  }
}
