// Sends that carry an Idempotency-Key.
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { A2AError, bearer, memoryStore } from "@a2a-es/server";
import { expect, test, vi } from "vitest";
import { collect, mock, outline, start, TRANSPORTS, userMessage } from "./harness.js";

const keyed = (key = "key") => ({ headers: { "idempotency-key": key } });

async function open(options?, implementation = referenceAgent.handler) {
  const handler = vi.fn(implementation);
  const server = await start(handler, options);
  return { handler, server, remote: await server.client({ retries: 0 }) };
}

test.each(["hello", "sleep 100", "ask", "reply"])(
  "%j is run once, however often and on whatever transport it is sent",
  async (text) => {
    const { handler, server } = await open();
    const remotes = await Promise.all(TRANSPORTS.map((transport) => server.client({ transport })));
    const message = userMessage(text);
    const sendAll = () =>
      Promise.all(
        remotes.map((remote, index) =>
          remote.sendMessage({ message, metadata: index ? { a: 1, b: 2 } : { b: 2, a: 1 } }, keyed()),
        ),
      );
    const [first, ...rest] = [...(await sendAll()), ...(await sendAll())];
    expect(rest).toEqual(Array(5).fill(first));
    expect(handler).toHaveBeenCalledOnce();
  },
);

test("the same key with a different request is an error", async () => {
  const { remote, handler } = await open();
  const message = userMessage("hello");
  await remote.sendMessage({ message }, keyed());
  for (const other of [{ ...message, parts: [{ text: "other" }] }, userMessage("hello")]) {
    await expect(remote.sendMessage({ message: other }, keyed())).rejects.toMatchObject({
      code: "INVALID_PARAMS",
      message: expect.stringMatching(/Idempotency-Key: was used before for a different request/),
    });
  }
  await expect(remote.sendMessage({ message }, keyed("k".repeat(300)))).rejects.toThrow("at most 256");
  expect(handler).toHaveBeenCalledOnce();
});

test("keys belong to their caller, and without one a repeat is a new message", async () => {
  const handler = vi.fn(referenceAgent.handler);
  const server = await start(handler, {
    auth: [bearer({ ada: "ada", bob: "bob" })],
    tenants: { other: referenceAgent },
  });
  const message = userMessage("hello");
  const ids = new Set();
  for (const [name, tenant, options] of [
    ["ada", undefined, keyed()],
    ["bob", undefined, keyed()],
    ["ada", "other", keyed()],
    ["ada"],
    ["ada"],
  ]) {
    const remote = await server.client({ headers: { authorization: `Bearer ${name}` }, tenant });
    ids.add((await remote.sendMessage({ message }, options)).task.id);
  }
  expect(ids.size).toBe(5);
});

test("an answer is taken once, even when it has its question's messageId", async () => {
  const { remote } = await open();
  const question = userMessage("ask");
  const taskId = (await remote.sendMessage({ message: question })).task.id;
  const request = { message: { ...question, taskId } };
  const results = await Promise.all([1, 2, 3].map(() => remote.sendMessage(request, keyed())));
  expect(results).toEqual(Array(3).fill({ task: await remote.getTask({ id: taskId }) }));
  expect(results[0].task).toMatchObject({ status: { state: "TASK_STATE_COMPLETED" }, history: [{}, {}, {}] });
});

test("a repeated stream picks the task up where it is", async () => {
  const { remote } = await open();
  const request = { message: userMessage("sleep 60000") };
  const stream = () => remote.sendStreamingMessage(request, keyed())[Symbol.asyncIterator]();
  const [first, second] = [stream(), stream()];
  const { id } = (await first.next()).value.task;
  expect((await second.next()).value.task).toMatchObject({ id, status: { state: "TASK_STATE_WORKING" } });
  await remote.cancelTask({ id });
  expect(outline(await collect(second))).toEqual(["CANCELED"]);
  expect(await collect(stream())).toMatchObject([{ task: { id, status: { state: "TASK_STATE_CANCELED" } } }]);
});

test("an attempt that fails leaves the key free for the same request", async () => {
  const { remote, handler } = await open();
  handler.mockRejectedValueOnce(new A2AError("UNAVAILABLE", "Not yet"));
  const request = { message: userMessage("hello") };
  await expect(remote.sendMessage(request, keyed())).rejects.toThrow("Not yet");
  expect((await remote.sendMessage(request, keyed())).task.status.state).toBe("TASK_STATE_COMPLETED");
});

test("a write that landed but was reported as lost is not made twice", async () => {
  const store = memoryStore();
  const { remote } = await open({ store });
  const create = store.create.bind(store);
  vi.spyOn(store, "create").mockImplementationOnce((...task) =>
    create(...task).then(() => Promise.reject(new A2AError("UNAVAILABLE", "Lost"))),
  );
  const request = { message: userMessage("hello", { contextId: "c" }), configuration: { returnImmediately: true } };
  await expect(remote.sendMessage(request, keyed())).rejects.toThrow("Lost");
  const { task } = await remote.sendMessage(request, keyed());
  expect((await remote.listTasks({ contextId: "c" })).tasks).toMatchObject([{ id: task.id }]);
});

test("a retry whose first attempt lands only now gives its webhook every event since the message", async () => {
  const store = memoryStore();
  const hook = await mock((_request, response) => response.end());
  const remote = await (await start(undefined, { store, push: { allow: ["127.0.0.1"] } })).client({ retries: 0 });
  const { id: taskId, contextId } = (await remote.send("ask")).task;
  const configuration = { taskPushNotificationConfig: { url: hook.url } };
  const request = { message: userMessage("answer", { taskId }), configuration };
  const send = () => remote.sendMessage(request, { headers: { "idempotency-key": "k" } });
  const append = vi.spyOn(store, "append").mockRejectedValueOnce(new A2AError("UNAVAILABLE", "No answer"));
  await expect(send()).rejects.toMatchObject({ code: "UNAVAILABLE" });

  // The retry loads the task for its key, for an outcome, and then to continue it.
  const load = store.load.bind(store);
  const landThenLoad = async (...query) => {
    const state = "TASK_STATE_COMPLETED";
    const events = [...append.mock.calls[0][1].events, { statusUpdate: { taskId, contextId, status: { state } } }];
    await store.append(taskId, { events, expect: {}, set: { state } });
    return load(...query);
  };
  vi.spyOn(store, "load")
    .mockImplementationOnce(load)
    .mockImplementationOnce(load)
    .mockImplementationOnce(landThenLoad);
  await send();
  const heard = () => outline(hook.requests.map(({ text }) => JSON.parse(text)));
  await expect.poll(heard, { timeout: 5000 }).toEqual(["WORKING", "COMPLETED"]);
});
