// One task at another agent, which is canceled there when its signal aborts.
import type { Client, SendOptions, TaskStream } from "@a2a-es/client";
import { type Content, isTerminal, type Part, type SendMessageResponse, type StreamResponse } from "@a2a-es/core";

/** How long a cancel may take; and how long it waits for the agent to say which task there is to cancel. */
const CANCEL_MS = 10_000;

export class ChildTask {
  #id: string | undefined;
  #ended = false;
  readonly #calls = new AbortController();
  #patience: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly client: Client,
    private readonly signal: AbortSignal,
    private readonly onCancelFailure: (error: unknown) => void = () => {},
  ) {
    signal.throwIfAborted();
    signal.addEventListener("abort", this.#cancel);
  }

  /** Starts the task or answers it, and gives it once it has ended or paused. */
  send(content: Content, options: SendOptions, onEvent?: OnEvent): Promise<SendMessageResponse> {
    this.#id ??= options.taskId;
    return this.#read(
      this.client.stream(content, { ...options, taskId: this.#id, signal: this.#calls.signal }),
      onEvent,
    );
  }

  watch(onEvent?: OnEvent): Promise<SendMessageResponse> {
    return this.#read(this.client.watch(this.#id as string, { signal: this.#calls.signal }), onEvent);
  }

  /** Stops listening to the signal. Unless `keep`, a task that has not ended is canceled, as nobody will finish it. */
  release({ keep = false } = {}): void {
    this.signal.removeEventListener("abort", this.#cancel);
    if (!keep && this.#id) this.#cancel();
    clearTimeout(this.#patience);
  }

  async #read(stream: TaskStream, onEvent?: OnEvent): Promise<SendMessageResponse> {
    for await (const event of stream) {
      this.#id ??= event.task?.id ?? (event.statusUpdate ?? event.artifactUpdate)?.taskId;
      const state = (event.task ?? event.statusUpdate)?.status.state;
      this.#ended ||= isTerminal(state);
      if (this.signal.aborted) this.#cancel();
      this.signal.throwIfAborted();
      await onEvent?.(event);
      // The stream may stay open while the agent waits for its authorization (section 7.6.1).
      if (event.statusUpdate && state === "TASK_STATE_AUTH_REQUIRED" && stream.task) return { task: stream.task };
    }
    return stream.result();
  }

  readonly #cancel = (): void => {
    if (this.#calls.signal.aborted) return;
    // Hanging up before the first event would leave a task running whose id nobody knows.
    if (!this.#id) {
      this.#patience ??= setTimeout(() => this.#calls.abort(this.signal.reason), CANCEL_MS);
      return;
    }
    this.#calls.abort(this.signal.reason);
    if (this.#ended) return;
    this.client.cancelTask({ id: this.#id }, { timeoutMs: CANCEL_MS }).catch((error) => {
      if (error?.code !== "TASK_NOT_CANCELABLE") this.onCancelFailure(error);
    });
  };
}

type OnEvent = (event: StreamResponse) => unknown;

/** What an agent produced: its artifacts, or failing those its last word. The chunks of one text become one part. */
export function partsOf({ task, message }: SendMessageResponse): Part[] {
  if (!task?.artifacts?.length) return (message ?? task?.status.message)?.parts ?? [];
  return task.artifacts.flatMap(({ parts }) => {
    const joined: Part[] = [];
    for (const part of parts) {
      const last = joined.at(-1);
      if (last?.text === undefined || part.text === undefined || last.mediaType !== part.mediaType)
        joined.push({ ...part });
      else last.text += part.text;
    }
    return joined;
  });
}
