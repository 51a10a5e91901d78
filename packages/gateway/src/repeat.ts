/** Runs `step` after `firstMs`, and again after each pause that it asks for, until the signal aborts. It must not reject. */
export function repeat(step: () => Promise<number>, firstMs: number, signal: AbortSignal): void {
  const run = async (): Promise<void> => {
    if (!signal.aborted) setTimeout(run, await step()).unref();
  };
  setTimeout(run, firstMs).unref();
}
