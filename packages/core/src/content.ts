// Making parts, and getting text and bytes back out.
import type { Artifact, JsonValue, Message, Part, StreamResponse, Task } from "@a2a-es/types";
import { fromBase64, toBase64 } from "#base64";
import { isSettled } from "./states.js";

/** What to say: text, a part, several of either, or those with a message's other fields. */
export type Content = string | Part | (string | Part)[] | (Partial<Message> & { parts: Part[] });

export type PartOptions = Pick<Part, "filename" | "mediaType" | "metadata">;

/**
 * A file part, from its bytes or from the URL that it is at.
 *
 * ```ts
 * file(await readFile("chart.png"), { filename: "chart.png", mediaType: "image/png" });
 * ```
 */
export function file(source: Uint8Array | URL, options?: PartOptions): Part {
  return source instanceof URL ? { url: source.href, ...options } : { raw: toBase64(source), ...options };
}

/** A part that holds structured data: anything that `JSON.stringify` writes without loss. */
export function data(value: JsonValue | object, options?: PartOptions): Part {
  return { data: value as JsonValue, ...options };
}

/** The bytes of a part that holds a file inline. */
export function bytesOf(part: Part): Uint8Array | undefined {
  return part.raw === undefined ? undefined : fromBase64(part.raw);
}

/** The fields of a message that `content` gives. */
export function messageFields(content: Content): Partial<Message> & { parts: Part[] } {
  if (typeof content === "string") return { parts: [{ text: content }] };
  if (Array.isArray(content))
    return { parts: content.map((item) => (typeof item === "string" ? { text: item } : item)) };
  return "parts" in content ? content : { parts: [content] };
}

/**
 * The text of a result, an event, a task, a message or an artifact. A task's is its artifacts' text, followed by the
 * agent's question or last word.
 */
export function textOf(source: StreamResponse | Task | Message | Artifact): string {
  // The parts of an artifact are chunks of one text; those of a message are separate.
  if ("parts" in source) return joinText(source.parts, "artifactId" in source ? "" : "\n");
  if ("status" in source) {
    const { state, message } = source.status;
    const texts = [...(source.artifacts ?? []), ...(message && isSettled(state) ? [message] : [])].map(textOf);
    return texts.filter(Boolean).join("\n");
  }
  const inner = source.task ?? source.message ?? source.artifactUpdate?.artifact ?? source.statusUpdate?.status.message;
  return inner ? textOf(inner) : "";
}

function joinText(parts: Part[], separator: string): string {
  if (parts.length === 1) return parts[0]?.text ?? "";
  return parts.flatMap((part) => part.text ?? []).join(separator);
}
