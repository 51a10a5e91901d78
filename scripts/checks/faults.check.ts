// The short form of scripts/faults/main.ts.
import { expect, test } from "vitest";
import { POSTGRES_MISSING } from "../../packages/store-sql/test/postgres-server.js";
import { faultRun } from "../faults/fault-run.js";

test("ten faults, of every kind, break no promise", async ({ skip }) => {
  if (POSTGRES_MISSING && !process.env.A2A_ES_NO_SKIP) skip(POSTGRES_MISSING);
  const { counts, breaches } = await faultRun({ faults: 10, seed: "1" });
  expect(breaches).toEqual([]);
  expect(Math.min(counts.tasks, counts["events streamed"], counts["events pushed"])).toBeGreaterThan(10);
});
