// A database's answer to a write can arrive after the news of a later write by someone else.
import { memoryStore } from "@a2a-es/server";
import { expect, test, vi } from "vitest";
import { gate, start } from "./harness.js";

test("an agent hears each message once, though it learns late that it was listening", async () => {
  const store = memoryStore();
  const append = store.append.bind(store);
  const heardFirst = gate();
  vi.spyOn(store, "append").mockImplementation(async (id, change) => {
    const head = await append(id, change);
    if (change.set.listening) await heardFirst.opened;
    return head;
  });
  async function* listening({ receive }) {
    const first = await receive();
    heardFirst.open();
    const second = await receive();
    yield [...first.parts, ...second.parts];
  }
  const remote = await (await start(listening, { store })).client();
  const taskId = (await remote.send("go", { returnImmediately: true })).task.id;
  const isListening = async () => (await store.head(taskId)).listening;
  await expect.poll(isListening, { timeout: 4000 }).toBe(true);
  await remote.send("one", { taskId, returnImmediately: true });
  await expect.poll(isListening, { timeout: 4000 }).toBe(true);
  const { task } = await remote.send("two", { taskId });
  expect(task.artifacts).toMatchObject([{ parts: [{ text: "one" }, { text: "two" }] }]);
});
