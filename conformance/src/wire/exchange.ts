// What the suite records of each request and its answer.
import { operations } from "@a2a-es/types";
import type { Fields } from "../json.js";

export type Binding = "jsonrpc" | "rest" | "grpc";
export type Version = "1.0" | "0.3";
export type Operation = keyof typeof operations;
export type ResultOf<O extends Operation> = ReturnType<(typeof operations)[O]["readResponse"]>;
export type Headers = Record<string, string>;

/** As a card spells them. */
export const BINDING_NAMES: Record<Binding, string> = { jsonrpc: "JSONRPC", rest: "HTTP+JSON", grpc: "GRPC" };

export const OPERATIONS = Object.keys(operations) as Operation[];

export function sendsMessage(operation: Operation | undefined): boolean {
  return operation === "sendMessage" || operation === "sendStreamingMessage";
}

export interface WireRequest {
  /** An HTTP verb, or `GRPC`. */
  method: string;
  url: string;
  headers: Headers;
  /** For gRPC, the message as ProtoJSON. */
  body?: string;
}

export interface WireResponse {
  /** An HTTP status, or the name of a gRPC one. */
  status: number | string;
  headers: Headers;
  body: string;
}

export interface WireError {
  /** The binding's own: a JSON-RPC code, an HTTP status or the name of a gRPC status. */
  code: unknown;
  message: unknown;
  details: unknown;
}

export interface Exchange {
  operation?: Operation;
  request: WireRequest;
  response?: WireResponse;
  /** Each JSON document of the answer, as it came. */
  documents: unknown[];
  /** The protocol objects in those, out of their envelopes but still in the shapes of the wire. */
  payloads: unknown[];
  error?: WireError;
  /** The error that a check asked for and got, which the audits of error formats go by. */
  recognised?: string;
}

export function newExchange(request: WireRequest, operation?: Operation): Exchange {
  return { operation, request, documents: [], payloads: [] };
}

/** An operation in the terms of one version and binding. */
export interface WireCall {
  operation: Operation;
  /** The name of the method in JSON-RPC or gRPC. */
  name: string;
  params: Fields;
  headers: Headers;
  /** Changes the request just before it leaves. */
  tamper?(request: WireRequest): void;
  signal: AbortSignal;
  /** Told of each exchange as it begins. */
  record(exchange: Exchange): void;
}

/** One binding. A call yields its payloads, one for a unary operation; an error is left on the exchange. */
export interface Transport {
  call(call: WireCall): AsyncGenerator<unknown, void>;
  close?(): void;
}

export interface TlsSettings {
  /** PEM certificates to trust, in place of the usual ones. */
  ca?: string;
  /** The PEM certificate and key to present. */
  cert?: string;
  key?: string;
  /** False accepts any certificate. */
  rejectUnauthorized?: boolean;
}

/** Beyond these, an answer counts as a flood. */
export const MAX_ANSWER_BYTES = 32 * 2 ** 20;
export const MAX_EVENTS = 50_000;

export function mediaTypeOf(message: { headers: Headers } | undefined): string {
  return (message?.headers["content-type"] ?? "").replace(/;.*/, "").trim().toLowerCase();
}
