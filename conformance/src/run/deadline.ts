import type { Settings } from "../options.js";
import { Runaway, Skip } from "../outcomes.js";

export interface Deadline {
  /** Its reason is what the check should end with. */
  signal: AbortSignal;
  /** Ends whatever still waits on the signal. */
  clear(): void;
}

export const STOPPED = new Skip("could-not-test", "the run was stopped");

const CLOSED = new Skip("could-not-test", "the call was closed");

export function deadline({ timeoutMs, signal: run }: Pick<Settings, "timeoutMs" | "signal">): Deadline {
  const controller = new AbortController();
  const expire = (): void => controller.abort(new Runaway("an answer that ends", `no end within ${timeoutMs} ms`));
  const stop = (): void => controller.abort(STOPPED);
  const timer = setTimeout(expire, timeoutMs);
  if (run?.aborted) stop();
  run?.addEventListener("abort", stop);
  return {
    signal: controller.signal,
    clear() {
      clearTimeout(timer);
      run?.removeEventListener("abort", stop);
      controller.abort(CLOSED);
    },
  };
}
