// Demands that several areas make.
import type { Task } from "@a2a-es/types";
import { demand, demandEqual } from "../outcomes.js";

export function duplicateIn<T>(items: T[]): T | undefined {
  const seen = new Set<T>();
  return items.find((item) => seen.size === seen.add(item).size);
}

/** `state` is a name without its `TASK_STATE_`. */
export function demandState(actual: Task | string | undefined, state: string): void {
  demandEqual(typeof actual === "object" ? actual.status?.state : actual, `TASK_STATE_${state}`, "the task's state");
}

export function demandHistoryAtMost({ history = [] }: Task, most: number): void {
  demand(history.length <= most, `at most ${most} messages of history`, `${history.length} messages`);
}
