// How places are shared between origins, with the default options, on a clock that moves only when told to.
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { sleep } from "../runtime/clock.js";
import { addTask, chunks, range } from "../store/contract/tools.js";
import { memoryStore } from "../store/memory-store.js";
import { Dispatcher } from "./dispatcher.js";

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

/** `latencyOf` says how long a host takes to answer. */
function dispatch(latencyOf) {
  const store = memoryStore();
  const seen = { answered: {}, open: 0, mostOpen: 0 };
  async function send({ url, signal }) {
    const { host } = new URL(url);
    const latency = latencyOf(host);
    seen.mostOpen = Math.max(seen.mostOpen, ++seen.open);
    await (latency < Infinity ? sleep(latency) : new Promise((resolve) => signal.addEventListener("abort", resolve)));
    seen.open--;
    signal.throwIfAborted();
    seen.answered[host] = (seen.answered[host] ?? 0) + 1;
    return 200;
  }
  const logger = { info() {}, warn() {}, error: vi.fn() };
  new Dispatcher(store, logger, { sender: { send, refusal: async () => undefined } });
  onTestFinished(() => expect(logger.error).not.toHaveBeenCalled());

  async function owe(host, webhooks, events = 1) {
    for (const id of range(webhooks).map(() => crypto.randomUUID())) {
      await addTask(store, id);
      await store.append(id, chunks(...range(events - 1).map(String)));
      await store.webhooks.put({ config: { taskId: id, id, url: `https://${host}` }, version: "1.0", delivered: 0 });
    }
  }
  return { owe, seen };
}

const pass = (milliseconds) => vi.advanceTimersByTimeAsync(milliseconds);
const onlyHealthy = (host) => (host === "healthy" ? 10 : Infinity);

test.for([8, 100])("%i origins that hang keep a busy one neither waiting nor short of places", async (origins) => {
  const { owe, seen } = dispatch(onlyHealthy);
  for (const index of range(origins)) await owe(`hanging${index}`, 100);
  // As their first requests start, as they hang, and as they time out.
  for (const [round, wait] of [5, 5000, 4800].entries()) {
    await pass(wait);
    await owe("healthy", 500);
    await pass(120);
    expect(seen.answered.healthy).toBe(500 * (round + 1));
  }
  expect(seen.mostOpen).toBeLessThanOrEqual(512);
});

test("busy origins that all begin to hang leave room for another", async () => {
  let latency = 10;
  const { owe, seen } = dispatch((host) => (host === "healthy" ? 10 : latency));
  for (const index of range(10)) await owe(`busy${index}`, 500);
  await pass(35);
  latency = Infinity;
  await pass(20);
  expect(seen.open).toBeGreaterThan(400);
  await owe("healthy", 1);
  await pass(15);
  expect(seen.answered.healthy).toBe(1);
});

test("with more hanging origins than places, each keeps its place for a second", async () => {
  const { owe, seen } = dispatch(onlyHealthy);
  for (const index of range(600)) await owe(`hanging${index}`, 1);
  await owe("healthy", 1);
  await pass(500);
  expect(seen.open).toBe(512);
  await pass(520);
  expect(seen.answered.healthy).toBe(1);
});

test("a slow origin gets its share beside hanging ones, however long its logs", async () => {
  const { owe, seen } = dispatch((host) => (host === "steady" ? 300 : Infinity));
  for (const index of range(8)) await owe(`hanging${index}`, 64);
  await pass(5);
  await owe("steady", 64, 10);
  // A turn to prove itself in, and then ten events for each webhook at once.
  await pass(1200 + 10 * 300 + 100);
  expect(seen.answered.steady).toBe(640);
});
