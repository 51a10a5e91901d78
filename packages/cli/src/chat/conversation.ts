import type { Client } from "@a2a-es/client";
import { isInterrupted, isTerminal, type Part, type StreamResponse, type Task, TaskFolder } from "@a2a-es/core";

export interface Position {
  contextId?: string;
  /** The task that the next message answers. */
  taskId?: string;
}

/** Carries the context, and a paused task, from each turn to the next. */
export class Conversation {
  #folder = new TaskFolder();

  constructor(
    readonly client: Client,
    public position: Position = {},
  ) {}

  /** The latest turn's task, if it has one. */
  get task(): Task | undefined {
    return this.#folder.snapshot();
  }

  /** The task that is running or paused, if there is one. */
  get openTaskId(): string | undefined {
    const { id, status } = this.#folder;
    return this.position.taskId ?? (isTerminal(status?.state) ? undefined : id);
  }

  async *send(parts: Part[], signal: AbortSignal): AsyncIterable<StreamResponse> {
    const folder = new TaskFolder();
    this.#folder = folder;
    for await (const event of this.client.stream(parts, { ...this.position, signal })) {
      folder.add(event);
      const { contextId = this.position.contextId } =
        event.task ?? event.message ?? event.statusUpdate ?? event.artifactUpdate;
      const taskId = isInterrupted(folder.status?.state) ? folder.id : undefined;
      // A direct reply to an answer leaves the task as paused as it was.
      this.position = { contextId, taskId: folder.id ? taskId : this.position.taskId };
      yield event;
    }
  }

  /** Gives the task as the cancel left it. */
  async cancel(id: string): Promise<Task> {
    this.position = { contextId: this.position.contextId };
    this.#folder = new TaskFolder();
    const task = await this.client.cancelTask({ id }, { timeoutMs: 10_000 });
    this.#folder.add({ task });
    return task;
  }
}
