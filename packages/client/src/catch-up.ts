// The events that lead from the task that a caller has seen to a later snapshot of it.
import {
  type Artifact,
  isSettled,
  type Part,
  type StreamResponse,
  type Task,
  type TaskFolder,
  textOf,
} from "@a2a-es/core";

/** Folds a snapshot in, and gives what in it is new. `mayLag` says that it may be older than the events already folded. */
export function catchUp(folder: TaskFolder, latest: Task, mayLag: boolean): StreamResponse[] {
  const seen = folder.snapshot();
  if (!seen || startedOver(seen, latest, mayLag)) {
    folder.add({ task: latest });
    return [{ task: latest }];
  }
  const news = eventsBetween(seen, latest);
  for (const event of news) folder.add(event);
  const artifacts = mergedArtifacts(folder.snapshot() as Task, latest);
  folder.add({ task: { history: seen.history, ...latest, artifacts } });
  return news;
}

function eventsBetween(seen: Task, latest: Task): StreamResponse[] {
  const ids = { taskId: latest.id, contextId: latest.contextId ?? "" };
  const known = new Map(seen.artifacts?.map((artifact) => [artifact.artifactId, artifact]));
  const events: StreamResponse[] = [];
  for (const artifact of latest.artifacts ?? []) {
    const earlier = known.get(artifact.artifactId);
    const parts = earlier && partsAfter(earlier, artifact, !isSettled(latest.status.state));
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

/** A task that was run again has lost artifacts that were seen. No update can say that; only the snapshot itself can. */
function startedOver(seen: Task, latest: Task, mayLag: boolean): boolean {
  const kept = new Set(latest.artifacts?.map(({ artifactId }) => artifactId));
  // Some agents leave all artifacts out of a closing snapshot, and an earlier one may not have them yet.
  if (isSettled(latest.status.state) ? kept.size === 0 : mayLag) return false;
  return seen.artifacts?.some(({ artifactId }) => !kept.has(artifactId)) ?? false;
}

/** The artifacts of a task that has caught up with `latest`, which has the last word on names and metadata. */
function mergedArtifacts(seen: Task, latest: Task): Artifact[] | undefined {
  const fresh = new Map(latest.artifacts?.map((artifact) => [artifact.artifactId, artifact]));
  return seen.artifacts?.map((artifact) => ({
    ...(fresh.get(artifact.artifactId) ?? artifact),
    parts: artifact.parts,
  }));
}

/**
 * What has been appended, or undefined when the artifact has been replaced. While a task runs, a snapshot with less than
 * was seen may only be behind the stream.
 */
function partsAfter(earlier: Artifact, later: Artifact, mayLag: boolean): Part[] | undefined {
  const isPrefix = earlier.parts.every(
    (part, index) => (mayLag && index >= later.parts.length) || isSame(part, later.parts[index]),
  );
  if (isPrefix) return later.parts.slice(earlier.parts.length);
  // Some servers join text chunks into one part.
  if ([earlier, later].some(({ parts }) => parts.some((part) => part.text === undefined))) return undefined;
  const [before, after] = [textOf(earlier), textOf(later)];
  if (before === after || (mayLag && before.startsWith(after))) return [];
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
