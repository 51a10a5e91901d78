// What passes between the page and its server. Each request is a POST, answered by one JSON notice a line.
import type { Plan, Report, Result } from "@a2a-es/conformance";
import type { AgentCard, AgentInterface, OperationName, Part, StreamResponse } from "@a2a-es/core";
import type { Problem } from "../cards/problems.js";
import type { SignatureState } from "../cards/signature.js";
import type { ConnectionFlags } from "../commands/shared.js";
import type { Failure } from "../output/failure.js";
import type { WireStep } from "../remote/recorder.js";
import type { Listing } from "../remote/registry.js";

/** How much of a request or a response the page shows. */
export const MAX_BODY_CHARACTERS = 200_000;

/** The flags that the page may set: none that names a file. */
export type Connection = Pick<
  ConnectionFlags,
  "agentCard" | "transport" | "a2aVersion" | "tenant" | "bearer" | "apiKey" | "basic" | "svcParam" | "trust"
>;

export interface CardReport {
  /** Absent when it is too broken to use. */
  card?: AgentCard;
  document?: unknown;
  problems: Problem[];
  signature?: SignatureState;
}

export interface Endpoints {
  /** What the command line chose, without its credentials. */
  start: { input: object; value: Connection };
  card: { input: { extended?: boolean }; value: CardReport };
  /** The agents at a gateway. */
  registry: { input: { q?: string }; value: Listing };
  /** Any operation that does not stream. */
  call: { input: { method: OperationName; request: object }; value: unknown };
  send: { input: { parts: Part[]; taskId?: string; contextId?: string; stream: boolean }; value: Update };
  watch: { input: { id: string }; value: Update };
  conformance: {
    input: { passive: boolean };
    value: { plan?: Plan; result?: Result; report?: Omit<Report, "results"> };
  };
}

export interface Update {
  event: StreamResponse;
  interface: AgentInterface;
}

export interface Notice<Value = unknown> {
  value?: Value;
  step?: WireStep;
  /** When the step happened, in milliseconds. */
  at?: number;
  /** How the latest answer breaks the specification. */
  violations?: Problem[];
  error?: Failure;
}
