import { A2AError } from "@a2a-es/core";

/** Stops waiting for work that takes no signal itself. */
export function unlessAborted(work: unknown, signal: AbortSignal | undefined): unknown {
  if (!signal || !(work instanceof Promise)) return work;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
  });
}

export function sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const onAbort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", onAbort);
      resolve();
    }, milliseconds);
    signal?.addEventListener("abort", onAbort, { once: true });
  });
}

/** Doubles from 100 ms up to `longest`, spread at random so that many clients do not return together. */
export function backoff(attempt: number, longest = 5000): number {
  return Math.min(100 * 2 ** attempt, longest) * (0.75 + Math.random() / 2);
}

/** Whether the same call may well succeed later. */
export function isTransient(error: unknown): error is A2AError {
  return error instanceof A2AError && ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED"].includes(error.code);
}

/** An agent that asks for more patience than this gets its error passed on instead. */
const LONGEST_RETRY_AFTER_MS = 30_000;

export interface RetryOptions {
  retries: number | undefined;
  signal: AbortSignal | undefined;
  /** Whether repeating the call does no harm, even if the agent has already acted on it. */
  idempotent: boolean;
}

export async function withRetries<Value>(
  { retries = 3, signal, idempotent }: RetryOptions,
  attempt: () => Promise<Value>,
): Promise<Value> {
  for (let count = 0; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (count >= retries || signal?.aborted || !isTransient(error)) throw error;
      const { unsent, code, retryAfterMs } = error;
      const turnedAway = code === "RESOURCE_EXHAUSTED" && retryAfterMs !== undefined;
      if (!(idempotent || unsent || turnedAway) || (retryAfterMs ?? 0) > LONGEST_RETRY_AFTER_MS) throw error;
      await sleep(Math.max(retryAfterMs ?? 0, backoff(count)), signal);
    }
  }
}
