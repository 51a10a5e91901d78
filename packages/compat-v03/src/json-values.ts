// Tasks, messages and events in 0.3's JSON-RPC format.
import { isSettled, type Message, type Part, type StreamResponse, type Task, type TaskState } from "@a2a-es/core";
import { TaskStateNumbers } from "@a2a-es/types";
import { field, list, missing, object, unexpected } from "@a2a-es/types/read";
import type * as v03 from "@a2a-es/types/v03/jsonrpc";
import { dataObject, partMetadata, unpackPart } from "./carry.js";
import { copyOf, type Json, memberOf, type Walker, walker } from "./walk.js";

const STATES = new Map(
  (Object.keys(TaskStateNumbers) as TaskState[]).map((state) => [
    state,
    state === "TASK_STATE_UNSPECIFIED"
      ? "unknown"
      : state.slice("TASK_STATE_".length).toLowerCase().replaceAll("_", "-"),
  ]),
);
const ROLES = new Map([
  ["ROLE_USER", "user"],
  ["ROLE_AGENT", "agent"],
]);
const KINDS = new Map<keyof Walker, v03.StreamResult["kind"]>([
  ["task", "task"],
  ["message", "message"],
  ["statusUpdate", "status-update"],
  ["artifactUpdate", "artifact-update"],
]);

/** Reads a 0.3 word back into the 1.0 name that `table` gives it for. */
function nameIn<Name>(table: ReadonlyMap<Name, string>): (input: unknown) => Name {
  const names = new Map<unknown, Name>([...table].map(([name, word]) => [word, name]));
  return (input) => {
    const name = names.get(input);
    if (name === undefined) throw unexpected(`one of ${[...table.values()].join(", ")}`, input, true);
    return name;
  };
}

function writePart(part: Part): v03.Part {
  if (part.text !== undefined) return { kind: "text", text: part.text, metadata: partMetadata(part) };
  if (part.data !== undefined) return { kind: "data", data: dataObject(part.data), metadata: partMetadata(part) };
  const about = { name: part.filename, mimeType: part.mediaType };
  const file = part.raw === undefined ? { uri: part.url as string, ...about } : { bytes: part.raw, ...about };
  return { kind: "file", file, metadata: part.metadata };
}

export function writeMessage(message: Message): v03.Message {
  return {
    kind: "message",
    ...message,
    role: ROLES.get(message.role) as v03.Role,
    parts: message.parts.map(writePart),
  };
}

const out = walker({ part: writePart, message: writeMessage, state: (state: TaskState) => STATES.get(state) });

/** A task as 0.3 has it in JSON-RPC results and in webhook deliveries. */
export function writeTask(task: Task): v03.Task {
  return writeEvent({ task }) as v03.Task;
}

/** In 0.3 a stream closes whenever the task ends or pauses. */
export function isFinal({ statusUpdate }: StreamResponse): boolean {
  return isSettled(statusUpdate?.status.state);
}

export function writeEvent(event: StreamResponse): v03.StreamResult {
  const member = memberOf(event);
  const json = out[member](event[member]);
  json.kind = KINDS.get(member);
  if (member === "statusUpdate") json.final = isFinal(event);
  if (member === "task") json.contextId ??= "";
  return json as unknown as v03.StreamResult;
}

function draftPart(input: unknown): Json {
  const json = object(input);
  // Before 0.2 the tag was `type`, and some writers leave it out.
  const kind = json.kind ?? json.type ?? ["text", "file", "data"].find((name) => json[name] !== undefined);
  if (kind !== "text" && kind !== "file" && kind !== "data")
    throw unexpected("one of text, file, data", kind, true).under("kind");
  const content = json[kind];
  if (content === undefined || content === null) missing(kind, kind === "text" ? "a string" : "an object");
  const { metadata } = json;
  if (kind !== "file") return unpackPart(kind === "text" ? { text: content, metadata } : { data: content, metadata });
  const { bytes, uri, name, mimeType } = field("file", content, object) as Json;
  if (((bytes ?? undefined) === undefined) === ((uri ?? undefined) === undefined)) {
    throw unexpected("exactly one of bytes, uri", content).under("file");
  }
  return { raw: bytes, url: uri, filename: name, mediaType: mimeType, metadata };
}

const roleNamed = nameIn(ROLES);

export function draftMessage(input: unknown): Json {
  const json = copyOf(input);
  json.role = field("role", json.role ?? "", roleNamed);
  json.parts = list("parts", json.parts, draftPart);
  return json;
}

/** Drafts have 1.0's shape, and are for a 1.0 reader to check. */
export const draft = walker({
  part: draftPart,
  message: draftMessage,
  state: nameIn(STATES),
  // Python's isoformat() leaves the offset out, and 0.3 recommends UTC.
  timestamp: (time) => (typeof time === "string" && /T[\d:.]+$/.test(time) ? `${time}Z` : time || undefined),
});

const memberNamed = nameIn(KINDS);

export function draftEvent(input: unknown): Json {
  const json = object(input);
  const member = field("kind", json.kind ?? guessKind(json), memberNamed) as keyof Walker;
  return { [member]: draft[member](json) };
}

function guessKind(json: Json): v03.StreamResult["kind"] {
  if (json.artifact) return "artifact-update";
  if (json.status) return json.taskId ? "status-update" : "task";
  return "message";
}
