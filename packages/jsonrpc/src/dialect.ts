import type { ErrorDetail } from "@a2a-es/core";
import type { Dialect } from "@a2a-es/core/binding";

export interface JsonRpcDialect extends Dialect {
  /** An error's `data`, where that is not the list of details itself. */
  errorData?(details: ErrorDetail[]): unknown;
}
