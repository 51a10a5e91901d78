import { A2AError, type Content, isInterrupted, type Message, type TaskState, type TaskStatus } from "@a2a-es/core";
import type { Agent, Outputs } from "../agent.js";
import { complete, type Output } from "../outputs.js";
import type { Slice, TaskHead } from "../store/task-store.js";
import type { Ticket } from "./admission.js";
import { sleep } from "./clock.js";
import { type Change, failure, statusChange } from "./events.js";
import { Follower } from "./follower.js";
import { LogWriter } from "./log-writer.js";
import { backoffMs, isOutage } from "./outage.js";
import { OutputReader } from "./output-reader.js";
import type { Runtime, TurnObserver } from "./runtime.js";
import type { AgentTurn } from "./turn.js";

/** An agent that yields without ever waiting is made to let other work in this often. */
const TIME_SLICE_MS = 10;
const SHUT_DOWN = "The server shut down before the task was finished";
const NOT_STORED = "The task's progress could not be stored";

export interface RunSetup {
  /** Names the ticket's writer. */
  head: TaskHead;
  agent: Agent;
  turn: AgentTurn;
  ticket: Ticket;
  /** The sender's reader, which is ended if the outputs that it waits for cannot be stored. */
  sender?: Follower;
}

/** The outputs of a task, if that is what a handler has returned. A status or an artifact alone is a task of one step. */
export function outputsOf(result: unknown): Outputs | undefined {
  if (typeof result !== "object" || result === null) return undefined;
  if (Symbol.asyncIterator in result) return result as Outputs;
  return "statusUpdate" in result || "artifactUpdate" in result ? only(result as Output) : undefined;
}

async function* only(output: Output): Outputs {
  yield output;
}

/** One turn of an agent on a task, and for that time the task's one writer. It always leaves the task ended or paused. */
export class Run {
  readonly #writer: LogWriter;
  readonly #outputs: OutputReader;
  readonly #unwatch: () => void;
  #state: TaskState;
  /** The last pause, to restore if the agent stops waiting just as a message resumes the task. */
  #pause: TaskStatus | undefined;
  #inbox: { follower: Follower; message: Promise<Message> } | undefined;
  #onEnd: ReturnType<TurnObserver> = undefined;
  #finishing = false;
  #broken = false;
  #over = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly setup: RunSetup,
  ) {
    const { head } = setup;
    this.#state = head.state;
    this.#outputs = new OutputReader(head);
    this.#writer = new LogWriter(runtime.store, head, {
      onRefused: (latest) => this.#lose(latest),
      onOutage: () => this.#releaseSender(),
      onError: (error) => void this.#break(error),
    });
    this.#unwatch = runtime.store.watch(head.id, (change) => this.#checkOwnership(change));
  }

  get isWaitingForCaller(): boolean {
    return this.#inbox !== undefined && isInterrupted(this.#state);
  }

  /** Runs the agent. `start` gives what its handler returns. */
  async drive(start: () => unknown): Promise<void> {
    const { head, ticket, turn, agent } = this.setup;
    if (ticket.ready) await ticket.ready;
    if (this.#finishing) return;
    if (ticket.ready) this.#write(statusChange(head, "TASK_STATE_WORKING"));
    const { onTurn } = this.runtime;
    if (onTurn) this.#onEnd = this.#observe(() => onTurn(turn, agent));
    try {
      const result = await start();
      const outputs = outputsOf(result);
      if (outputs) await this.#consume(outputs[Symbol.asyncIterator]());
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
    if (this.#finishing) return Promise.reject(this.setup.turn.signal.reason ?? new Error("The turn is over"));
    if (!this.#inbox) {
      const follower = new Follower(this.runtime.store, this.setup.head.id, { after: this.#writer.length });
      this.#inbox = { follower, message: this.#nextMessage(follower) };
      // An agent may race the message against something else and drop the promise.
      this.#inbox.message.catch(() => {});
      this.#writer.write({ events: [], set: { listening: true } });
    }
    return this.#inbox.message;
  }

  /** Ends the turn now, for a shutdown. A paused task stays paused; a running one fails, unless it can be run again. */
  async abandon(): Promise<void> {
    const { head, agent, turn } = this.setup;
    const leftToOthers = agent.profile.rerun && this.runtime.store.leases && !isInterrupted(this.#state);
    if (leftToOthers && !this.#finishing) return this.handOver();
    if (isInterrupted(this.#state)) this.#finish();
    else if (!this.#finishing) this.#write(failure(head, SHUT_DOWN));
    turn.abort.abort(new Error(SHUT_DOWN));
    await this.#writer.idle;
    this.#end();
  }

  /** Stops without a word in the log. The task is an orphan once this instance's lease ends. */
  handOver(): void {
    this.#halt(new Error(SHUT_DOWN));
    this.#end(true);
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
          await sleep(0);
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
    if (isInterrupted(change.set.state)) this.#pause = change.events[0]?.statusUpdate?.status;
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
      // It repeats the very message, which a history that ends with it does not take twice.
      if (this.#inbox && this.#pause)
        this.#write(statusChange(this.setup.head, this.#pause.state, this.#pause.message));
      this.#write({ events: [], set: { writer: null, listening: false } });
    }
  }

  #fail(error: unknown): void {
    const { head, turn } = this.setup;
    // What an agent throws on being stopped is no news.
    if (turn.abort.aborted) return;
    const meantForCaller = error instanceof A2AError && !error.remote;
    if (!meantForCaller) this.runtime.logger.error("The agent failed", { taskId: head.id, error });
    if (!this.#finishing) this.#write(failure(head, meantForCaller ? error.message : "The agent failed"));
  }

  async #nextMessage(follower: Follower): Promise<Message> {
    try {
      for (;;) {
        const { events, head } = await this.#nextSlice(follower);
        const message = events.find((event) => event.message)?.message;
        if (!message) continue;
        this.#writer.advanceTo(head.length);
        if (isInterrupted(this.#state)) this.#state = "TASK_STATE_WORKING";
        return message;
      }
    } finally {
      follower.end();
      this.#inbox = undefined;
    }
  }

  /** An agent that is waiting for a message sits out an outage. */
  async #nextSlice(follower: Follower): Promise<Slice> {
    for (let failures = 1; ; failures++) {
      try {
        return await follower.next();
      } catch (error) {
        if (!isOutage(error) || this.#finishing) throw error;
        await sleep(backoffMs(failures));
      }
    }
  }

  #checkOwnership(change: Slice | undefined): void {
    const check = (latest: TaskHead | undefined): void => {
      // News from before this run began says nothing about it.
      if (latest && latest.length < this.setup.head.length) return;
      if (latest?.writer !== this.setup.head.writer && !this.#finishing) this.#lose(latest);
    };
    if (change) check(change.head);
    // If the store cannot say now, the next write will.
    else this.runtime.store.head(this.setup.head.id).then(check, () => {});
  }

  /** The task was canceled, or given up for dead, by someone else. */
  #lose(latest: TaskHead | undefined): void {
    this.#state = latest?.state ?? this.#state;
    const reason = this.#state === "TASK_STATE_CANCELED" ? "The task was canceled" : "The task was taken over";
    this.#halt(new DOMException(reason, "AbortError"));
    this.#end();
  }

  /** Events may be missing from the log, so the task cannot go on. Its failure is recorded once the store is back. */
  async #break(error: unknown): Promise<void> {
    const { store, logger } = this.runtime;
    const { head } = this.setup;
    logger.error("A task's events could not be stored", { taskId: head.id, error });
    this.#broken = true;
    this.#state = "TASK_STATE_FAILED";
    this.#halt(error);
    this.#releaseSender();
    for (let failures = 1; !this.#over; failures++) {
      await store.append(head.id, { ...failure(head, NOT_STORED), expect: { writer: head.writer } }).then(
        () => this.#end(),
        () => sleep(backoffMs(failures)),
      );
    }
  }

  #releaseSender(): void {
    const { sender, head } = this.setup;
    sender?.end(new A2AError("UNAVAILABLE", NOT_STORED, { metadata: { taskId: head.id } }));
  }

  #halt(reason: unknown): void {
    this.#finishing = true;
    this.#writer.stop();
    this.setup.turn.abort.abort(reason);
  }

  #end(handedOver = false): void {
    if (this.#over) return;
    this.#over = true;
    this.#unwatch();
    this.#inbox?.follower.end(this.setup.turn.signal.reason ?? new Error("The turn is over"));
    const onEnd = this.#onEnd;
    if (onEnd) this.#observe(() => onEnd(this.#state));
    this.runtime.onOver(this, this.setup.ticket, handedOver);
  }

  /** A fault in the operator's metrics must not harm a task. */
  #observe<Result>(call: () => Result): Result | undefined {
    try {
      return call();
    } catch (error) {
      this.runtime.logger.error("An observer of turns failed", { taskId: this.setup.head.id, error });
      return undefined;
    }
  }
}
