// Tasks and events have the same skeleton in 1.0 and in both 0.3 formats. This walks it, in either direction.
import { field, list, object } from "@a2a-es/types/read";

export type Json = Record<string, unknown>;

/** What differs between two formats. Each takes input that nothing has checked, and may throw a `ReadError`. */
export interface Leaves {
  part(input: unknown): unknown;
  message(input: unknown): unknown;
  state(input: unknown): unknown;
  timestamp?(input: unknown): unknown;
}

export type Walker = Record<"task" | "message" | "statusUpdate" | "artifactUpdate", (input: unknown) => Json>;

/** Not a spread: V8 is ten times slower at adding a member to an object that a spread has made. */
export function copyOf(input: unknown): Json {
  const json = object(input);
  // Assigning this name would set the copy's prototype.
  return Object.hasOwn(json, "__proto__") ? { ...json } : Object.assign({}, json);
}

export function walker({ part, message, state, timestamp }: Leaves): Walker {
  function status(input: unknown): Json {
    const json = object(input);
    return {
      state: field("state", json.state, state),
      message: field("message", json.message, message),
      timestamp: timestamp ? timestamp(json.timestamp) : json.timestamp,
    };
  }

  function artifact(input: unknown): Json {
    const json = copyOf(input);
    json.parts = list("parts", json.parts, part) ?? [];
    return json;
  }

  return {
    message: message as Walker["message"],
    task(input) {
      const json = copyOf(input);
      json.status = field("status", json.status, status);
      if (json.artifacts) json.artifacts = list("artifacts", json.artifacts, artifact);
      if (json.history) json.history = list("history", json.history, message);
      return json;
    },
    statusUpdate(input) {
      const json = copyOf(input);
      json.status = field("status", json.status, status);
      return json;
    },
    artifactUpdate(input) {
      const json = copyOf(input);
      json.artifact = field("artifact", json.artifact, artifact);
      return json;
    },
  };
}

/** Which member of a send's or a stream's response is set. */
export function memberOf(event: Partial<Record<keyof Walker, unknown>>): keyof Walker {
  if (event.artifactUpdate) return "artifactUpdate";
  if (event.statusUpdate) return "statusUpdate";
  return event.task ? "task" : "message";
}
