/** One row of the generated operation table. */
export interface OperationInfo {
  /** The method's name in gRPC and JSON-RPC, such as `GetTask`. */
  readonly name: string;
  readonly streaming: boolean;
  readonly http: readonly HttpRule[];
  /** The request's fields that a query string can carry. */
  readonly query: readonly QueryField[];
  readRequest(json: unknown): unknown;
  readResponse(json: unknown): unknown;
}

/** A `google.api.http` rule. */
export interface HttpRule {
  readonly verb: string;
  /** A template such as `/tasks/{id}:cancel`, its variables under their JSON names. */
  readonly path: string;
  /** `*` when the body holds the whole request, or else the one field that it holds. */
  readonly body?: string;
}

export interface QueryField {
  readonly name: string;
  /** Its name in protobuf, which ProtoJSON also accepts. */
  readonly alias?: string;
  /** Absent for numbers and times, which the readers take as text. */
  readonly type?: "string" | "bool" | "enum";
  readonly list?: boolean;
}
