// The gRPC binding (section 10) through grpc-js and the ts-proto stubs, which share no code with our own framing.
import { file_google_rpc_error_details, StatusSchema } from "@a2a-es/proto/rpc";
import { createRegistry, fromBinary, toJson } from "@bufbuild/protobuf";
import { type Any, AnySchema } from "@bufbuild/protobuf/wkt";
import { Client, credentials, Metadata, type MethodDefinition, type StatusObject, status } from "@grpc/grpc-js";
import { type Fields, fieldsOf, listOf } from "../json.js";
import { messageOf, Violation } from "../outcomes.js";
import {
  type Exchange,
  type Headers,
  MAX_ANSWER_BYTES,
  newExchange,
  type Operation,
  type TlsSettings,
  type Transport,
} from "./exchange.js";
import { flood } from "./http.js";
import { GrpcTls } from "./tls.js";

interface Codec {
  fromJSON(json: unknown): unknown;
  toJSON(message: unknown): unknown;
}

export interface GrpcMethod {
  stub: MethodDefinition<unknown, unknown>;
  input: Codec;
  output: Codec;
}

/** A request body that starts with this is sent as the bytes that follow it, written in hex. */
export const RAW_BYTES = "hex:";

const EMPTY: Codec = { fromJSON: () => ({}), toJSON: () => ({}) };
const DETAIL_TYPES = createRegistry(file_google_rpc_error_details);

/** Looks a method and its message types up in a module that ts-proto wrote. */
export function grpcMethod(module: Fields, names: { rpc: string; input: string; output: string }): GrpcMethod {
  const stubs = Object.values(fieldsOf(module.A2AServiceService)) as GrpcMethod["stub"][];
  return {
    stub: stubs.find(({ path }) => path.endsWith(`/${names.rpc}`)) as GrpcMethod["stub"],
    input: module[names.input] as Codec,
    output: (module[names.output] as Codec | undefined) ?? EMPTY,
  };
}

/** `origin` is an http or https one. */
export function grpcTransport(
  origin: string,
  method: (operation: Operation) => GrpcMethod,
  tls?: TlsSettings,
): Transport {
  const { hostname, port, protocol } = new URL(origin);
  const secure = protocol === "https:";
  const security = secure ? new GrpcTls(origin, tls) : credentials.createInsecure();
  const client = new Client(`${hostname}:${port || (secure ? 443 : 80)}`, security, {
    "grpc.max_receive_message_length": MAX_ANSWER_BYTES,
    "grpc.enable_retries": 0,
    "grpc.enable_http_proxy": 0,
    "grpc.use_local_subchannel_pool": 1,
  });

  return {
    close: () => client.close(),
    async *call({ operation, params, headers, tamper, signal, record }) {
      const { stub, input, output } = method(operation);
      const request = {
        method: "GRPC",
        url: origin + stub.path,
        headers: { ...headers },
        body: JSON.stringify(params),
      };
      tamper?.(request);
      const exchange = newExchange(request, operation);
      record(exchange);
      const response = { status: "OK", headers: {} as Headers, body: "" };
      const bytes = request.body.startsWith(RAW_BYTES)
        ? Buffer.from(request.body.slice(RAW_BYTES.length), "hex")
        : stub.requestSerialize(messageFrom(input, JSON.parse(request.body)));

      // A unary call is a stream of one on the wire, and reading it as a stream shows a server that sends two.
      const raw = (each: Buffer): Buffer => each;
      const path = new URL(request.url).pathname;
      const stream = client.makeServerStreamRequest(path, raw, raw, bytes, metadataFrom(request.headers));
      const cancel = (): void => stream.cancel();
      signal.addEventListener("abort", cancel);
      stream.on("error", () => {});
      stream.on("metadata", (metadata: Metadata) => Object.assign(response.headers, headersFrom(metadata)));
      try {
        for await (const message of stream) {
          exchange.response = response;
          const json = output.toJSON(stub.responseDeserialize(message));
          response.body += `${JSON.stringify(json)}\n`;
          if (response.body.length > MAX_ANSWER_BYTES) throw flood(exchange, `${MAX_ANSWER_BYTES} bytes`);
          yield json;
        }
        exchange.response = response;
      } catch (error) {
        if (signal.aborted) throw signal.reason;
        if (error instanceof Violation) throw error;
        if (!fieldsOf(error).metadata)
          throw new Violation("a message of the schema's type", messageOf(error), exchange);
        if (/^Received message larger than max/.test((error as StatusObject).details))
          throw flood(exchange, `${MAX_ANSWER_BYTES} bytes`);
        exchange.response = response;
        recordStatus(exchange, error as StatusObject);
      } finally {
        signal.removeEventListener("abort", cancel);
        cancel();
      }
    },
  };
}

/** ts-proto's `fromJSON` takes a data part that holds null for one that holds nothing. */
function messageFrom(codec: Codec, json: Fields): unknown {
  const request = fieldsOf(codec.fromJSON(json));
  const given = listOf(fieldsOf(json.message).parts);
  for (const [index, part] of listOf(fieldsOf(request.message).parts).entries()) {
    if (given[index]?.data === null) part.data = null;
  }
  return request;
}

function metadataFrom(headers: Headers): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
  return metadata;
}

export function headersFrom(metadata: Metadata): Headers {
  const entries = Object.entries(metadata.getMap());
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

function recordStatus(exchange: Exchange, { code, details: message, metadata }: StatusObject): void {
  const [bytes] = metadata.get("grpc-status-details-bin");
  const name = status[code] ?? String(code);
  let details: unknown;
  try {
    const rich = bytes && fromBinary(StatusSchema, bytes as Buffer);
    if (rich) exchange.documents.push({ code: status[rich.code], message: rich.message });
    details = rich ? rich.details.map(detailFrom) : undefined;
  } catch {
    details = "bytes that are not a google.rpc.Status";
  }
  exchange.error = { code: name, message, details };
  const { headers, body = "" } = exchange.response ?? {};
  exchange.response = {
    status: name,
    headers: { ...headers, ...headersFrom(metadata) },
    body: body + JSON.stringify({ message, details }),
  };
}

function detailFrom(any: Any): unknown {
  const known = DETAIL_TYPES.getMessage(any.typeUrl.replace(/^.*\//, ""));
  return known ? toJson(AnySchema, any, { registry: DETAIL_TYPES }) : { "@type": any.typeUrl };
}
