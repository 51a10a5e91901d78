// Turns a table of translations into a dialect's operations.
import {
  invalidParams,
  type OperationInfo,
  type OperationName,
  type SendMessageResponse,
  type Task,
} from "@a2a-es/core";
import { type Operation, ReadError } from "@a2a-es/core/binding";
import { operations } from "@a2a-es/types";
import { isFinal } from "./json-values.js";

type Row<Method extends OperationName> = (typeof operations)[Method];

/** A `draft` takes 0.3's JSON, unchecked, and gives a 1.0-shaped value for the 1.0 reader to check. */
export interface Translation<Method extends OperationName> extends Partial<Pick<OperationInfo, "http" | "query">> {
  name: string;
  draftRequest(json: unknown): unknown;
  writeRequest(request: ReturnType<Row<Method>["readRequest"]>): unknown;
  draftResponse(json: unknown): unknown;
  writeResponse(response: ReturnType<Row<Method>["readResponse"]>): unknown;
}

export type Translations = { [Method in OperationName]?: Translation<Method> };

/** Replacements that turn the path of a 1.0 field into the path that a 0.3 caller wrote. */
export type PathRenames = [RegExp, string][];

export function operationsOf(translations: Translations, renames: PathRenames): Operation[] {
  return Object.entries(translations).map(([key, row]) => {
    const method = key as OperationName;
    const translation = row as Translation<OperationName>;
    const { streaming, readRequest, readResponse } = operations[method];
    return {
      method,
      streaming,
      name: translation.name,
      http: translation.http ?? [],
      query: translation.query ?? [],
      isLast: streaming ? isFinal : undefined,
      readRequest: (json) => inOldTerms(readRequest, translation.draftRequest(json), renames),
      readResponse: (json, request) =>
        trimHistory(inOldTerms(readResponse, translation.draftResponse(json), renames), request),
      writeResponse: translation.writeResponse,
      writeRequest(request: Parameters<typeof translation.writeRequest>[0]) {
        if ((request as { tenant?: string }).tenant)
          throw invalidParams("tenant", "A2A 0.3 has no field for it: use the tenant's own URL, or 1.0");
        return translation.writeRequest(request);
      },
    };
  });
}

function inOldTerms(read: (json: unknown) => unknown, draft: unknown, renames: PathRenames): unknown {
  try {
    return read(draft);
  } catch (error) {
    if (!(error instanceof ReadError) || error.path === "") throw error;
    throw new ReadError(error.problem).under(renames.reduce((path, [from, to]) => path.replace(from, to), error.path));
  }
}

/** In 0.3 a history length of zero means all, so "none" is carried out here. */
function trimHistory(response: unknown, request: unknown): unknown {
  const { historyLength, configuration } = (request ?? {}) as {
    historyLength?: number;
    configuration?: { historyLength?: number };
  };
  if ((historyLength ?? configuration?.historyLength) === 0)
    delete ((response as SendMessageResponse).task ?? (response as Task)).history;
  return response;
}
