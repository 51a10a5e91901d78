import type { TaskState } from "@a2a-es/types";

/** Whether the task has ended for good. */
export function isTerminal(state: TaskState | undefined): boolean {
  return (
    state === "TASK_STATE_COMPLETED" ||
    state === "TASK_STATE_FAILED" ||
    state === "TASK_STATE_CANCELED" ||
    state === "TASK_STATE_REJECTED"
  );
}

/** Whether the task is paused, waiting for input or authorization. */
export function isInterrupted(state: TaskState | undefined): boolean {
  return state === "TASK_STATE_INPUT_REQUIRED" || state === "TASK_STATE_AUTH_REQUIRED";
}

/** Whether the task has ended or paused: a blocking send returns at such a state (section 3.2.2). */
export function isSettled(state: TaskState | undefined): boolean {
  return isTerminal(state) || isInterrupted(state);
}
