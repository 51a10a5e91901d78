// The contract of a store, as cases for any test runner.
import { LEASE_CASES } from "./leases.js";
import { LIST_CASES } from "./lists.js";
import { LOG_CASES } from "./log.js";
import { RECORD_CASES } from "./records.js";
import type { Cases, Subject } from "./tools.js";
import { WEBHOOK_CASES } from "./webhooks.js";

export type { Subject } from "./tools.js";

export interface ContractCase {
  name: string;
  /** Rejects, saying what differed, if the store breaks the contract. */
  run(subject: Subject): Promise<void>;
}

/**
 * Gives the cases that a store must pass. Each needs an empty store. `shared` adds those for a store that outlives its
 * process, and so has `leases`.
 *
 * ```ts
 * for (const { name, run } of storeContract({ shared: false })) test(name, () => run({ store: memoryStore() }));
 * ```
 */
export function storeContract({ shared }: { shared: boolean }): ContractCase[] {
  const cases: Cases = { ...LOG_CASES, ...LIST_CASES, ...WEBHOOK_CASES, ...RECORD_CASES, ...(shared && LEASE_CASES) };
  return Object.entries(cases).map(([name, check]) => ({
    name,
    run: ({ store, other = store }) => check(store, other),
  }));
}
