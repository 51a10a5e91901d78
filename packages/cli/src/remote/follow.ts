// Follows a task until it ends or needs its caller (section 9 of the A2A CLI specification).
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, SendOptions } from "@a2a-es/client";
import { A2AError, type Content, isSettled, type StreamResponse, type Task } from "@a2a-es/core";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

export interface Waiting {
  signal: AbortSignal;
  pollInterval?: number;
  historyLength?: number;
}

type Events = AsyncIterable<StreamResponse>;

/** Yields the task whenever its state is new. */
export async function* poll(client: Client, id: string, waiting: Waiting, seen?: Task): Events {
  const { signal, pollInterval, historyLength } = waiting;
  let state = seen?.status.state;
  for (let pause = FIRST_PAUSE_MS; !isSettled(state); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    if (state) await sleep(pollInterval ?? pause, undefined, { signal });
    const task = await client.getTask({ id, historyLength }, { signal });
    if (task.status.state !== state) yield { task };
    state = task.status.state;
  }
}

export function watch(client: Client, id: string, waiting: Waiting): Events {
  if (!client.card.capabilities.streaming) return poll(client, id, waiting);
  return untilSettled(client.watch(id, { signal: waiting.signal }), false);
}

/** Learns the task's id as early as it can, so that a timeout or Ctrl-C does not lose it. */
export async function* sendAndFollow(client: Client, content: Content, options: SendOptions & Waiting): Events {
  const isAnswer = options.taskId !== undefined;
  if (client.card.capabilities.streaming) {
    const stream = client.stream(content, options);
    try {
      return yield* untilSettled(stream, isAnswer);
    } catch (error) {
      // Some cards promise streams that their agents refuse. A refused message can be sent again.
      const isRefusal = error instanceof A2AError && ["METHOD_NOT_FOUND", "UNSUPPORTED_OPERATION"].includes(error.code);
      if (!isRefusal || stream.task) throw error;
    }
  }
  const first = await client.send(content, { ...options, returnImmediately: !isAnswer });
  yield first;
  if (first.task) yield* poll(client, first.task.id, options, first.task);
}

/** An agent may keep a stream open while it waits for an authorization, but a script must get its turn. */
export async function* untilSettled(events: Events, isAnswer: boolean): Events {
  for await (const event of events) {
    yield event;
    // The snapshot that follows an answer may still show the pause that was answered.
    const status = event.statusUpdate?.status ?? (isAnswer ? undefined : event.task?.status);
    if (isSettled(status?.state)) return;
  }
}
