// What 0.3 has no field for travels in `metadata`, and is put back on the way in.
import type { JsonObject, JsonValue, Part } from "@a2a-es/core";
import { isObject } from "@a2a-es/core/binding";
import type { Json } from "./walk.js";

const CARRIED = "a2a-es/v1";
/** The official SDKs mark a data part with this when its value is wrapped as `{ value }`. */
const WRAPPED = "data_part_compat";

/** The metadata, with 1.0 fields added to it. */
export function carrying(metadata: JsonObject | undefined, fields: Record<string, JsonValue | undefined>): JsonObject {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return { ...metadata, [CARRIED]: Object.fromEntries(present) as JsonObject };
}

/** Moves the named fields out of a draft's metadata and back into the draft. */
export function unpack(draft: Json, ...names: string[]): Json {
  const carried = take(draft, CARRIED);
  if (isObject(carried)) for (const name of names) draft[name] ??= carried[name];
  return draft;
}

function take(draft: Json, key: string): unknown {
  if (!isObject(draft.metadata) || draft.metadata[key] === undefined) return undefined;
  const { [key]: value, ...rest } = draft.metadata;
  draft.metadata = Object.keys(rest).length > 0 ? rest : undefined;
  return value;
}

/** The 0.3 metadata of a text or data part, which has no name or media type there. */
export function partMetadata({ metadata, filename, mediaType, data }: Part): JsonObject | undefined {
  const own = filename || mediaType ? carrying(metadata, { filename, mediaType }) : metadata;
  return data === undefined || isObject(data) ? own : { ...own, [WRAPPED]: true };
}

export function dataObject(data: JsonValue): JsonObject {
  return isObject(data) ? (data as JsonObject) : { value: data };
}

/** Completes the draft of a text or data part that came from 0.3. */
export function unpackPart(draft: Json): Json {
  if (!isObject(draft.metadata)) return draft;
  if (isObject(draft.data) && "value" in draft.data && draft.metadata[WRAPPED] === true) {
    take(draft, WRAPPED);
    draft.data = draft.data.value;
  }
  return unpack(draft, "filename", "mediaType");
}
