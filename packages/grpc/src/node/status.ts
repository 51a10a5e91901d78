// An A2AError as a gRPC status with its google.rpc.Status details (section 10.6), and back.
import { unescape as percentDecoded } from "node:querystring";
import type { A2AError, ErrorDetail, JsonObject } from "@a2a-es/core";
import { type Dialect, detailsOf, errorFromWire, errorHeaders, GRPC_STATUSES, spellingOf } from "@a2a-es/core/binding";
import { STRUCT_CODEC } from "@a2a-es/proto/node";
import { file_google_rpc_error_details, type Status, StatusSchema } from "@a2a-es/proto/rpc";
import { create, createRegistry, fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { type Any, AnySchema, StructSchema } from "@bufbuild/protobuf/wkt";
import type { GrpcRoute } from "./dialect.js";

export const DETAILS_HEADER = "grpc-status-details-bin";

const registry = createRegistry(file_google_rpc_error_details, StructSchema);

/** Peers may refuse trailers above 8 KiB. This leaves room for their names and for a challenge. */
const MAX_STATUS_LENGTH = 7000;
/** The message is in them twice. */
const MAX_MESSAGE_LENGTH = 512;
/** The tags and lengths around a detail. */
const DETAIL_OVERHEAD = 10;

export function statusOf(error: A2AError, dialect?: Dialect): Status {
  // The round trip through UTF-8 mends a surrogate pair that the cut has split.
  const bytes = Buffer.from(error.message.slice(0, MAX_MESSAGE_LENGTH));
  const message = bytes.toString();
  // Base64 takes four characters for three bytes.
  const room = ((MAX_STATUS_LENGTH - encodeURIComponent(message).length) * 3) / 4 - bytes.length;
  const code = GRPC_STATUSES.indexOf(spellingOf(error, dialect).grpc);
  return create(StatusSchema, { code, message, details: packWithin(detailsOf(error), room) });
}

/** Leaves out the details that do not fit. The first names the error, so it loses only its metadata. */
function packWithin(details: ErrorDetail[], bytes: number): Any[] {
  const packed: Any[] = [];
  let room = bytes;
  const add = (detail: ErrorDetail): boolean => {
    const any = pack(detail);
    const size = Buffer.byteLength(any.typeUrl) + any.value.length + DETAIL_OVERHEAD;
    if (size > room) return false;
    room -= size;
    packed.push(any);
    return true;
  };
  for (const [index, detail] of details.entries()) if (!add(detail) && index === 0) add({ ...detail, metadata: {} });
  return packed;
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
  return errorFromWire({
    // A call that the other side dropped is one that it could not serve.
    grpc: name === "CANCELLED" ? "UNAVAILABLE" : name,
    code: dialect.errorCode?.(name, operation.method),
    // What is not valid percent-encoding stays as it is, as gRPC's specification asks.
    message: percentDecoded(header("grpc-message") ?? ""),
    details: detailsIn(header(DETAILS_HEADER) ?? ""),
    header,
  });
}

/** Details that cannot be read must not hide the status. A repeated binary header has commas between its values. */
function detailsIn(header: string): JsonObject[] {
  try {
    return fromBinary(StatusSchema, Buffer.from(header.split(",")[0] as string, "base64")).details.map(unpack);
  } catch {
    return [];
  }
}
