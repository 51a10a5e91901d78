import { describe, expect, test } from "vitest";
import { storeContract } from "./contract/index.js";
import { addTask, moveTo } from "./contract/tools.js";
import { memoryStore } from "./memory-store.js";

describe("the contract", () => {
  for (const { name, run } of storeContract({ shared: false })) test(name, () => run({ store: memoryStore() }));

  test.each([
    ["ignores what a change expects", (store) => (id, change) => store.append(id, { ...change, expect: {} })],
    [
      "drops NUL",
      (store) => (id, change) => store.append(id, JSON.parse(JSON.stringify(change).replaceAll('"\\u0000', '"'))),
    ],
    ["reorders events", (store) => (id, change) => store.append(id, { ...change, events: change.events.toReversed() })],
  ])("fails a store that %s", async (_, brokenAppend) => {
    const outcomes = await Promise.allSettled(
      storeContract({ shared: false }).map(({ run }) => {
        const store = memoryStore();
        store.append = brokenAppend({ append: store.append.bind(store) });
        return run({ store });
      }),
    );
    expect(outcomes.map(({ reason }) => reason?.message)).toContainEqual(expect.stringMatching(/expected .*, got /s));
  });
});

test("a full store keeps a finished task until its webhook has had it, or has failed", async () => {
  const store = memoryStore({ maxTasks: 1 });
  await addTask(store, "t");
  await store.webhooks.put({
    config: { taskId: "t", id: "w", url: "https://a.example" },
    version: "1.0",
    delivered: 0,
  });
  await store.append("t", moveTo("TASK_STATE_COMPLETED"));
  await expect(addTask(store, "next")).rejects.toMatchObject({ code: "RESOURCE_EXHAUSTED" });
  const [delivery] = await store.webhooks.claim({ limit: 1, holdMs: 1000, except: [] });
  await store.webhooks.report(delivery, { delivered: 0, failures: 1, holdMs: 1000, release: true });
  await addTask(store, "next");
  expect(await store.head("t")).toBeUndefined();
});

test("records past their cap are refused until some expire", async () => {
  const store = memoryStore({ maxRecordBytes: 1000 });
  const put = (collection, options?) => store.records(collection).put("k", "x".repeat(600), options);
  await put("first", { ttlMs: 500 });
  await expect(put("second")).rejects.toMatchObject({ code: "RESOURCE_EXHAUSTED" });
  await expect.poll(() => put("second"), { timeout: 10_000 }).toBeTypeOf("string");
});
