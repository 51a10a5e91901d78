// The three ways to read a running task: to its outcome, as its sender's stream, and as a subscription.
import {
  A2AError,
  type CallContext,
  isSettled,
  isTerminal,
  type StreamResponse,
  type Task,
  type TaskState,
  type TaskView,
} from "@a2a-es/core";
import type { Follower } from "./follower.js";
import type { Runtime } from "./runtime.js";
import { folderOf, type StartedTask } from "./send.js";

/** A signal costs more than a short task does, so a blocking send asks for its caller's only after this many reads. */
const READS_UNWATCHED = 8;

/** The task once it has ended or paused; or, if `immediately`, as soon as it is stored. */
export async function outcomeOf(
  runtime: Runtime,
  started: StartedTask,
  { view, immediately, context }: { view: TaskView; immediately: boolean | undefined; context: CallContext },
): Promise<Task> {
  const { folder, follower, opening, rejoined } = started;
  let { position } = started;
  let unwatch: (() => void) | undefined;
  try {
    if (rejoined && (immediately || isSettled(rejoined.state))) return folder.snapshot(view) as Task;
    for (let reads = 0; ; reads++) {
      if (rejoined || reads >= READS_UNWATCHED) unwatch ??= endWithCaller(follower, context);
      for (const event of (await follower.next()).events) {
        folder.add(event);
        if (++position > opening && isSettled(event.statusUpdate?.status.state)) return folder.snapshot(view) as Task;
      }
      if (immediately && position >= opening) return folder.snapshot(view) as Task;
    }
  } finally {
    unwatch?.();
    runtime.release(follower);
  }
}

function endWithCaller(follower: Follower, { signal }: CallContext): () => void {
  const onAbort = (): void => follower.end(signal?.reason);
  if (signal?.aborted) onAbort();
  signal?.addEventListener("abort", onAbort);
  return () => signal?.removeEventListener("abort", onAbort);
}

export interface StreamSetup extends Pick<StartedTask, "follower" | "position" | "rejoined"> {
  /** The stream begins with a snapshot from this folder, taken as of event `opening`. */
  first?: Pick<StartedTask, "folder" | "opening"> & { view: TaskView };
  /** A sender's stream closes when the task needs its caller; a subscription only when the task ends. */
  untilPause: boolean;
}

/** Streams a task's events. `prepare` runs on the first read, so a stream that nobody reads holds nothing. */
export async function* streamTask(
  runtime: Runtime,
  context: CallContext,
  prepare: () => Promise<StreamSetup | StreamResponse>,
): AsyncGenerator<StreamResponse> {
  const setup = await prepare();
  if (!("follower" in setup)) return yield setup;
  const { signal, reply = {} } = context;
  const { follower, untilPause, rejoined } = setup;
  let paused = rejoined !== undefined && (rejoined.writer === null || closesStream(rejoined.state, untilPause));
  let { position, first } = setup;
  const opening = first?.opening ?? 0;
  const unwatch = endWithCaller(follower, context);
  try {
    for (let events: readonly StreamResponse[] = []; ; ) {
      let index = 0;
      for (; first && position < first.opening && index < events.length; position++)
        first.folder.add(events[index++] as StreamResponse);
      if (first && position === first.opening) {
        const task = first.folder.snapshot(first.view) as Task;
        // Let go of the folder: a stalled reader must not keep a whole task alive.
        setup.first = first = undefined;
        reply.eventId = String(position);
        yield { task };
      }
      for (const event of index === 0 ? events : events.slice(index)) {
        position++;
        // A caller's message is in the log for the history's sake. In a stream it would pass for the agent's reply.
        if (event.message) continue;
        reply.eventId = String(position);
        yield event;
        if (event.statusUpdate && closesStream(event.statusUpdate.status.state, untilPause)) return;
      }
      if (paused) return;
      signal?.throwIfAborted();
      const slice = await follower.next();
      events = slice.events;
      // AUTH_REQUIRED keeps the stream open for as long as the agent runs (section 7.6.1).
      // A head from before the opening is the pause that this message answers.
      const { writer, length } = slice.head;
      paused = untilPause && writer === null && length >= opening && position + events.length === length;
    }
  } finally {
    unwatch();
    runtime.release(follower);
  }
}

function closesStream(state: TaskState, untilPause: boolean): boolean {
  return isTerminal(state) || (untilPause && state === "TASK_STATE_INPUT_REQUIRED");
}

/** A subscription begins with a snapshot. With `Last-Event-ID` it carries on from that event instead. */
export async function subscription(runtime: Runtime, id: string, context: CallContext): Promise<StreamSetup> {
  runtime.checkOpen();
  const after = /^[1-9]\d*$/.test(context.lastEventId ?? "") ? Number(context.lastEventId) : undefined;
  const resumed = (position: number): StreamSetup => ({
    follower: runtime.follow(id, { after: position }),
    position,
    untilPause: false,
  });
  if (after && after < (await runtime.head(id, context)).length) return resumed(after);
  const { head, task } = await runtime.load(id, {}, context);
  // The task can have moved on, or ended, since its head was read.
  if (after && after < head.length) return resumed(after);
  if (isTerminal(head.state)) {
    const problem = `The task has ended (${head.state}), so there is nothing to subscribe to: get it instead`;
    throw new A2AError("UNSUPPORTED_OPERATION", problem, { metadata: { taskId: id } });
  }
  const first = { folder: folderOf(task), opening: head.length, view: {} };
  return { follower: runtime.follow(id, { after: head.length }), position: head.length, first, untilPause: false };
}
