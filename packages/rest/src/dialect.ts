import type { A2AError } from "@a2a-es/core";
import { type Dialect, detailsOf, isObject, spellingOf, V1, type WireError } from "@a2a-es/core/binding";

export interface RestDialect extends Dialect {
  /** The media type of a JSON body. */
  readonly mediaType: string;
  writeError(error: A2AError): unknown;
  /** Undefined when the JSON is not an error. */
  readError(json: unknown): WireError | undefined;
}

/** A2A 1.0, whose errors are a google.rpc.Status (section 11.6). */
export const REST_V1: RestDialect = {
  ...V1,
  mediaType: "application/a2a+json",
  writeError: (error) => ({
    error: {
      code: spellingOf(error).http,
      status: spellingOf(error).grpc,
      message: error.message,
      details: detailsOf(error),
    },
  }),
  readError(json) {
    if (!isObject(json) || !isObject(json.error)) return undefined;
    const { code, status, message, details } = json.error;
    // A Status without its name still has its code, and there 404 is a missing task rather than a missing route.
    return { http: code, grpc: status ?? (code === 404 ? "NOT_FOUND" : undefined), message, details };
  },
};
