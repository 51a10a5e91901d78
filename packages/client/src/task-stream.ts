// A task's events until it ends or pauses, each once, whatever becomes of the connection.
import {
  A2AError,
  type A2AService,
  type CallContext,
  type CallReply,
  isInterrupted,
  isSettled,
  isTerminal,
  type Message,
  type SendMessageResponse,
  type StreamResponse,
  type Task,
  TaskFolder,
} from "@a2a-es/core";
import { invalidResponse, remote } from "@a2a-es/core/binding";
import { dropsArtifacts, eventsBetween, mergedArtifacts } from "./catch-up.js";
import type { CallOptions } from "./options.js";
import { backoff, deadline, isTransient, sleep } from "./timing.js";

/** With the pauses between them, about half a minute without contact. */
const MAX_FAILURES = 7;
const LONGEST_POLL_MS = 2000;

type Events = AsyncIterable<StreamResponse>;

export interface TaskStreamSetup {
  service: A2AService;
  canStream: boolean;
  options: CallOptions & { historyLength?: number };
  /** The call that starts the stream; or the id of a task to pick up. */
  start: string | ((context: CallContext) => Events);
}

/**
 * Iterate it for the events, or await `result()`. It ends without an error only when the agent has replied or the task
 * has ended or paused.
 */
export class TaskStream implements Events {
  readonly #folder = new TaskFolder();
  readonly #events: AsyncGenerator<StreamResponse>;
  #reply: Message | undefined;
  #lastEventId: string | undefined;
  #canSubscribe: boolean;
  #done = false;
  /** The number of events yielded. */
  #count = 0;
  #failure: unknown;

  constructor(private readonly setup: TaskStreamSetup) {
    this.#canSubscribe = setup.canStream;
    this.#events = this.#follow();
  }

  [Symbol.asyncIterator](): AsyncIterator<StreamResponse> {
    return this.#events;
  }

  /** The task, with the events so far folded into it. */
  get task(): Task | undefined {
    return this.#folder.snapshot();
  }

  /** Reads what is left of the stream, and gives what a blocking send would have. */
  async result(): Promise<SendMessageResponse> {
    for await (const _ of this.#events);
    if (!this.#done)
      throw this.#failure ?? new Error("The stream was left before its end: use `task` for what had arrived");
    return this.#reply ? { message: this.#reply } : { task: this.task as Task };
  }

  async *#follow(): AsyncGenerator<StreamResponse> {
    const { start, options } = this.setup;
    const { signal, end } = deadline(options.signal, options.timeoutMs);
    const context = { ...options, signal, timeoutMs: Number.POSITIVE_INFINITY, reply: options.reply ?? {} };
    try {
      if (typeof start !== "string") {
        try {
          yield* this.#read(start(context), context.reply, false);
        } catch (error) {
          if (!this.#folder.id || !isTransient(error) || signal?.aborted) throw error;
        }
      }
      if (!this.#done) yield* this.#recover(typeof start === "string" ? start : this.#folder.id, context);
    } catch (error) {
      this.#failure = error;
      throw error;
    } finally {
      end();
    }
  }

  /** Subscribes again where the agent allows it, and polls where it does not or the subscription falls short. */
  async *#recover(id: string | undefined, context: CallContext & { reply: CallReply }): Events {
    const { service } = this.setup;
    if (!id)
      throw remote(
        new A2AError("UNAVAILABLE", "The stream ended before its first event; the agent may have the message"),
      );
    for (let failures = 0, idle = 0; !this.#done; ) {
      const before = this.#count;
      try {
        if (this.#canSubscribe) yield* this.#resubscribe(id, context);
        if (!this.#done && this.#count === before)
          yield* this.#read(
            once(service.getTask({ id, historyLength: this.setup.options.historyLength }, context), "task"),
            {},
            true,
          );
        failures = 0;
      } catch (error) {
        if (!isTransient(error) || context.signal?.aborted) throw error;
        if (++failures === MAX_FAILURES) {
          const message = `Contact with task ${id} was lost before it ended: ${error.message}`;
          throw remote(new A2AError("UNAVAILABLE", message, { cause: error, metadata: { taskId: id } }));
        }
      }
      idle = this.#count > before ? 0 : idle + 1;
      if (!this.#done) await sleep(backoff(idle, failures > 0 ? 5000 : LONGEST_POLL_MS), context.signal);
    }
  }

  /** Any failure here is left for the poll that follows to confirm. */
  async *#resubscribe(id: string, context: CallContext & { reply: CallReply }): Events {
    try {
      const events = this.setup.service.subscribeToTask({ id }, { ...context, lastEventId: this.#lastEventId });
      yield* this.#read(events, context.reply, true);
    } catch (error) {
      if (!(error instanceof A2AError) || context.signal?.aborted) throw error;
      this.#canSubscribe = isTransient(error);
    }
  }

  async *#read(events: Events, position: CallReply, resumed: boolean): Events {
    // Without an event id to resume from, only a snapshot can show what was missed.
    let needsSnapshot = resumed && this.#lastEventId === undefined;
    position.eventId = undefined;
    for await (const event of events) {
      if (needsSnapshot && !event.task) {
        this.#canSubscribe = false;
        return;
      }
      needsSnapshot = false;
      this.#lastEventId = position.eventId;
      for (const news of this.#absorb(event, resumed)) {
        this.#count++;
        yield news;
      }
      if (this.#done) return;
    }
    // AUTH_REQUIRED ends the stream only if the agent closes it (section 7.6.1).
    this.#done = isSettled(this.#folder.status?.state);
  }

  /** Folds an event in, and gives what in it is new to the caller. */
  #absorb(event: StreamResponse, resumed: boolean): StreamResponse[] {
    const folder = this.#folder;
    if (event.message && !folder.id) this.#reply = event.message;
    const before = event.task && folder.snapshot();
    // A task that was run again has lost its earlier artifacts. A snapshot with no place in the log may only be behind.
    const isCurrent = !resumed || this.#lastEventId !== undefined || isSettled(event.task?.status.state);
    const seen = before && !(isCurrent && dropsArtifacts(before, event.task)) ? before : undefined;
    const news = seen ? eventsBetween(seen, event.task as Task) : [event];
    for (const each of news) folder.add(each);
    if (seen && event.task)
      folder.add({
        task: {
          history: seen.history,
          ...event.task,
          artifacts: mergedArtifacts(folder.snapshot() as Task, event.task),
        },
      });

    const state = folder.status?.state;
    if (state === "TASK_STATE_UNSPECIFIED" && resumed)
      throw remote(invalidResponse("it does not know the task's state"));
    // The first snapshot after an answer may still show the pause that was answered.
    // A send's own stream closes at AUTH_REQUIRED when the agent stops, but a subscription never does.
    const paused = resumed
      ? isInterrupted(state)
      : state === "TASK_STATE_INPUT_REQUIRED" && event.statusUpdate !== undefined;
    this.#done = this.#reply !== undefined || isTerminal(state) || paused;
    return news;
  }
}

/** A single response as a stream. `member` wraps a value that is not yet an event. */
export async function* once(response: Promise<unknown>, member?: "task"): Events {
  yield (member ? { [member]: await response } : await response) as StreamResponse;
}
