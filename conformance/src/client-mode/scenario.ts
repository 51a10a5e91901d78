// A scripted agent for a client to call: what its card says, and how it answers.
import { randomUUID } from "node:crypto";
import type { StreamResponse } from "@a2a-es/types";
import type { Fields } from "../json.js";
import type { Exchange, Headers, Operation } from "../wire/exchange.js";

export interface Scenario {
  /** What each of the card's interfaces has in place of the usual. Default: one, as usual. */
  interfaces?: Fields[];
  streaming?: boolean;
  /** How the send ends. Default `completed`. */
  ending?: "completed" | "failed" | "reply" | "error";
  /** The first stream closes while the task is still working. */
  cut?: boolean;
  /** Adds to every object that the server sends, the card included. */
  extra?: Fields;
  /** Characters of padding in the first chunk of the answer. */
  padding?: number;
  /** The pieces in which an event's JSON is written to an event stream. */
  spell?(json: string, index: number): (string | Uint8Array)[];
}

/** One call that the client made. */
export interface Received {
  /** Its interface's place in the card. */
  index: number;
  operation: Operation | undefined;
  headers: Headers;
  params: Fields;
  exchange: Exchange;
}

/** Undefined stands for an error. */
export type Responder = (operation: Operation | undefined) => Fields[] | undefined;

/** The client must print these, which it can have only from reading the whole answer. */
export function newAnswer(): [string, string] {
  return [`zoë-${randomUUID()}`, `世界-${randomUUID()}`];
}

export function responderFor(scenario: Scenario, [first, second]: [string, string]): Responder {
  const { ending = "completed", extra, padding = 0, streaming = true } = scenario;
  const [id, contextId] = [randomUUID(), randomUUID()];
  const status = (state: string): Fields => ({ state: `TASK_STATE_${state}`, ...extra });
  const parts = [`${first} ${"x".repeat(padding)}`, ` ${second}`].map((text) => ({ text, ...extra }));
  const artifact = (own: Fields[]): Fields => ({ artifactId: "answer", parts: own, ...extra });
  const update = (fields: Fields): Fields => ({ taskId: id, contextId, ...fields, ...extra });

  const last = status(ending === "failed" ? "FAILED" : "COMPLETED");
  const finished = { id, contextId, status: last, artifacts: [artifact(parts)], ...extra };
  const reply = { message: { messageId: randomUUID(), contextId, role: "ROLE_AGENT", parts } };
  const events: Partial<Record<keyof StreamResponse, Fields>>[] = [
    { task: { id, contextId, status: status("WORKING"), ...extra } },
    { artifactUpdate: update({ artifact: artifact(parts.slice(0, 1)) }) },
    { artifactUpdate: update({ artifact: artifact(parts.slice(1)), append: true, lastChunk: true }) },
    { statusUpdate: update({ status: last }) },
  ];

  return (operation) => {
    if (ending === "error") return undefined;
    if (operation === "getTask") return [finished];
    if (operation === "sendMessage") return [ending === "reply" ? reply : { task: finished, ...extra }];
    if (!streaming) return undefined;
    if (operation === "subscribeToTask") return events;
    if (operation !== "sendStreamingMessage") return undefined;
    return ending === "reply" ? [reply] : events.slice(0, scenario.cut ? 2 : undefined);
  };
}
