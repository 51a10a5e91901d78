// Runs a plan, which is an ordinary async function, as an agent's turn.
import type { Client } from "@a2a-es/client";
import {
  A2AError,
  type Content,
  isInterrupted,
  type Logger,
  type Message,
  type Part,
  type SendMessageResponse,
  type StreamResponse,
  type Task,
  textOf,
} from "@a2a-es/core";
import { type Agent, type AgentProfile, agent, fail, type Output, progress, type Turn } from "@a2a-es/server";
import { CONSOLE_LOGGER } from "@a2a-es/server/proxy";
import { ChildTask, partsOf } from "./child-task.js";
import type { NamedMember } from "./members.js";

const AUTH_POLL_MS = 1000;

export interface OrchestrationOptions {
  /** The longest that one agent may take, waits for input included. Then it is canceled and counts as failed. */
  timeoutMs?: number;
  /** Gets the errors whose own words callers do not see. Default: the console. */
  logger?: Logger;
}

export interface Success {
  agent: string;
  parts: Part[];
  text: string;
  reason?: undefined;
}

export interface Failure {
  agent: string;
  reason: string;
}

export type Outcome = Success | Failure;

/** A pause to pass on to the caller. `answer` gets no message if the question is withdrawn first. */
interface Question {
  pause: Output;
  withdrawn: Promise<undefined>;
  isOpen: boolean;
  answer(message: Message | undefined): void;
}

/** A plan's outputs go through `emit`; what it returns is the last. */
export function conduct(
  profile: AgentProfile,
  options: OrchestrationOptions,
  plan: (conductor: Conductor) => Promise<Output>,
): Agent {
  return agent(profile, async function* (turn) {
    if (turn.task)
      return fail("The server has restarted since it asked, and the work was lost: send the request again");
    const channel = new TransformStream<Output | Question, Output | Question>();
    const conductor = new Conductor(turn, options, channel.writable.getWriter());
    const last = plan(conductor).finally(() => conductor.close());
    last.catch(() => {});
    try {
      for await (const item of channel.readable) {
        if (typeof item !== "object" || !("pause" in item)) yield item;
        else if (item.isOpen) {
          yield item.pause;
          item.answer(await Promise.race([turn.receive(), item.withdrawn]));
        }
      }
      return await last;
    } finally {
      conductor.close();
    }
  });
}

export class Conductor {
  readonly #over = new AbortController();
  #questions = 0;

  constructor(
    readonly turn: Turn,
    private readonly options: OrchestrationOptions,
    private readonly channel: WritableStreamDefaultWriter<Output | Question>,
  ) {
    if (turn.signal.aborted) this.close();
    turn.signal.addEventListener("abort", () => this.close());
  }

  /** Cancels the children that are still at work. */
  close(): void {
    this.#over.abort(this.turn.signal.reason);
    this.channel.close().catch(() => {});
  }

  /** Resolves when the runtime has taken it. */
  emit(output: Output | Question): Promise<void> {
    return this.channel.write(output).catch(() => {});
  }

  /** Never rejects. With `relay`, the child's artifacts become the turn's own as they arrive. */
  async call(member: NamedMember, { parts = this.turn.message.parts, relay = false } = {}): Promise<Outcome> {
    const { timeoutMs, logger = CONSOLE_LOGGER } = this.options;
    const { name } = member;
    const own = new AbortController();
    const signal = AbortSignal.any([this.#over.signal, own.signal]);
    const late = new A2AError("DEADLINE_EXCEEDED", `it took more than ${timeoutMs} ms`);
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => own.abort(late), timeoutMs);
    const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    try {
      signal.throwIfAborted();
      const result = await Promise.race([this.#converse(member, parts, relay, signal, aborted), aborted]);
      const state = result.task?.status.state ?? "TASK_STATE_COMPLETED";
      if (state !== "TASK_STATE_COMPLETED") return { agent: name, reason: reasonOf(result.task as Task) };
      const produced = partsOf(result);
      if (relay && !result.task?.artifacts?.length && produced.length > 0) await this.emit(produced);
      return { agent: name, parts: produced, text: produced.flatMap(({ text }) => text ?? []).join("\n") };
    } catch (error) {
      if (!this.#over.signal.aborted) logger.warn("An orchestrated agent failed", { agent: name, error });
      if (!(error instanceof A2AError)) return { agent: name, reason: "it could not be called" };
      // Another agent's error may name its address.
      return { agent: name, reason: error.remote ? `its call failed with ${error.code}` : error.message };
    } finally {
      clearTimeout(timer);
    }
  }

  async #converse(
    { name, connect }: NamedMember,
    parts: Part[],
    relay: boolean,
    signal: AbortSignal,
    aborted: Promise<never>,
  ): Promise<SendMessageResponse> {
    const { logger = CONSOLE_LOGGER } = this.options;
    const client = await connect();
    const child = new ChildTask(client, signal, (error) =>
      logger.warn("An orchestrated agent's task could not be canceled", { agent: name, error }),
    );
    const onEvent = (event: StreamResponse): unknown => this.#passOn(name, event, relay);
    try {
      let result = await child.send({ parts }, {}, onEvent);
      while (result.task && isInterrupted(result.task.status.state)) {
        const answer = await this.#ask(name, client, result.task, aborted);
        signal.throwIfAborted();
        result = await (answer ? child.send(answer, {}, onEvent) : child.watch(onEvent));
      }
      return result;
    } finally {
      child.release();
    }
  }

  async #passOn(name: string, { task, statusUpdate, artifactUpdate }: StreamResponse, relay: boolean): Promise<void> {
    const note = statusUpdate?.status.state === "TASK_STATE_WORKING" && statusUpdate.status.message;
    // Behind a question, a note would hold its agent up until the caller has answered.
    if (note && this.#questions === 0) await this.emit(progress({ parts: note.parts, metadata: { agent: name } }));
    if (!relay) return;
    for (const artifact of task?.artifacts ?? []) await this.emit({ artifactUpdate: { artifact } });
    if (artifactUpdate) await this.emit({ artifactUpdate });
  }

  /** Questions are put one at a time. An authorization may reach the child some other way, which withdraws it. */
  async #ask(name: string, client: Client, task: Task, aborted: Promise<never>): Promise<Content | undefined> {
    const { state, message } = task.status;
    const parts = message?.parts ?? [{ text: `${name} is waiting for you` }];
    const pause = {
      statusUpdate: { status: { state, message: { parts, metadata: { ...message?.metadata, agent: name } } } },
    };
    let poll: ReturnType<typeof setInterval> | undefined;
    const authorized = new Promise<void>((resolve) => {
      if (state !== "TASK_STATE_AUTH_REQUIRED") return;
      const look = (latest: Task): unknown => latest.status.state !== state && resolve();
      const ask = (): Promise<Task> =>
        client.getTask({ id: task.id, historyLength: 0 }, { timeoutMs: 10 * AUTH_POLL_MS });
      poll = setInterval(() => ask().then(look, () => {}), AUTH_POLL_MS);
    });
    const withdrawn = Promise.race([authorized, aborted.catch(() => {})]).then(() => undefined);
    this.#questions++;
    const question: Question = { pause, withdrawn, isOpen: true, answer: () => {} };
    const answered = new Promise<Message | undefined>((resolve) => {
      question.answer = resolve;
    });
    try {
      void this.emit(question);
      const answer = await Promise.race([answered, withdrawn]);
      if (!answer) void this.emit(progress());
      return answer && { parts: answer.parts, metadata: answer.metadata };
    } finally {
      question.isOpen = false;
      this.#questions--;
      clearInterval(poll);
    }
  }
}

function reasonOf({ status: { state, message } }: Task): string {
  const said = message && textOf(message);
  return `its task ended ${state.replace("TASK_STATE_", "")}${said ? `: ${said}` : ""}`;
}
