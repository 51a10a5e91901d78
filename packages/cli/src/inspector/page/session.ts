import { type OperationName, type StreamResponse, type Task, TaskFolder } from "@a2a-es/core";
import type { Connection, Update } from "../protocol.js";
import { askOnce } from "./api.js";

export interface Moment {
  at: number;
  event: StreamResponse;
  /** How many chunks of one artifact this stands for. */
  chunks: number;
}

export interface SeenTask {
  folder: TaskFolder;
  timeline: Moment[];
}

/** One agent, and what the page has seen of it. It fires `task` when a task changes. */
export class Session extends EventTarget {
  /** The chat's context. */
  contextId: string | undefined;
  readonly tasks = new Map<string, SeenTask>();
  /** The ids of the tasks whose events are arriving. A second stream would record each of them twice. */
  readonly streaming = new Set<string>();
  /** Aborted when another agent takes this one's place. */
  readonly ended = new AbortController();

  constructor(public connection: Connection) {
    super();
  }

  call<Value>(method: OperationName, request: object): Promise<Value> {
    return askOnce("call", this.connection, { method, request }) as Promise<Value>;
  }

  async cancel(id: string): Promise<Task> {
    const task = await this.call<Task>("cancelTask", { id });
    if (this.tasks.get(id)?.folder.status?.state !== task.status.state)
      this.#record({ statusUpdate: { taskId: id, contextId: task.contextId ?? "", status: task.status } });
    return task;
  }

  /** Passes a stream's updates on, and keeps their events. */
  async *recording(updates: AsyncIterable<Update>): AsyncIterable<Update> {
    let id: string | undefined;
    try {
      for await (const update of updates) {
        id ??= taskIdOf(update.event);
        if (id) this.streaming.add(id);
        this.#record(update.event);
        yield update;
      }
    } finally {
      if (id) this.streaming.delete(id);
    }
  }

  #record(event: StreamResponse): void {
    const id = taskIdOf(event);
    if (!id) return;
    const seen = this.tasks.get(id) ?? { folder: new TaskFolder(), timeline: [] };
    this.tasks.set(id, seen);
    const last = seen.timeline.at(-1);
    // A cancel's answer and the stream both tell of it.
    if (
      event.statusUpdate?.status.state === "TASK_STATE_CANCELED" &&
      seen.folder.status?.state === "TASK_STATE_CANCELED"
    )
      return;
    seen.folder.add(event);
    const { append, artifact } = event.artifactUpdate ?? {};
    if (last && append && last.event.artifactUpdate?.artifact.artifactId === artifact?.artifactId) last.chunks++;
    else seen.timeline.push({ at: Date.now(), event, chunks: 1 });
    this.dispatchEvent(new Event("task"));
  }
}

export function taskIdOf(event: StreamResponse): string | undefined {
  return event.task?.id ?? (event.statusUpdate ?? event.artifactUpdate)?.taskId;
}
