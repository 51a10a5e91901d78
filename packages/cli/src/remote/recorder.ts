// Records what passes between a client and an agent, without credentials, for --debug and the inspector.

import type { ConnectOptions } from "@a2a-es/client";
import type { AgentInterface, OperationName } from "@a2a-es/core";
import type { HttpClient, HttpReply } from "@a2a-es/core/binding";
import { messageOf } from "../errors.js";
import { REDACTED, type Secrets } from "../output/secrets.js";
import { protoJson } from "./proto-json.js";

export type Headers = Record<string, string>;

/** One step of the exchange that the latest `request` began. */
export type WireStep =
  | { kind: "request"; name: string; line: string; headers: Headers; body?: string }
  | { kind: "response"; line: string; headers: Headers }
  | { kind: "body"; text: string }
  | { kind: "failure"; text: string };

export interface Attempt {
  method: OperationName;
  interface: AgentInterface;
}

export interface Listener {
  onStep(step: WireStep): void;
  /** Told of each protocol object in an answer, as it was on the wire. */
  onAnswer?(json: unknown, attempt: Attempt): void;
}

/** Any other request header may be a credential. */
const PUBLIC_HEADER = /^(accept|content-type|(x-)?a2a-(version|extensions)|last-event-id|if-[a-z-]+)$/i;

const RESPONSE_HEADERS = [
  "content-type",
  "content-length",
  "a2a-version",
  "a2a-extensions",
  "x-a2a-extensions",
  "cache-control",
  "etag",
  "location",
  "retry-after",
  "server",
  "www-authenticate",
];

export const CARD_EXCHANGE = "Agent Card";

export type Recording = Required<Pick<ConnectOptions, "interceptors" | "wrapHttp" | "onPayload">>;

/** Options for one client, which must make one call at a time. */
export function recorder({ onStep, onAnswer }: Listener, secrets: Secrets): Recording {
  let attempt: Attempt | undefined;
  let name = CARD_EXCHANGE;
  const emit = (kind: "body" | "failure", text: string): void => onStep({ kind, text: secrets.redact(text) });

  function request(line: string, given: Readonly<Headers>, body: string | undefined): void {
    const headers: Headers = {};
    for (const [header, value] of Object.entries(given)) {
      headers[header] = PUBLIC_HEADER.test(header) ? value : REDACTED;
      // An agent may echo a token, with or without its scheme.
      if (header.toLowerCase() === "authorization") secrets.add(value.replace(/^\S+ +/, ""));
    }
    onStep({ kind: "request", name, line: secrets.redact(line), headers, body: body && secrets.redact(body) });
  }

  function recorded(reply: HttpReply): HttpReply {
    const present = RESPONSE_HEADERS.map((header) => [header, secrets.redact(reply.header(header) ?? "")]);
    const headers = Object.fromEntries(present.filter(([, value]) => value));
    onStep({ kind: "response", line: `HTTP ${reply.status}`, headers });
    return {
      ...reply,
      async body(limit) {
        const bytes = await reply.body(limit);
        if (bytes.length > 0) emit("body", new TextDecoder().decode(bytes));
        return bytes;
      },
      chunks: () => byWholeLines(reply.chunks(), (text) => emit("body", text)),
    };
  }

  return {
    interceptors: [
      async (call, next) => {
        attempt = call;
        try {
          return await next();
        } catch (error) {
          if (!call.signal?.aborted) emit("failure", messageOf(error));
          throw error;
        }
      },
    ],
    wrapHttp:
      (http): HttpClient =>
      async (call) => {
        request(`${call.method} ${call.url}`, call.headers, call.body);
        return recorded(await http(call));
      },
    // gRPC's messages are binary, so they are shown as the JSON that they decode to.
    onPayload(payload) {
      if (!attempt) return;
      const { protocolBinding, protocolVersion, url } = attempt.interface;
      const isGrpc = protocolBinding === "GRPC";
      const json = isGrpc ? protoJson(payload, protocolVersion) : payload.json;
      name = payload.name;
      if (payload.direction === "response") {
        if (isGrpc) emit("body", `${JSON.stringify(json)}\n`);
        onAnswer?.(json, attempt);
      } else if (isGrpc) request(`gRPC ${url} ${name}`, payload.headers ?? {}, JSON.stringify(json));
    },
  };
}

/** Passes chunks on, and shows their text a line at a time, so that no secret is cut in two before it is hidden. */
async function* byWholeLines(
  chunks: AsyncIterable<Uint8Array>,
  show: (text: string) => void,
): AsyncIterable<Uint8Array> {
  const decoder = new TextDecoder();
  let pending = "";
  try {
    for await (const chunk of chunks) {
      const text = decoder.decode(chunk, { stream: true });
      const end = text.lastIndexOf("\n") + 1;
      if (end > 0) show(pending + text.slice(0, end));
      pending = end > 0 ? text.slice(end) : pending + text;
      yield chunk;
    }
  } finally {
    if (pending) show(pending);
  }
}
