import type { Leases, TaskHead, TaskStore } from "../task-store.js";
import { addTask, type Cases, eventually, same } from "./tools.js";

function leasesOf({ leases }: TaskStore): Leases {
  if (!leases) throw new Error("A shared store must have leases");
  return leases;
}

const idsOf = (heads: TaskHead[]): string[] => heads.map(({ id }) => id).sort();

export const LEASE_CASES: Cases = {
  async "a task is an orphan while its writer's instance has no lease"(store, other) {
    const writers = { first: "one/1", second: "one/2", lookalike: "one1/1", paused: null };
    for (const [id, writer] of Object.entries(writers)) await addTask(store, id, { writer });
    const orphans = async (): Promise<string[]> => idsOf(await leasesOf(other).orphans());
    const whileRenewing = (): Promise<string[]> => leasesOf(store).renew("one").then(orphans);
    same(await orphans(), ["first", "lookalike", "second"], "before any lease");
    await eventually(whileRenewing, ["lookalike"], "with a lease");
    same(idsOf(await leasesOf(store).heldBy("one")), ["first", "second"], "heldBy");
    await leasesOf(store).resign("one");
    same(await orphans(), ["first", "lookalike", "second"], "after resigning");
    await eventually(whileRenewing, ["lookalike"], "with a new lease");
    await eventually(orphans, ["first", "lookalike", "second"], "once it has run out");
  },
};
