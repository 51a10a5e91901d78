import type { SendMessageResponse, StreamResponse, Task } from "@a2a-es/core";
import type { TaskFollower } from "./task-follower.js";

/**
 * Iterate it for the events, or await `result()`. It ends without an error only when the agent has replied or the task
 * has ended or paused.
 */
export interface TaskStream extends AsyncIterable<StreamResponse> {
  /** The task, with the events so far folded into it. */
  readonly task: Task | undefined;
  /** Reads what is left of the stream, and gives what a blocking send would have. */
  result(): Promise<SendMessageResponse>;
}

/** `events` is the follower's generator, so a second loop over it goes on from where the first has got to. */
export function taskStream(follower: TaskFollower, events: AsyncIterable<StreamResponse>): TaskStream {
  return {
    [Symbol.asyncIterator]: () => events[Symbol.asyncIterator](),
    get task() {
      return follower.task;
    },
    async result() {
      for await (const _ of events);
      return follower.outcome();
    },
  };
}
