import { isPaddedBase64, type Part, type StreamResponse, type Task } from "@a2a-es/types";
import type { Operation } from "./dialect.js";

/** The length of base64 from which a file is worth setting aside. */
const LARGE_FILE = 64 * 1024;

/** A response or an event as its dialect's JSON text. */
export function printResponse(operation: Operation, response: unknown): string {
  const json = operation.writeResponse(response);
  return holdsLargeFile(response as object) ? printAroundFiles(json) : JSON.stringify(json);
}

function holdsLargeFile({
  task,
  message,
  artifactUpdate,
  history,
  artifacts,
}: Partial<StreamResponse & Task>): boolean {
  if (task) return holdsLargeFile(task);
  const holder = message ?? artifactUpdate?.artifact;
  if (holder) return hasLargeFile(holder);
  return Boolean(history?.some(hasLargeFile) || artifacts?.some(hasLargeFile));
}

function hasLargeFile({ parts }: { parts?: Part[] }): boolean {
  return Boolean(parts?.some(({ raw = "" }) => raw.length >= LARGE_FILE));
}

/** Base64 has nothing to escape, and making sure of that is ten times faster than `JSON.stringify`'s own search. */
function printAroundFiles(json: unknown): string {
  const mark = crypto.randomUUID();
  const files: string[] = [];
  const text = JSON.stringify(json, (_key, value) => {
    if (typeof value !== "string" || value.length < LARGE_FILE || !isPaddedBase64(value)) return value;
    files.push(value);
    return mark;
  });
  return text.split(mark).reduce((printed, next, index) => printed + files[index - 1] + next);
}
