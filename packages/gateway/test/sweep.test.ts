// A store keeps unfinished tasks for ever, so the gateway must see to it that its records of them end.
import { bearer, memoryStore } from "@a2a-es/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { start } from "../../node/test/harness.js";
import { as, startGateway } from "./harness.js";

const HOUR_MS = 3600 * 1000;

/** A gateway whose rounds the test runs. */
async function swept(options) {
  const timers = vi.spyOn(globalThis, "setTimeout");
  const gateway = await startGateway({ health: { check: false }, ...options });
  const [sweep] = timers.mock.calls.findLast(([, delay]) => delay === 30_000);
  timers.mockRestore();
  const sweepAfter = (pauseMs) => {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + pauseMs });
    return sweep();
  };
  onTestFinished(() => vi.useRealTimers());
  return { ...gateway, sweep, sweepAfter };
}

async function statesIn(store, name) {
  const { tasks } = await store.list({ tenant: `gateway/${name}`, owner: "ada", limit: 9, view: {} });
  return tasks.map(({ head }) => head.state.slice("TASK_STATE_".length)).sort();
}

test("a task that nobody watches is seen to end, also after a restart", async () => {
  const store = memoryStore();
  const { url } = await start(undefined, { auth: [bearer({ gateway: "own-token", ada: "ada-token" })] });
  const agents = { own: { url, client: { headers: as("own") } }, passed: { url, forwardHeaders: ["authorization"] } };
  const first = await startGateway({ store, agents });
  for (const name in agents) await (await first.client(name)).send("sleep 100", { returnImmediately: true });
  await first.close();
  const { sweep } = await swept({ store, agents });
  await vi.waitFor(async () => {
    await sweep();
    expect(await statesIn(store, "own")).toEqual(["COMPLETED"]);
  }, 10_000);
  expect(await statesIn(store, "passed")).toEqual(["WORKING"]);
});

test.each([
  ["running", "sleep 60000", { returnImmediately: true }, "WORKING"],
  ["paused", "ask", {}, "INPUT_REQUIRED"],
])("a deleted agent's %s task is forgotten after an hour", async (_, text, how, state) => {
  const store = memoryStore();
  const { url } = await start();
  const gateway = await swept({ store });
  const registry = gateway.registry();
  for (const name of ["gone", "back"]) {
    await registry.register({ name, url, heartbeats: false });
    const client = await gateway.client(name);
    await client.send("hi");
    await client.send(text, how);
  }
  await gateway.sweep();
  for (const name of ["gone", "back"]) await registry.remove(name);
  await gateway.sweep();
  await gateway.sweepAfter(HOUR_MS / 2);
  expect(await statesIn(store, "gone")).toEqual(["COMPLETED", state]);

  await gateway.registry("bob").register({ name: "gone", url, heartbeats: false });
  await registry.register({ name: "back", url, heartbeats: false });
  await gateway.sweepAfter(HOUR_MS);
  expect([await statesIn(store, "gone"), await statesIn(store, "back")]).toEqual([["COMPLETED"], ["COMPLETED", state]]);
  expect(await store.records("gateway.watched").list()).toHaveLength(1);
});

test("so is that of an agent taken out of the options, but not of one that is only down", async () => {
  const store = memoryStore();
  const upstream = await start();
  const first = await startGateway({ store, agents: { down: upstream.url, dropped: upstream.url } });
  for (const name of ["down", "dropped"]) await (await first.client(name)).send("ask");
  await first.close();
  await upstream.close({ graceMs: 0 });
  const gateway = await swept({ store, agents: { down: upstream.url } });
  await gateway.sweep();
  await gateway.sweepAfter(HOUR_MS);
  expect([await statesIn(store, "down"), await statesIn(store, "dropped")]).toEqual([["INPUT_REQUIRED"], []]);
});
