// Registering webhooks while other calls change the task, through two instances on each store.
import { A2AError, memoryStore } from "@a2a-es/server";
import { describe, expect, test, vi } from "vitest";
import { mock, outline, start } from "../../node/test/harness.js";
import { range } from "../../server/src/store/contract/tools.js";
import { ENGINES, newDatabase } from "./databases.js";

const PATIENT = { timeout: 20_000 };
const listener = () => mock((_request, response) => response.end());
const heardBy = (hook) => () => outline(hook.requests.map(({ text }) => JSON.parse(text)));

/** Two instances, and a task that waits for a message. */
async function pausedTask(engine, context) {
  const shared = memoryStore();
  const { open } = engine === "memory" ? { open: () => shared } : await newDatabase(engine, context);
  const stores = [await open(), await open()];
  const servers = await Promise.all(stores.map((store) => start(undefined, { store, push: { allow: ["127.0.0.1"] } })));
  const [remote, other] = await Promise.all(servers.map((server) => server.client({ retries: 0 })));
  const taskId = (await remote.send("ask")).task.id;
  const [store] = stores;
  return {
    store,
    remote,
    other,
    taskId,
    answer: (config) => remote.send("answer", { taskId, taskPushNotificationConfig: config }),
    configs: async () => (await remote.listTaskPushNotificationConfigs({ taskId, pageSize: 1000 })).configs ?? [],
    fill: (url) => Promise.all(range(100).map(() => other.createTaskPushNotificationConfig({ taskId, url }))),
    /** Has something happen after the next message has been checked, and before it is logged. */
    beforeLogging(happen) {
      const append = store.append.bind(store);
      vi.spyOn(store, "append").mockImplementationOnce((...change) => happen().then(() => append(...change)));
    },
  };
}

describe.for(["memory", ...ENGINES])("%s", (engine) => {
  test("registrations that come together stop at the limit", async (context) => {
    const { remote, other, taskId, configs } = await pausedTask(engine, context);
    const { url } = await listener();
    const register = (index) => (index % 2 ? remote : other).createTaskPushNotificationConfig({ taskId, url });
    const outcomes = await Promise.allSettled(range(130).map(register));
    expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(30).fill("RESOURCE_EXHAUSTED"));
    expect(await configs()).toHaveLength(100);
  });

  test.for(["new", "replacing"])("a refused message does not register its %s webhook", async (kind, context) => {
    const { other, taskId, answer, configs, beforeLogging } = await pausedTask(engine, context);
    const { url } = await listener();
    if (kind === "replacing") await other.createTaskPushNotificationConfig({ taskId, id: taskId, url });
    const before = await configs();
    beforeLogging(() => other.cancelTask({ id: taskId }));
    await expect(answer({ url: `${url}/refused` })).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
    expect(await configs()).toEqual(before);
  });

  test("a webhook that replaces another with a message hears of all from that message on", async (context) => {
    const { store, other, taskId, answer } = await pausedTask(engine, context);
    const [old, hook] = [await listener(), await listener()];
    await other.createTaskPushNotificationConfig({ taskId, id: taskId, url: old.url });
    const put = store.webhooks.put.bind(store.webhooks);
    // At worst, the old config is served in between.
    vi.spyOn(store.webhooks, "put").mockImplementationOnce(async (...webhook) => {
      await vi.waitUntil(() => old.requests.length > 0, { timeout: 1000 }).catch(() => {});
      return put(...webhook);
    });
    await answer({ url: hook.url });
    await expect.poll(heardBy(hook), PATIENT).toEqual(["WORKING", "answer", "COMPLETED"]);
  });

  test("a message whose webhook would be one too many is refused", async (context) => {
    const { remote, taskId, answer, fill } = await pausedTask(engine, context);
    const { url } = await listener();
    const [{ id }] = await fill(url);
    await expect(answer({ url })).rejects.toMatchObject({ code: "RESOURCE_EXHAUSTED" });
    expect((await remote.getTask({ id: taskId })).status.state).toBe("TASK_STATE_INPUT_REQUIRED");
    expect((await answer({ id, url })).task.status.state).toBe("TASK_STATE_COMPLETED");
  });

  test.for(["the last place is taken", "the store fails"])(
    "if %s after a message is logged, its turn runs and its caller is told",
    async (mishap, context) => {
      const { store, remote, taskId, answer, fill, beforeLogging } = await pausedTask(engine, context);
      const { url } = await listener();
      if (mishap === "the last place is taken") beforeLogging(() => fill(url));
      else vi.spyOn(store.webhooks, "put").mockRejectedValueOnce(new A2AError("UNAVAILABLE", "Lost"));
      await expect(answer({ url })).rejects.toThrow("The task has taken the message, but not its webhook");
      const state = async () => (await remote.getTask({ id: taskId })).status.state;
      await expect.poll(state, PATIENT).toBe("TASK_STATE_COMPLETED");
    },
  );
});
