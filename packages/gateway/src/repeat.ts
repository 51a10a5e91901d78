/** Runs `step` after `firstMs`, and again after each pause that it asks for. It must not reject. */
export function repeat(step: () => Promise<number>, firstMs: number, signal: AbortSignal): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const schedule = (pauseMs: number): void => {
    if (!signal.aborted) timer = setTimeout(() => step().then(schedule), pauseMs).unref();
  };
  signal.addEventListener("abort", () => clearTimeout(timer));
  schedule(firstMs);
}
