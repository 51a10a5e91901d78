// One call of an executor, as the events that it publishes.
import type { Logger } from "@a2a-es/core";
import {
  type AgentExecutionEvent,
  type AgentExecutor,
  DefaultExecutionEventBus,
  ExecutionEventQueue,
  type RequestContext,
} from "@a2a-js/sdk/server";

export interface ExecutionOptions {
  executor: AgentExecutor;
  /** Told of what the executor throws once that can no longer fail its task. Default `console`. */
  logger?: Logger;
}

export type Events = AsyncGenerator<AgentExecutionEvent, void, undefined>;

/** Ends when the executor does, and throws what it throws. The consumer may stop earlier, at a final event. */
export async function* execute(
  { executor, logger = console }: ExecutionOptions,
  context: RequestContext,
  signal: AbortSignal,
): Events {
  const { taskId } = context;
  signal.throwIfAborted();
  const bus = new DefaultExecutionEventBus();
  const queue = new ExecutionEventQueue(bus);

  const report = (error: unknown): void => logger.error("The executor failed after its turn", { taskId, error });
  const cancel = (): void => {
    queue.stop();
    attempt(() => executor.cancelTask(taskId, bus)).catch(report);
  };
  const finish = (): void => {
    signal.removeEventListener("abort", cancel);
    bus.finished();
  };
  signal.addEventListener("abort", cancel);
  const execution = attempt(() => executor.execute(context, bus));
  execution.then(finish, finish);

  let awaited = false;
  try {
    for await (const event of queue.events()) {
      if (!event.data) throw new TypeError("The executor published something that is no AgentEvent of @a2a-js/sdk 1.x");
      yield event;
    }
    signal.throwIfAborted();
    awaited = true;
    await execution;
  } finally {
    queue.stop();
    // What an executor throws on being stopped is no news.
    if (!awaited) execution.catch((error) => signal.aborted || report(error));
  }
}

/** A method that is not `async` may throw instead of rejecting. */
async function attempt(call: () => Promise<void>): Promise<void> {
  await call();
}
