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
import { catchUp } from "./catch-up.js";
import { backoff, isTransient, sleep } from "./timing.js";

/** With the pauses between them, about half a minute without contact. */
const MAX_FAILURES = 7;
const LONGEST_POLL_MS = 2000;

type Events = AsyncIterable<StreamResponse>;

type Options = CallContext & { historyLength?: number };
/** Its `reply` is where the transport notes each event's id. */
type Context = Options & { reply: CallReply };

/** The call that starts the stream; or the id of a task to pick up. */
export type Start = string | ((context: CallContext) => Events);

/** Follows one task, once. */
export class TaskFollower {
  readonly #folder = new TaskFolder();
  #reply: Message | undefined;
  #lastEventId: string | undefined;
  readonly #service: A2AService;
  #canSubscribe: boolean;
  #done = false;
  /** The number of events yielded. */
  #count = 0;
  #failure: unknown;

  constructor(service: A2AService, canSubscribe: boolean) {
    this.#service = service;
    this.#canSubscribe = canSubscribe;
  }

  /** The task, with the events so far folded into it. */
  get task(): Task | undefined {
    return this.#folder.snapshot();
  }

  /** What a blocking send would have given, once the events have been read. */
  outcome(): SendMessageResponse {
    if (!this.#done)
      throw this.#failure ?? new Error("The stream was left before its end: use `task` for what had arrived");
    return this.#reply ? { message: this.#reply } : { task: this.task as Task };
  }

  async *events(start: Start, options: Options): Events {
    // A server's call context and an agent's turn have their signal in a getter, which is not copied.
    const context = Object.assign({}, options, { signal: options.signal, reply: options.reply ?? {} });
    try {
      if (typeof start !== "string") {
        try {
          yield* this.#read(start(context), context.reply, false);
        } catch (error) {
          if (!this.#folder.id || !isTransient(error) || context.signal?.aborted) throw error;
        }
      }
      if (!this.#done) yield* this.#recover(typeof start === "string" ? start : this.#folder.id, context);
    } catch (error) {
      this.#failure = error;
      throw error;
    }
  }

  /** Subscribes again where the agent allows it, and polls where it does not or the subscription falls short. */
  async *#recover(id: string | undefined, context: Context): Events {
    if (!id)
      throw remote(
        new A2AError("UNAVAILABLE", "The stream ended before its first event; the agent may have the message"),
      );
    for (let failures = 0, idle = 0; !this.#done; ) {
      const before = this.#count;
      try {
        if (this.#canSubscribe) yield* this.#resubscribe(id, context);
        if (!this.#done && this.#count === before) yield* this.#poll(id, context);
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
  async *#resubscribe(id: string, context: Context): Events {
    try {
      const events = this.#service.subscribeToTask({ id }, { ...context, lastEventId: this.#lastEventId });
      yield* this.#read(events, context.reply, true);
    } catch (error) {
      if (!(error instanceof A2AError) || context.signal?.aborted) throw error;
      this.#canSubscribe = isTransient(error);
    }
  }

  #poll(id: string, context: Context): Events {
    const task = this.#service.getTask({ id, historyLength: context.historyLength }, context);
    return this.#read(once(task.then((task) => ({ task }))), {}, true);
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
      const news = this.#absorb(event, resumed);
      this.#done = this.#endsAt(event, resumed);
      for (const each of news) {
        this.#count++;
        yield each;
      }
      if (this.#done) return;
    }
    // AUTH_REQUIRED ends the stream only if the agent closes it (section 7.6.1).
    this.#done = isSettled(this.#folder.status?.state);
  }

  /** Folds an event in, and gives what in it is new to the caller. */
  #absorb(event: StreamResponse, resumed: boolean): StreamResponse[] {
    // A snapshot with no place in the log may be behind what the stream has shown.
    if (event.task) return catchUp(this.#folder, event.task, resumed && this.#lastEventId === undefined);
    if (event.message && !this.#folder.id) this.#reply = event.message;
    this.#folder.add(event);
    return [event];
  }

  /** Whether the event just folded in is the last. */
  #endsAt(event: StreamResponse, resumed: boolean): boolean {
    const state = this.#folder.status?.state;
    if (state === "TASK_STATE_UNSPECIFIED" && resumed)
      throw remote(invalidResponse("it does not know the task's state"));
    // The first snapshot after an answer may still show the pause that was answered.
    // A send's own stream closes at AUTH_REQUIRED when the agent stops, but a subscription never does.
    const paused = resumed
      ? isInterrupted(state)
      : state === "TASK_STATE_INPUT_REQUIRED" && event.statusUpdate !== undefined;
    return this.#reply !== undefined || isTerminal(state) || paused;
  }
}

/** A single response as a stream. */
export async function* once(response: Promise<StreamResponse>): Events {
  yield response;
}
