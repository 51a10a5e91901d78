import { A2AError, type Content, isInterrupted, type Logger, type Message, type TaskState } from "@a2a-es/core";
import type { LazyAbort } from "@a2a-es/core/binding";
import type { Outputs } from "../agent.js";
import { complete, type Output } from "../outputs.js";
import type { Slice, TaskHead, TaskStore } from "../store/task-store.js";
import { type Change, failure, statusChange } from "./events.js";
import { Follower } from "./follower.js";
import { LogWriter } from "./log-writer.js";
import { OutputReader } from "./output-reader.js";

/** An agent that yields without ever waiting is made to let other work in this often. */
const TIME_SLICE_MS = 10;
const LONGEST_RETRY_MS = 5000;

export interface RunSetup {
  store: TaskStore;
  logger: Logger;
  /** Names this run as its writer. */
  head: TaskHead;
  /** The agent's signal. */
  abort: LazyAbort;
  /** The run's outputs could not be stored, so readers should not wait for them. */
  onBroken(error: unknown): void;
  /** The run will write no more, whatever its agent goes on to do. */
  onOver(run: Run): void;
}

export function isOutputs(value: unknown): value is Outputs {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

/** One turn of an agent on a task, and for that time the task's one writer. It always leaves the task ended or paused. */
export class Run {
  readonly #writer: LogWriter;
  readonly #outputs: OutputReader;
  readonly #unwatch: () => void;
  #state: TaskState;
  /** The last pause, to restore if the agent stops waiting just as a message resumes the task. */
  #pause: Output | undefined;
  #inbox: { follower: Follower; message: Promise<Message> } | undefined;
  #finishing = false;
  #broken = false;
  #over = false;

  constructor(private readonly setup: RunSetup) {
    const { store, head } = setup;
    this.#state = head.state;
    this.#outputs = new OutputReader(head);
    this.#writer = new LogWriter(store, head, {
      onRefused: () => this.#lose(),
      onError: (error) => void this.#break(error),
    });
    this.#unwatch = store.watch(head.id, (change) => this.#checkOwnership(change));
  }

  /** Runs the agent. `start` gives what its handler returns. */
  async drive(start: () => unknown): Promise<void> {
    try {
      const result = await start();
      if (isOutputs(result)) await this.#consume(result[Symbol.asyncIterator]());
      else this.#emit(complete(result as Content | undefined));
      this.#finish();
    } catch (error) {
      this.#fail(error);
    }
    await this.#writer.idle;
    if (!this.#broken) this.#end();
  }

  /** The caller's next message to this task. */
  receive(): Promise<Message> {
    if (this.#finishing) return Promise.reject(this.setup.abort.signal.reason ?? new Error("The turn is over"));
    if (!this.#inbox) {
      const follower = new Follower(this.setup.store, this.setup.head.id, { after: this.#writer.length });
      this.#inbox = { follower, message: this.#nextMessage(follower) };
      // An agent may race the message against something else and drop the promise.
      this.#inbox.message.catch(() => {});
      this.#writer.write({ events: [], set: { listening: true } });
    }
    return this.#inbox.message;
  }

  /** Fails the task now, without waiting for the agent. */
  async abandon(reason: string): Promise<void> {
    if (!this.#finishing) this.#write(failure(this.setup.head, reason));
    this.setup.abort.abort(new Error(reason));
    await this.#writer.idle;
    this.#end();
  }

  async #consume(outputs: AsyncIterator<Output, unknown>): Promise<void> {
    let sliceEnd = Date.now() + TIME_SLICE_MS;
    try {
      while (!this.#finishing) {
        const { value, done } = await outputs.next();
        const behind = value === undefined ? undefined : this.#emit(value as Output);
        if (done) return;
        if (behind) await behind;
        if (Date.now() > sliceEnd) {
          await new Promise((resolve) => setTimeout(resolve));
          sliceEnd = Date.now() + TIME_SLICE_MS;
        }
      }
    } catch (error) {
      this.#fail(error);
    }
    await outputs.return?.();
  }

  #emit(output: Output): Promise<void> | undefined {
    if (this.#finishing) return undefined;
    const change = this.#outputs.read(output);
    if (isInterrupted(change.set.state)) this.#pause = output;
    // An agent that produces something is no longer waiting.
    if (!change.set.state && isInterrupted(this.#state))
      this.#write(statusChange(this.setup.head, "TASK_STATE_WORKING"));
    return this.#write(change);
  }

  #write(change: Change): Promise<void> | undefined {
    this.#state = change.set.state ?? this.#state;
    this.#finishing ||= change.set.writer === null;
    return this.#writer.write(change);
  }

  #finish(): void {
    if (this.#finishing) return;
    if (!isInterrupted(this.#state)) this.#write(statusChange(this.setup.head, "TASK_STATE_COMPLETED"));
    else {
      if (this.#inbox && this.#pause) this.#emit(this.#pause);
      this.#write({ events: [], set: { writer: null, listening: false } });
    }
  }

  #fail(error: unknown): void {
    const { head, logger, abort } = this.setup;
    // What an agent throws on being stopped is no news.
    if (abort.aborted) return;
    const meantForCaller = error instanceof A2AError && !error.remote;
    if (!meantForCaller) logger.error("The agent failed", { taskId: head.id, error });
    if (!this.#finishing) this.#write(failure(head, meantForCaller ? error.message : "The agent failed"));
  }

  async #nextMessage(follower: Follower): Promise<Message> {
    try {
      for (;;) {
        const { events, head } = await follower.next();
        const message = events.find((event) => event.message)?.message;
        if (!message) continue;
        this.#writer.length = Math.max(this.#writer.length, head.length);
        if (isInterrupted(this.#state)) this.#state = "TASK_STATE_WORKING";
        return message;
      }
    } finally {
      follower.end();
      this.#inbox = undefined;
    }
  }

  #checkOwnership(change: Slice | undefined): void {
    const { store, head } = this.setup;
    const check = (latest: TaskHead | undefined): void => {
      if (latest?.writer !== head.writer && !this.#finishing) this.#lose();
    };
    if (change) check(change.head);
    // If the store cannot say now, the next write will.
    else store.head(head.id).then(check, () => {});
  }

  /** The task was canceled, or given up for dead, by someone else. */
  #lose(): void {
    this.#halt(new DOMException("The task was canceled", "AbortError"));
    this.#end();
  }

  /** Events may be missing from the log, so the task cannot go on. Its failure is recorded once the store is back. */
  async #break(error: unknown): Promise<void> {
    const { store, head, logger, onBroken } = this.setup;
    logger.error("A task's events could not be stored", { taskId: head.id, error });
    this.#broken = true;
    this.#halt(error);
    onBroken(new A2AError("UNAVAILABLE", "The task's progress could not be stored", { metadata: { taskId: head.id } }));
    for (let delay = 100; !this.#over; delay = Math.min(2 * delay, LONGEST_RETRY_MS)) {
      const change = { ...failure(head, "The task's progress could not be stored"), expect: { writer: head.writer } };
      await store.append(head.id, change).then(
        () => this.#end(),
        () => new Promise((resolve) => setTimeout(resolve, delay)),
      );
    }
  }

  #halt(reason: unknown): void {
    this.#finishing = true;
    this.#writer.stop();
    this.setup.abort.abort(reason);
  }

  #end(): void {
    if (this.#over) return;
    this.#over = true;
    this.#unwatch();
    this.#inbox?.follower.end(this.setup.abort.signal.reason ?? new Error("The turn is over"));
    this.setup.onOver(this);
  }
}
