// Which turns run, which wait and which are refused.
import { agent, bearer, inputRequired } from "@a2a-es/server";
import { describe, expect, test } from "vitest";
import { collect, gate, outline, start } from "./harness.js";

const FULL = { code: "RESOURCE_EXHAUSTED", retryAfterMs: 1000 };

/** Each task runs until `finish` is called with its text. */
function gated(profile = {}) {
  const started = [];
  const gates = new Map();
  const gateOf = (text) => gates.get(text) ?? gates.set(text, gate()).get(text);
  const subject = agent({ name: "Gated", description: "Waits", ...profile }, async function* ({ text }) {
    if (text === "ask") return inputRequired("Well?");
    started.push(text);
    await gateOf(text).opened;
    if (text === "throw") throw new Error("as asked");
    yield text;
  });
  return { subject, started, finish: (text) => gateOf(text).open() };
}

const submit = async (remote, text, options = {}) =>
  (await remote.send(text, { returnImmediately: true, contextId: "c", ...options })).task;

describe("an agent's concurrency", () => {
  test("tasks past it wait in SUBMITTED and start in order, and a full queue refuses", async () => {
    const { subject, started, finish } = gated({ concurrency: 2, maxQueued: 2 });
    const remote = await (await start(subject)).client({ retries: 0 });
    const states = [];
    for (const text of "abcd") states.push((await submit(remote, text)).status.state.slice(11));
    expect(states).toEqual(["WORKING", "WORKING", "SUBMITTED", "SUBMITTED"]);
    await expect(submit(remote, "e")).rejects.toMatchObject(FULL);
    expect((await remote.listTasks({ contextId: "c" })).totalSize).toBe(4);
    finish("b");
    await expect.poll(() => started).toEqual(["a", "b", "c"]);
    const stream = remote.stream("f")[Symbol.asyncIterator]();
    expect((await stream.next()).value.task.status.state).toBe("TASK_STATE_SUBMITTED");
    for (const text of "acdf") finish(text);
    expect(outline(await collect(stream))).toEqual(["WORKING", "f", "COMPLETED"]);
    expect(started.join("")).toBe("abcdf");
  });

  test("a canceled task gives up its place, and one that was waiting never runs", async () => {
    const { subject, started } = gated({ concurrency: 1, maxQueued: 1 });
    const remote = await (await start(subject)).client({ retries: 0 });
    const running = await submit(remote, "a");
    await remote.cancelTask({ id: (await submit(remote, "b")).id });
    await submit(remote, "c");
    expect(started).toEqual(["a"]);
    await remote.cancelTask({ id: running.id });
    await expect.poll(() => started).toEqual(["a", "c"]);
  });

  test("a paused task holds no place, and its answer queues like any other", async () => {
    const { subject, finish } = gated({ concurrency: 1, maxQueued: 1 });
    const remote = await (await start(subject)).client({ retries: 0 });
    const [first, second] = [
      (await remote.send("ask", { contextId: "c" })).task.id,
      (await remote.send("ask")).task.id,
    ];
    await submit(remote, "a");
    expect((await submit(remote, "b", { taskId: first })).status.state).toBe("TASK_STATE_SUBMITTED");
    await expect(remote.send("c", { taskId: second })).rejects.toMatchObject(FULL);
    for (const text of "abc") finish(text);
    await expect.poll(async () => (await remote.getTask({ id: first })).status.state).toBe("TASK_STATE_COMPLETED");
    expect((await remote.send("c", { taskId: second })).task.history).toHaveLength(3);
  });

  test("a shutdown fails the tasks that are still waiting, without starting them", async () => {
    const { subject, started } = gated({ concurrency: 1 });
    const server = await start(subject);
    const remote = await server.client({ retries: 0 });
    await submit(remote, "a");
    const waiting = remote.stream("b")[Symbol.asyncIterator]();
    await waiting.next();
    await server.close({ graceMs: 0 });
    expect([outline(await collect(waiting)), started]).toEqual([["FAILED"], ["a"]]);
  });

  test.each([{ concurrency: 0 }, { concurrency: 1.5 }, { maxQueued: -1 }])("%j is an error", (profile) => {
    expect(() => gated(profile)).toThrow(/must be a whole number/);
  });
});

test("callers and tenants each have a limit of their own, which ended tasks stop counting against", async () => {
  const { subject, finish } = gated();
  const options = {
    auth: [bearer({ ada: "ada", bob: "bob" })],
    tenants: { other: subject },
    quotas: { principal: { runningTasks: 2 }, tenant: { runningTasks: 3 } },
  };
  const server = await start(subject, options);
  const as = (name, tenant?) => server.client({ headers: { authorization: `Bearer ${name}` }, tenant, retries: 0 });
  const [ada, bob] = [await as("ada"), await as("bob")];
  for (const text of ["throw", "b"]) await submit(ada, text);
  await expect(submit(ada, "c")).rejects.toMatchObject({
    ...FULL,
    message: expect.stringMatching(/caller .* 2 tasks/),
  });
  await submit(bob, "d");
  await expect(submit(bob, "e")).rejects.toMatchObject({
    ...FULL,
    message: expect.stringMatching(/tenant .* 3 tasks/),
  });
  await submit(await as("ada", "other"), "f");
  expect((await ada.listTasks({})).totalSize).toBe(2);
  finish("throw");
  await expect.poll(() => submit(ada, "g")).toBeDefined();
});

test("no way for a turn to end leaks its place", async () => {
  const handler = ({ text }) => {
    if (text === "throw") throw new Error("at once");
    return { reject: () => Promise.reject(new Error("later")), invalid: () => 42, reply: () => "a reply" }[text]();
  };
  const remote = await (await start(handler, { quotas: { principal: { runningTasks: 1 } } })).client({ retries: 0 });
  const outcomes = [];
  for (const text of ["throw", "reject", "invalid", "reply", "reply"])
    outcomes.push(
      await remote.send(text).then(
        () => "ok",
        ({ code }) => code,
      ),
    );
  expect(outcomes).toEqual(["INTERNAL", "INTERNAL", "INVALID_AGENT_RESPONSE", "ok", "ok"]);
});

test("an observer hears each turn start and end, and its own faults harm no task", async () => {
  const heard = [];
  const turn = ({ text }, { profile }) => {
    if (text === "faulty") throw new Error("in the observer");
    return (state) => heard.push([profile.name.slice(0, 6), text, state.slice(11)]);
  };
  const server = await start(undefined, { observers: [{ turn }] });
  const remote = await server.client();
  await remote.send("answer", { taskId: (await remote.send("ask")).task.id });
  await remote.cancelTask({ id: (await submit(remote, "sleep 60000")).id });
  await remote.send("reply");
  expect((await remote.send("faulty")).task.status.state).toBe("TASK_STATE_COMPLETED");
  expect(heard).toEqual([
    ["a2a-es", "ask", "INPUT_REQUIRED"],
    ["a2a-es", "answer", "COMPLETED"],
    ["a2a-es", "sleep 60000", "CANCELED"],
  ]);
  expect(server.logs).toMatchObject([{ message: "An observer of turns failed" }]);
});
