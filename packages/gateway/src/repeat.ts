import type { Logger } from "@a2a-es/core";

/** Runs `step` after `firstMs`, and again after each pause that it asks for, until the signal aborts. It must not reject. */
export function repeat(step: () => Promise<number>, firstMs: number, signal: AbortSignal): void {
  const run = async (): Promise<void> => {
    if (!signal.aborted) setTimeout(run, await step()).unref();
  };
  setTimeout(run, firstMs).unref();
}

export interface Chore {
  everyMs: number;
  /** Logged at the first of each run of failures. */
  problem: string;
  logger: Logger;
  signal: AbortSignal;
}

/** Repeats work that may fail. */
export function keepDoing(work: () => Promise<void>, { everyMs, problem, logger, signal }: Chore): void {
  let failing = false;
  const step = async (): Promise<number> => {
    try {
      await work();
      failing = false;
    } catch (error) {
      if (!failing && !signal.aborted) logger.error(problem, { error });
      failing = true;
    }
    return everyMs;
  };
  repeat(step, everyMs, signal);
}
