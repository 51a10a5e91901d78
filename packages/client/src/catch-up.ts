// The events that lead from the task that a caller has seen to a later snapshot of it.
import { type Artifact, type Part, type StreamResponse, type Task, textOf } from "@a2a-es/core";

export function eventsBetween(seen: Task, latest: Task): StreamResponse[] {
  const ids = { taskId: latest.id, contextId: latest.contextId ?? "" };
  const known = new Map(seen.artifacts?.map((artifact) => [artifact.artifactId, artifact]));
  const events: StreamResponse[] = [];
  for (const artifact of latest.artifacts ?? []) {
    const earlier = known.get(artifact.artifactId);
    const parts = earlier && partsAfter(earlier, artifact);
    if (!parts) events.push({ artifactUpdate: { ...ids, artifact } });
    else if (parts.length > 0)
      events.push({ artifactUpdate: { ...ids, artifact: { ...artifact, parts }, append: true } });
  }
  const { state, message } = latest.status;
  if (state !== seen.status.state || (message && message.messageId !== seen.status.message?.messageId)) {
    events.push({ statusUpdate: { ...ids, status: latest.status } });
  }
  return events;
}

/** What has been appended, or undefined when the artifact has been replaced. */
function partsAfter(earlier: Artifact, later: Artifact): Part[] | undefined {
  // A snapshot that is behind the stream has nothing to add.
  const isPrefix = earlier.parts.every(
    (part, index) => index >= later.parts.length || isSame(part, later.parts[index]),
  );
  if (isPrefix) return later.parts.slice(earlier.parts.length);
  // Some servers join text chunks into one part.
  if ([earlier, later].some(({ parts }) => parts.some((part) => part.text === undefined))) return undefined;
  const [before, after] = [textOf(earlier), textOf(later)];
  if (before.startsWith(after)) return [];
  return after.startsWith(before) ? [{ text: after.slice(before.length) }] : undefined;
}

/** Equality of JSON values. The order of members does not count, as a protobuf map keeps none. */
function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  const keys = Object.keys(a) as (keyof typeof a)[];
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => isSame(a[key], b[key]))
  );
}
