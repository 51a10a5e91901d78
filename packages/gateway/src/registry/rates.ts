// The gateway's rate quotas, for the requests to the registry. Each instance counts for itself.
import { A2AError } from "@a2a-es/core";
import type { Quotas } from "@a2a-es/server";

/** Gives a function that counts one request against a key's allowance, or throws. */
export function rateLimit(holder: string, { rate, burst = rate }: Quotas["principal"] = {}): (key: string) => void {
  if (rate === undefined || burst === undefined || rate === Number.POSITIVE_INFINITY) return () => {};
  const capacity = Math.max(1, burst);
  /** The least recently used comes first. */
  const buckets = new Map<string, { left: number; at: number }>();
  return (key) => {
    const now = performance.now();
    const leftOf = ({ left, at } = { left: capacity, at: now }): number =>
      Math.min(capacity, left + ((now - at) * rate) / 1000);
    const left = leftOf(buckets.get(key));
    if (left < 1) {
      const problem = `The ${holder}'s quota of ${rate} calls a second is used up`;
      throw new A2AError("RESOURCE_EXHAUSTED", problem, { retryAfterMs: Math.ceil(((1 - left) * 1000) / rate) });
    }
    buckets.delete(key);
    for (const [each, bucket] of buckets) {
      if (leftOf(bucket) < capacity) break;
      buckets.delete(each);
    }
    buckets.set(key, { left: left - 1, at: now });
  };
}
