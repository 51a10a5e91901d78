// Nothing tells the gateway when a task that nobody watches has ended, and a store keeps unfinished tasks for ever.
import type { Scope, TaskHead } from "@a2a-es/server/store";
import type { Backstage } from "./backstage.js";
import { latestOfAll } from "./listing.js";

const PAGE_SIZE = 100;

/** Asks about the running tasks of each caller that has had one here. */
export async function sweep(backstage: Backstage, closing: AbortSignal): Promise<void> {
  const { busyScopes } = backstage.ledger;
  for (const [key, scope] of [...busyScopes]) {
    busyScopes.delete(key);
    const isDone = await sweepScope(backstage, scope, closing).catch(() => false);
    if (!isDone) busyScopes.set(key, scope);
  }
}

/** Says whether there was nothing to ask about. */
async function sweepScope(backstage: Backstage, scope: Scope, closing: AbortSignal): Promise<boolean> {
  let running = 0;
  for (const state of ["TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"] as const) {
    let after: TaskHead | undefined;
    do {
      const page = await backstage.ledger.list({ ...scope, state, after, limit: PAGE_SIZE });
      await latestOfAll({ ...backstage, scope, context: {} }, page.stubs, 0);
      running += page.stubs.length;
      after = page.more ? page.last : undefined;
    } while (after && !closing.aborted);
  }
  return running === 0;
}
