// What a request asks to be shown, checked and put in the store's terms.
import { invalidParams, type ListTasksRequest, type TaskView } from "@a2a-es/core";
import type { Scope, TaskQuery } from "../store/task-store.js";
import { earliestAt } from "./clock.js";
import { readPageToken } from "./page-token.js";

const DEFAULT_PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 100;

/** `path` leads to `source` in its request. */
export function viewOf(source: { historyLength?: number } | undefined, path = ""): TaskView {
  const historyLength = source?.historyLength;
  if (historyLength !== undefined && historyLength < 0)
    throw invalidParams(`${path}historyLength`, "expected zero or more");
  return { historyLength };
}

export function listQueryOf(request: ListTasksRequest, { tenant, owner }: Scope): TaskQuery {
  const { contextId, status, statusTimestampAfter, pageToken, pageSize = DEFAULT_PAGE_SIZE } = request;
  if (pageSize < 1 || pageSize > MAX_PAGE_SIZE)
    throw invalidParams("pageSize", `expected a number from 1 to ${MAX_PAGE_SIZE}`);
  return {
    tenant,
    owner,
    contextId,
    state: status,
    since: statusTimestampAfter ? earliestAt(statusTimestampAfter) : undefined,
    after: pageToken ? readPageToken(pageToken) : undefined,
    limit: pageSize,
    view: { historyLength: viewOf(request).historyLength, artifacts: request.includeArtifacts === true },
  };
}
