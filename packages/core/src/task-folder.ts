import type {
  Artifact,
  JsonObject,
  Message,
  StreamResponse,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatus,
} from "@a2a-es/types";
import { isSettled } from "./states.js";

/** How much of a task a snapshot holds. */
export interface TaskView {
  /** Keeps the latest messages only (section 3.2.4). */
  historyLength?: number;
  /** False leaves the artifacts out. */
  artifacts?: boolean;
}

/**
 * Folds events into the task that they describe. An event costs its own size, whatever came before it, and is never
 * modified.
 *
 * ```ts
 * const folder = new TaskFolder();
 * for await (const event of remote.stream("hi")) folder.add(event);
 * console.log(folder.snapshot());
 * ```
 */
export class TaskFolder {
  #head: Task | undefined;
  #history: Message[] = [];
  #artifacts = new Map<string, Artifact>();

  get id(): string | undefined {
    return this.#head?.id;
  }

  get status(): TaskStatus | undefined {
    return this.#head?.status;
  }

  add(event: StreamResponse): void {
    if (event.artifactUpdate) this.#addArtifact(event.artifactUpdate);
    else if (event.statusUpdate) {
      const { status } = event.statusUpdate;
      this.#headOf(event.statusUpdate).status = status;
      // A progress note is transient (section 3.7); a question or a last word is part of the conversation.
      if (status.message && isSettled(status.state)) this.#remember(status.message);
    } else if (event.task) this.#restart(event.task);
    else this.#history.push(event.message);
  }

  /** The task so far, unaffected by later events. Undefined until an event has named a task. */
  snapshot({ historyLength, artifacts = true }: TaskView = {}): Task | undefined {
    if (!this.#head) return undefined;
    // V8 is several times slower at adding to an object that a spread has made.
    const task: Task = Object.assign({}, this.#head);
    if (artifacts && this.#artifacts.size > 0) {
      task.artifacts = [];
      for (const artifact of this.#artifacts.values()) task.artifacts.push(ownCopy(artifact));
    }
    if (historyLength !== 0 && this.#history.length > 0) task.history = this.#history.slice(-(historyLength ?? 0));
    return task;
  }

  #restart(task: Task): void {
    const { history, artifacts, ...head } = task;
    this.#head = head;
    this.#history = history?.slice() ?? [];
    if (this.#artifacts.size > 0) this.#artifacts.clear();
    for (const artifact of artifacts ?? []) this.#artifacts.set(artifact.artifactId, ownCopy(artifact));
  }

  /** Some servers begin a stream with an update instead of the task. */
  #headOf({ taskId, contextId }: { taskId: string; contextId: string }): Task {
    this.#head ??= { id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } };
    return this.#head;
  }

  #remember(message: Message): void {
    const last = this.#history.at(-1);
    if (last?.messageId !== message.messageId || last.role !== message.role) this.#history.push(message);
  }

  #addArtifact(update: TaskArtifactUpdateEvent): void {
    this.#headOf(update);
    const chunk = update.artifact;
    const whole = update.append ? this.#artifacts.get(chunk.artifactId) : undefined;
    if (!whole) {
      this.#artifacts.set(chunk.artifactId, ownCopy(chunk));
      return;
    }
    for (const part of chunk.parts) whole.parts.push(part);
    if (chunk.name) whole.name = chunk.name;
    if (chunk.description) whole.description = chunk.description;
    if (chunk.metadata) whole.metadata = { ...whole.metadata, ...chunk.metadata } as JsonObject;
    if (chunk.extensions) whole.extensions = [...new Set([...(whole.extensions ?? []), ...chunk.extensions])];
  }
}

function ownCopy(artifact: Artifact): Artifact {
  return { ...artifact, parts: artifact.parts.slice() };
}
