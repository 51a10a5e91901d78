// The one owner of `timeoutMs`. It becomes a signal where a user's call begins, and all below knows only the signal.
import { A2AError } from "@a2a-es/core";
import { remote } from "@a2a-es/core/binding";

interface Limits {
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Runs a call with options whose signal also aborts, with DEADLINE_EXCEEDED, when the time is up. */
export function withDeadline<Options extends Limits, Value>(
  options: Options,
  defaultMs: number | undefined,
  call: (options: Options) => Promise<Value>,
): Promise<Value> {
  const timeoutMs = timeoutOf(options, defaultMs);
  if (timeoutMs === undefined) return call(options);
  const deadline = start(options, timeoutMs);
  return call(deadline.options).finally(deadline.end);
}

/** The same for a whole stream, whose time runs from when it is first read. */
export function streamWithDeadline<Options extends Limits, Value>(
  options: Options,
  defaultMs: number | undefined,
  call: (options: Options) => AsyncIterable<Value>,
): AsyncIterable<Value> {
  const timeoutMs = timeoutOf(options, defaultMs);
  if (timeoutMs === undefined) return call(options);
  return (async function* () {
    const deadline = start(options, timeoutMs);
    try {
      yield* call(deadline.options);
    } finally {
      deadline.end();
    }
  })();
}

/** Undefined when there is nothing to time, so that such a call pays for no controller and no timer. */
function timeoutOf(options: Limits, defaultMs: number | undefined): number | undefined {
  const timeoutMs = options.timeoutMs ?? defaultMs;
  // A timer cannot wait this long, and would fire at once.
  return timeoutMs !== undefined && timeoutMs >= 2 ** 31 ? undefined : timeoutMs;
}

function start<Options extends Limits>(options: Options, timeoutMs: number): { options: Options; end(): void } {
  const { signal } = options;
  const controller = new AbortController();
  const forward = (): void => controller.abort(signal?.reason);
  const timer = setTimeout(() => {
    const error = new A2AError("DEADLINE_EXCEEDED", `The agent did not finish answering within ${timeoutMs} ms`);
    controller.abort(remote(error));
  }, timeoutMs);
  if (signal?.aborted) forward();
  signal?.addEventListener("abort", forward);
  return {
    options: Object.assign({}, options, { signal: controller.signal }),
    end() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", forward);
    },
  };
}
