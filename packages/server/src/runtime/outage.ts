import { A2AError } from "@a2a-es/core";

/** Whether a store's error means only that it is out of reach for now. The lease's keeper logs those, once. */
export function isOutage(error: unknown): boolean {
  return error instanceof A2AError && error.code === "UNAVAILABLE";
}

/** The wait before another attempt on the store, after this many failures. */
export function backoffMs(failures: number): number {
  return Math.min(25 * 2 ** failures, 1000);
}
