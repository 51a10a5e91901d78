// Reading task states and events, written apart from the server's own folding so that each can catch the other out.
import type { Artifact, StreamResponse, TaskState } from "@a2a-es/types";
import canonicalize from "canonicalize";

const ENDED = /^TASK_STATE_(COMPLETED|FAILED|CANCELED|REJECTED)$/;
const PAUSED = /^TASK_STATE_(INPUT|AUTH)_REQUIRED$/;

export const hasEnded = (state: string | undefined): boolean => ENDED.test(String(state));
export const isPaused = (state: string | undefined): boolean => PAUSED.test(String(state));
export const isSettled = (state: string | undefined): boolean => hasEnded(state) || isPaused(state);

export function stateIn(event: StreamResponse | undefined): TaskState | undefined {
  return (event?.task ?? event?.statusUpdate)?.status?.state;
}

export function taskIdIn(event: StreamResponse | undefined): string | undefined {
  return event?.task?.id ?? (event?.statusUpdate ?? event?.artifactUpdate ?? event?.message)?.taskId;
}

export function lastState(events: StreamResponse[]): TaskState | undefined {
  return stateIn(events.findLast(stateIn));
}

/** The artifacts that a task has after these events. */
export function artifactsAfter(events: StreamResponse[]): Artifact[] {
  const artifacts = new Map<string, Artifact>();
  const replace = (artifact: Artifact): unknown =>
    artifacts.set(artifact.artifactId, { ...artifact, parts: [...artifact.parts] });
  for (const { task, artifactUpdate } of events) {
    for (const artifact of task?.artifacts ?? []) replace(artifact);
    if (!artifactUpdate) continue;
    const { artifact, append } = artifactUpdate;
    const earlier = artifacts.get(artifact.artifactId);
    if (append && earlier) for (const part of artifact.parts) earlier.parts.push(part);
    else replace(artifact);
  }
  return [...artifacts.values()];
}

/** Each artifact's content as one text, since a server may store appended chunks joined or apart. */
export function contentOf(artifacts: Artifact[] | undefined): string[] {
  return (artifacts ?? []).map(({ parts }) =>
    parts.map(({ text, raw, url, data }) => text ?? raw ?? url ?? canonicalize(data)).join(""),
  );
}
