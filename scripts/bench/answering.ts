// A measured process's half of child.ts.

export interface Usage {
  /** Microseconds, user and system, on all threads. */
  cpu: number;
  rss: number;
}

export function specOfProcess<Spec>(): Spec {
  return JSON.parse(process.argv[2] ?? "");
}

/** Answers "cpu" and "memory" with its usage, and any other question by `otherwise`. */
export function answerParent<Question>(greeting: string, otherwise?: (question: Question) => Promise<unknown>): void {
  process.on("message", async (question) => {
    if (question === "memory") globalThis.gc?.();
    process.send?.(typeof question === "string" ? usage() : await otherwise?.(question as Question));
  });
  process.on("disconnect", () => process.exit());
  process.send?.(greeting);
}

export function usage(): Usage {
  const { user, system } = process.cpuUsage();
  return { cpu: user + system, rss: process.memoryUsage.rss() };
}
