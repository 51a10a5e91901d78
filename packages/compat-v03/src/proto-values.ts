// Tasks, messages and events in 0.3's ProtoJSON, which REST and gRPC carry.
import type { Message, Part, StreamResponse } from "@a2a-es/core";
import type * as v03 from "@a2a-es/types/v03";
import { carrying, dataObject, partMetadata, unpack, unpackPart } from "./carry.js";
import { isFinal } from "./json-values.js";
import { type Json, memberOf, walker } from "./walk.js";

function writePart(part: Part): v03.Part {
  if (part.text !== undefined) return { text: part.text, metadata: partMetadata(part) };
  if (part.data !== undefined) return { data: { data: dataObject(part.data) }, metadata: partMetadata(part) };
  const about = { name: part.filename, mimeType: part.mediaType };
  const file =
    part.raw === undefined ? { fileWithUri: part.url as string, ...about } : { fileWithBytes: part.raw, ...about };
  return { file, metadata: part.metadata };
}

function writeMessage({
  messageId,
  contextId,
  taskId,
  role,
  parts,
  metadata,
  extensions,
  referenceTaskIds,
}: Message): v03.Message {
  const content = parts.map(writePart);
  return {
    messageId,
    contextId,
    taskId,
    // Both versions spell the roles alike. One that a later schema adds has no 0.3 name.
    role: role as v03.Role,
    content,
    extensions,
    metadata: referenceTaskIds ? carrying(metadata, { referenceTaskIds }) : metadata,
  };
}

export const out = walker({
  part: writePart,
  message: writeMessage,
  state: (state) => (state === "TASK_STATE_CANCELED" ? "TASK_STATE_CANCELLED" : state),
});

export function writeEvent(event: StreamResponse): Json {
  const member = memberOf(event);
  const json = out[member](event[member]);
  if (isFinal(event)) json.final = true;
  return { [member]: json };
}

function draftPart({ text, file, data, metadata }: v03.Part): Json {
  if (!file) return unpackPart(data ? { data: data.data ?? {}, metadata } : { text, metadata });
  return { raw: file.fileWithBytes, url: file.fileWithUri, filename: file.name, mediaType: file.mimeType, metadata };
}

function draftMessage({ messageId, contextId, taskId, role, content, metadata, extensions }: v03.Message): Json {
  return unpack(
    { messageId, contextId, taskId, role, parts: content?.map(draftPart), metadata, extensions },
    "referenceTaskIds",
  );
}

/** Takes what a 0.3 reader has checked. Drafts have 1.0's shape, and are for a 1.0 reader to check in turn. */
export const draft = walker({
  part: draftPart,
  message: draftMessage,
  state: (state) => (state === "TASK_STATE_CANCELLED" ? "TASK_STATE_CANCELED" : state),
});

export function draftEvent(event: v03.StreamResponse): Json {
  const member = memberOf(event);
  return { [member]: draft[member](event[member]) };
}
