import { textOf } from "@a2a-es/client";
import { expect, test, vi } from "vitest";
import { collect, outline, start } from "../../packages/node/test/harness.js";
import { llmAgent } from "./agent.js";
import { finish, mockModel } from "./mock-model.js";

test("the model gets the message, and each of its deltas is an event", async () => {
  const model = mockModel("It is four.");
  const client = await (await start(llmAgent(model))).client();
  const events = await collect(client.stream("Two and two?"));
  expect(outline(events)).toEqual(["task", "WORKING", "It ", "is ", "four.", "COMPLETED"]);
  expect(model.doStreamCalls[0].prompt).toMatchObject([{ role: "user", content: [{ text: "Two and two?" }] }]);
});

test.each([
  [{ type: "error", error: new Error("quota of key sk-123") }, "The agent failed"],
  [finish("length"), "The answer was cut short (length)"],
])("half an answer is a failed task %#", async (last, said) => {
  const client = await (await start(llmAgent(mockModel("It is", last)))).client();
  const { status } = (await client.send("Two and two?")).task;
  expect([status.state, textOf(status.message)]).toEqual(["TASK_STATE_FAILED", said]);
});

test("a cancel stops the model's call", async () => {
  const model = mockModel("and on ".repeat(2000));
  const client = await (await start(llmAgent(model))).client();
  const { id } = (await client.send("Go on", { returnImmediately: true })).task;
  await vi.waitFor(() => expect(model.doStreamCalls).toHaveLength(1), { timeout: 20_000 });
  await client.cancelTask({ id });
  expect(model.doStreamCalls[0].abortSignal.aborted).toBe(true);
});
