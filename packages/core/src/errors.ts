import type { JsonObject } from "@a2a-es/types";

/** gRPC's status names, each at the index of its number. */
export const GRPC_STATUSES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

export interface ErrorSpelling {
  jsonRpc: number;
  grpc: (typeof GRPC_STATUSES)[number];
  http: number;
}

/**
 * How every binding spells each error (sections 5.4 and 9.5). Where codes share a spelling and a peer gives no reason,
 * the earliest row is the one meant.
 */
export const ERRORS = {
  INVALID_PARAMS: { jsonRpc: -32602, grpc: "INVALID_ARGUMENT", http: 400 },
  INVALID_REQUEST: { jsonRpc: -32600, grpc: "INVALID_ARGUMENT", http: 400 },
  PARSE_ERROR: { jsonRpc: -32700, grpc: "INVALID_ARGUMENT", http: 400 },
  METHOD_NOT_FOUND: { jsonRpc: -32601, grpc: "UNIMPLEMENTED", http: 404 },
  INTERNAL: { jsonRpc: -32603, grpc: "INTERNAL", http: 500 },
  TASK_NOT_FOUND: { jsonRpc: -32001, grpc: "NOT_FOUND", http: 404 },
  UNSUPPORTED_OPERATION: { jsonRpc: -32004, grpc: "FAILED_PRECONDITION", http: 400 },
  TASK_NOT_CANCELABLE: { jsonRpc: -32002, grpc: "FAILED_PRECONDITION", http: 400 },
  PUSH_NOTIFICATION_NOT_SUPPORTED: { jsonRpc: -32003, grpc: "FAILED_PRECONDITION", http: 400 },
  CONTENT_TYPE_NOT_SUPPORTED: { jsonRpc: -32005, grpc: "INVALID_ARGUMENT", http: 400 },
  INVALID_AGENT_RESPONSE: { jsonRpc: -32006, grpc: "INTERNAL", http: 500 },
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: { jsonRpc: -32007, grpc: "FAILED_PRECONDITION", http: 400 },
  EXTENSION_SUPPORT_REQUIRED: { jsonRpc: -32008, grpc: "FAILED_PRECONDITION", http: 400 },
  VERSION_NOT_SUPPORTED: { jsonRpc: -32009, grpc: "FAILED_PRECONDITION", http: 400 },
  UNAUTHENTICATED: { jsonRpc: -32000, grpc: "UNAUTHENTICATED", http: 401 },
  PERMISSION_DENIED: { jsonRpc: -32000, grpc: "PERMISSION_DENIED", http: 403 },
  RESOURCE_EXHAUSTED: { jsonRpc: -32000, grpc: "RESOURCE_EXHAUSTED", http: 429 },
  MESSAGE_TOO_LARGE: { jsonRpc: -32600, grpc: "RESOURCE_EXHAUSTED", http: 413 },
  UNAVAILABLE: { jsonRpc: -32603, grpc: "UNAVAILABLE", http: 503 },
  DEADLINE_EXCEEDED: { jsonRpc: -32603, grpc: "DEADLINE_EXCEEDED", http: 504 },
} as const satisfies Record<string, ErrorSpelling>;

export type ErrorCode = keyof typeof ERRORS;

/** A `google.protobuf.Any` in ProtoJSON, such as a `google.rpc.BadRequest`. */
export type ErrorDetail = JsonObject & { "@type": string };

export interface A2AErrorOptions {
  /** Context for programs, such as `taskId`. It travels in the ErrorInfo detail. */
  metadata?: Record<string, string>;
  details?: ErrorDetail[];
  /** How long the caller should wait before it tries again. */
  retryAfterMs?: number;
  /** The `WWW-Authenticate` challenge of an authentication error. */
  challenge?: string;
  /** An HTTP status more exact than the code's own, for a request that HTTP itself refuses. */
  httpStatus?: number;
  cause?: unknown;
}

/**
 * The one error of the protocol, the same on every transport.
 *
 * ```ts
 * if (error instanceof A2AError && error.code === "TASK_NOT_FOUND") forget(id);
 * ```
 */
export class A2AError extends Error {
  override readonly name = "A2AError";
  readonly metadata: Record<string, string>;
  readonly details: ErrorDetail[];
  readonly retryAfterMs?: number;
  readonly challenge?: string;
  readonly httpStatus?: number;
  /** Set by clients: the error came from a call to another agent, so it is not an answer for this one's caller. */
  remote = false;
  /** Set by clients: no connection was made, so the agent cannot have seen the request. */
  unsent = false;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: A2AErrorOptions = {},
  ) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.metadata = options.metadata ?? {};
    this.details = options.details ?? [];
    this.retryAfterMs = options.retryAfterMs;
    this.challenge = options.challenge;
    this.httpStatus = options.httpStatus;
  }
}

/** The error for a request field with a wrong value. `field` is its path, such as `message.parts[0]`. */
export function invalidParams(field: string, problem: string): A2AError {
  const fieldViolations = [{ field, description: problem }];
  return new A2AError("INVALID_PARAMS", `${field || "request"}: ${problem}`, {
    details: [{ "@type": "type.googleapis.com/google.rpc.BadRequest", fieldViolations }],
  });
}
