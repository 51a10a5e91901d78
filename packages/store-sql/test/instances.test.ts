// Several servers on one database, each with a store of its own. A crash is a store that is closed under its server.
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { A2AError, agent, bearer, inputRequired } from "@a2a-es/server";
import { describe, expect, test, vi } from "vitest";
import { collect, gate, mock, outline, start, userMessage } from "../../node/test/harness.js";
import { ENGINES, newDatabase } from "./databases.js";

const PATIENT = { timeout: 20_000 };
const never = new Promise(() => {});
const PROFILE = { name: "Test", description: "A test agent" };

/** Only an instance that is `doomed` has a short lease, so that a busy machine cannot cost the others theirs. */
async function cluster(engine, context) {
  const { open } = await newDatabase(engine, context);
  return async (subject = referenceAgent, { doomed = false, store: own = {}, client = {}, ...options } = {}) => {
    const store = await open({ leaseMs: doomed ? 1000 : 60_000, ...own });
    // The others look for orphans as often as a short lease would have them.
    if (!doomed) store.leases.durationMs = 500;
    const server = await start(subject, {
      store,
      push: { allow: ["127.0.0.1"], retryMs: 10, timeoutMs: 500 },
      ...options,
    });
    return { store, server, remote: await server.client({ retries: 0, ...client }), crash: () => store.close() };
  };
}

const stateOf = (remote, id) => async () => (await remote.getTask({ id })).status.state.slice(11);
const begin = async (remote, text) => (await remote.send(text, { returnImmediately: true })).task.id;

describe.for(ENGINES)("%s", (engine) => {
  test("a task is continued, followed, resumed and listed on any instance", async (context) => {
    const instance = await cluster(engine, context);
    const [a, b] = [(await instance()).remote, (await instance()).remote];
    const { id, contextId } = (await a.send("ask")).task;
    const events = a.subscribeToTask({ id })[Symbol.asyncIterator]();
    await events.next();
    const { task } = await b.send("nul \u0000 and half \ud83d", { taskId: id });
    const followed = await collect(events);
    expect(outline(followed)).toEqual(["WORKING", "nul \u0000 and half \ud83d", "COMPLETED"]);
    expect(await collect(a.subscribeToTask({ id }, { lastEventId: "3" }))).toEqual(followed);
    expect((await a.listTasks({ contextId, includeArtifacts: true })).tasks).toEqual([task]);
  });

  test("a message and a cancel reach an agent that runs elsewhere", async (context) => {
    const instance = await cluster(engine, context);
    const aborted = gate();
    const { remote: home } = await instance(async function* ({ receive, signal }) {
      signal.addEventListener("abort", aborted.open);
      yield inputRequired("Well?");
      yield textOf(await receive());
      await never;
    });
    const { remote: away } = await instance();
    const id = (await home.send("go")).task.id;
    const answering = away.send("heard", { taskId: id });
    await expect
      .poll(async () => (await away.getTask({ id })).artifacts?.[0].parts, PATIENT)
      .toEqual([{ text: "heard" }]);
    await away.cancelTask({ id });
    await aborted.opened;
    expect((await answering).task.status.state).toBe("TASK_STATE_CANCELED");
  });

  test("a keyed send to every instance at once makes one task", async (context) => {
    const instance = await cluster(engine, context);
    const remotes = [(await instance()).remote, (await instance()).remote];
    const request = { message: userMessage("sleep 50", { contextId: "c" }) };
    const results = await Promise.all(
      [...remotes, ...remotes].map((each) => each.sendMessage(request, { headers: { "idempotency-key": "k" } })),
    );
    const { tasks } = await remotes[0].listTasks({ contextId: "c", includeArtifacts: true });
    expect(results).toEqual(Array(4).fill({ task: tasks[0] }));
    expect(tasks).toHaveLength(1);
  });

  test("after a crash, running and queued tasks fail with the reason, and paused ones go on", async (context) => {
    const instance = await cluster(engine, context);
    const subject = agent({ ...PROFILE, concurrency: 2 }, async function* ({ text, task, receive }) {
      if (task) return text;
      if (text !== "work") yield inputRequired("Well?");
      if (text !== "ask") await (text === "listen" ? receive() : never);
    });
    const doomed = await instance(subject, { doomed: true });
    const paused = [(await doomed.remote.send("ask")).task.id, (await doomed.remote.send("listen")).task.id];
    const running = [await begin(doomed.remote, "work"), await begin(doomed.remote, "work")];
    await doomed.crash();
    const { remote, store } = await instance(subject);
    for (const id of running) {
      await expect.poll(stateOf(remote, id), PATIENT).toBe("FAILED");
      expect(textOf(await remote.getTask({ id }))).toMatch(/server that was running the task stopped/);
    }
    for (const taskId of paused) {
      await expect.poll(async () => (await store.head(taskId)).writer, PATIENT).toBeNull();
      expect(textOf(await remote.send("on we go", { taskId }))).toBe("on we go");
    }
  });

  test.for(["crash", "shutdown"])(
    "after a %s, an agent that opts in is run again, with the same turn",
    async (how, context) => {
      const instance = await cluster(engine, context);
      const turns = [];
      const subject = agent({ ...PROFILE, rerun: true }, async function* (turn) {
        const { text, task, attempt, principal, tenant, metadata } = turn;
        if (!task) return yield* [[{ text: "kept" }], inputRequired("Well?")];
        turns.push({ text, attempt, principal, tenant, metadata, artifacts: task.artifacts.length });
        yield `attempt ${attempt}`;
        if (attempt === 1) await never;
      });
      const options = {
        auth: [bearer({ ada: "t" })],
        tenants: { acme: subject },
        client: { tenant: "acme", headers: { authorization: "Bearer t" } },
      };
      const doomed = await instance(undefined, { ...options, doomed: how === "crash" });
      const id = (await doomed.remote.send("go")).task.id;
      for await (const event of doomed.remote.stream("answer", { taskId: id, metadata: { n: 1 } }))
        if (event.artifactUpdate) break;
      await (how === "crash" ? doomed.crash() : doomed.server.close({ graceMs: 0 }));
      const { remote, store } = await instance(undefined, options);
      await expect.poll(stateOf(remote, id), PATIENT).toBe("COMPLETED");
      expect(textOf(await remote.getTask({ id }))).toBe("kept\nattempt 2");
      const turn = { text: "answer", principal: { id: "ada" }, tenant: "acme", metadata: { n: 1 }, artifacts: 1 };
      expect(turns).toMatchObject([
        { ...turn, attempt: 1 },
        { ...turn, attempt: 2 },
      ]);
      await expect.poll(() => store.records("a2a.turns").list(), PATIENT).toEqual([]);
    },
  );

  test("a task that keeps losing its instance fails in the end", async (context) => {
    const instance = await cluster(engine, context);
    let attempts = 0;
    const subject = agent({ ...PROFILE, rerun: true }, async function* () {
      attempts++;
      yield await never;
    });
    let current = await instance(subject);
    const id = await begin(current.remote, "go");
    for (const attempt of [1, 2, 3, 4]) {
      await expect.poll(() => attempts, PATIENT).toBe(attempt);
      await current.server.close({ graceMs: 0 });
      current = await instance(subject);
    }
    await expect.poll(async () => textOf(await current.remote.getTask({ id })), PATIENT).toMatch(/on attempt 4$/);
  });

  test("an instance that comes back after its lease can write no more", async (context) => {
    const instance = await cluster(engine, context);
    const [thawed, stopped] = [gate(), gate()];
    const frozen = await instance(
      async function* ({ signal }) {
        signal.addEventListener("abort", () => stopped.open(signal.reason.message));
        await thawed.opened;
        yield "too late";
      },
      { doomed: true, store: { pollMs: 600_000, listenUrl: false } },
    );
    const id = await begin(frozen.remote, "go");
    vi.spyOn(frozen.store.leases, "renew").mockReturnValue(thawed.opened);
    const { remote } = await instance();
    await expect.poll(stateOf(remote, id), PATIENT).toBe("FAILED");
    const failed = await remote.getTask({ id });
    thawed.open();
    expect(await stopped.opened).toBe("The task was taken over");
    expect(await remote.getTask({ id })).toEqual(failed);
  });

  test("an instance that is cut off for longer than its lease sends its readers away", async (context) => {
    const { remote, crash } = await (await cluster(engine, context))(undefined, { doomed: true });
    const { id } = (await remote.send("ask")).task;
    const events = remote.subscribeToTask({ id })[Symbol.asyncIterator]();
    await events.next();
    await crash();
    await expect(events.next()).rejects.toMatchObject({ code: "UNAVAILABLE", metadata: { taskId: id } });
  });

  test("a task whose creation was reported as lost is not stranded", async (context) => {
    const { remote, store } = await (await cluster(engine, context))();
    const create = store.create.bind(store);
    store.create = (...task) => create(...task).then(() => Promise.reject(new A2AError("UNAVAILABLE", "Lost")));
    await expect(remote.send("hi", { contextId: "c" })).rejects.toThrow("Lost");
    const states = async () => (await remote.listTasks({ contextId: "c" })).tasks.map(({ status }) => status.state);
    await expect.poll(states, PATIENT).toEqual(["TASK_STATE_FAILED"]);
  });

  test("a shutdown leaves a task paused whose agent was listening, and does not wait for it", async (context) => {
    const instance = await cluster(engine, context);
    const leaving = await instance(async function* ({ receive }) {
      yield inputRequired("Well?");
      await receive();
    });
    const taskId = (await leaving.remote.send("go")).task.id;
    await leaving.server.close({ graceMs: 600_000 });
    const { task } = await (await instance()).remote.send("answer", { taskId });
    expect(task.history.map(textOf)).toEqual(["go", "Well?", "answer"]);
  });

  test("a webhook's events outlast the instance that owed them", async (context) => {
    const instance = await cluster(engine, context);
    const taken = [];
    let room = 2;
    const hook = await mock(({ text }, response) =>
      response.writeHead(room > taken.length && taken.push(JSON.parse(text)) ? 200 : 503).end(),
    );
    const first = await instance(undefined, { push: { allow: ["127.0.0.1"], retryMs: 10 } });
    await first.remote.send("chunks 3", { taskPushNotificationConfig: { url: hook.url } });
    await expect.poll(() => hook.requests.length, PATIENT).toBeGreaterThan(2);
    await first.server.close({ graceMs: 0 });
    await first.store.close();
    room = 100;
    await Promise.all([instance(), instance()]);
    await expect
      .poll(() => [...new Set(outline(taken))], PATIENT)
      .toEqual(["task", "WORKING", "0 ", "1 ", "2 ", "COMPLETED"]);
  });

  test("nothing is deleted unless retention is set, and then only what has ended and owes no webhook", async (context) => {
    const instance = await cluster(engine, context);
    const { remote } = await instance(undefined, { store: { pollMs: 5 } });
    const hook = await mock((_request, response) => response.writeHead(503).end());
    const send = async (text, options?) => (await remote.send(text, { contextId: "c", ...options })).task.id;
    const kept = [await send("ask"), await send("hi", { taskPushNotificationConfig: { url: hook.url } })];
    await Promise.all(Array.from({ length: 250 }, () => send("hi")));
    await instance(undefined, { store: { pollMs: 5, retentionMs: 3_600_000 } });
    await sleep(100);
    expect((await remote.listTasks({ contextId: "c" })).totalSize).toBe(252);
    await instance(undefined, { store: { retentionMs: 0 } });
    await expect
      .poll(async () => (await remote.listTasks({ contextId: "c" })).tasks.map(({ id }) => id).reverse(), PATIENT)
      .toEqual(kept);
  });
});

test.for([
  ["NOTIFY", { pollMs: 600_000 }],
  ["polling", { listenUrl: false }],
])("on PostgreSQL, %s alone wakes a subscriber", async ([, store], context) => {
  const instance = await cluster("postgres", context);
  const [a, b] = [(await instance(undefined, { store })).remote, (await instance(undefined, { store })).remote];
  const { id } = (await a.send("ask")).task;
  const events = b.subscribeToTask({ id })[Symbol.asyncIterator]();
  await events.next();
  await a.cancelTask({ id });
  expect(outline(await collect(events))).toEqual(["CANCELED"]);
});
