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

/** What is known of an answer beside its body. */
export interface Answer {
  attempt: Attempt;
  requestBody: string | undefined;
  status: number | "OK";
  headers: Headers;
}

export interface Listener {
  onStep(step: WireStep): void;
  /** Told of each piece of the answer to a call, with no secret hidden. */
  onAnswer?(text: string, answer: Answer): void;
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
  let requestBody: string | undefined;

  function received(text: string, status: Answer["status"], headers: Headers): void {
    onStep({ kind: "body", text: secrets.redact(text) });
    if (attempt) onAnswer?.(text, { attempt, requestBody, status, headers });
  }

  function request(line: string, given: Readonly<Headers>, body: string | undefined): void {
    const headers: Headers = {};
    requestBody = body;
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
        if (bytes.length > 0) received(new TextDecoder().decode(bytes), reply.status, headers);
        return bytes;
      },
      chunks: () => byWholeLines(reply.chunks(), (text) => received(text, reply.status, headers)),
    };
  }

  return {
    interceptors: [
      async (call, next) => {
        attempt = call;
        try {
          return await next();
        } catch (error) {
          if (!call.signal?.aborted) onStep({ kind: "failure", text: secrets.redact(messageOf(error)) });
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
      name = payload.name;
      if (attempt?.interface.protocolBinding !== "GRPC") return;
      const text = JSON.stringify(protoJson(payload, attempt.interface.protocolVersion));
      if (payload.direction === "response") received(`${text}\n`, "OK", {});
      else request(`gRPC ${attempt.interface.url} ${name}`, payload.headers ?? {}, text);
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
