import { A2AError, type CallContext, type Logger, type TaskView } from "@a2a-es/core";
import type { Scope, Snapshot, TaskHead, TaskStore } from "../store/task-store.js";
import { within } from "./clock.js";
import { newId } from "./events.js";
import { Follower, taskNotFound } from "./follower.js";
import { Run } from "./run.js";
import type { AgentTurn } from "./turn.js";

export function scopeOf(context: CallContext): Scope {
  return { tenant: context.tenant ?? "", owner: context.principal?.id ?? "" };
}

function isVisible(head: TaskHead, context: CallContext): boolean {
  return head.tenant === (context.tenant ?? "") && head.owner === (context.principal?.id ?? "");
}

function shuttingDown(): A2AError {
  return new A2AError("UNAVAILABLE", "The server is shutting down", { retryAfterMs: 1000 });
}

/** What all of a server's agents share: the store, and the runs and readers that are alive in this process. */
export class Runtime {
  readonly #id = newId();
  readonly #runs = new Set<Run>();
  readonly #followers = new Set<Follower>();
  #started = 0;
  #closing = false;
  #onIdle: (() => void) | undefined;

  constructor(
    readonly store: TaskStore,
    readonly logger: Logger,
  ) {}

  /** A task's head. Someone else's task is a missing one (section 13.1). */
  async head(id: string, context: CallContext): Promise<TaskHead> {
    const head = await this.store.head(id);
    if (!head || !isVisible(head, context)) throw taskNotFound(id);
    return head;
  }

  async load(id: string, view: TaskView, context: CallContext): Promise<Snapshot> {
    const snapshot = await this.store.load(id, view);
    if (!snapshot || !isVisible(snapshot.head, context)) throw taskNotFound(id);
    return snapshot;
  }

  /** A reader that a shutdown will end. Pass it to `release` when done. */
  follow(id: string, from: { after: number; behind?: boolean }): Follower {
    const follower = new Follower(this.store, id, from);
    this.#followers.add(follower);
    return follower;
  }

  release(follower: Follower): void {
    follower.end();
    this.#followers.delete(follower);
  }

  checkOpen(): void {
    if (this.#closing) throw shuttingDown();
  }

  /** A token for the `writer` of a task that is about to run here. */
  writerToken(): string {
    return `${this.#id}/${++this.#started}`;
  }

  /** Starts a turn on a task whose head names it as the writer. `sender` is told if its outputs cannot be stored. */
  run(head: TaskHead, turn: AgentTurn, sender: Follower, start: () => unknown): void {
    const { store, logger } = this;
    turn.run = new Run({
      store,
      logger,
      head,
      abort: turn.abort,
      onBroken: (error) => sender.end(error),
      onOver: this.#forget,
    });
    this.#runs.add(turn.run);
    void turn.run.drive(start);
  }

  /** Refuses new messages, gives running tasks `graceMs` to finish, fails the rest and ends all streams. */
  async close(graceMs: number): Promise<void> {
    this.#closing = true;
    if (this.#runs.size > 0) {
      const idle = new Promise<void>((resolve) => {
        this.#onIdle = resolve;
      });
      await within(graceMs, idle);
    }
    await Promise.all([...this.#runs].map((run) => run.abandon("The server shut down before the task was finished")));
    for (const follower of this.#followers) follower.end(shuttingDown());
  }

  readonly #forget = (run: Run): void => {
    this.#runs.delete(run);
    if (this.#runs.size === 0) this.#onIdle?.();
  };
}
