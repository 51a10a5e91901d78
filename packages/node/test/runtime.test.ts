// What agents can do, and what the runtime guarantees whatever they do.
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "@a2a-es/client";
import { A2AError, artifact, authRequired, data, inputRequired, memoryStore, progress } from "@a2a-es/server";
import { describe, expect, test, vi } from "vitest";
import { collect, gate, outline, start, TRANSPORTS, userMessage } from "./harness.js";

const open = async (handler, options?) => {
  const server = await start(handler, options);
  return { server, remote: await server.client() };
};

describe("outputs", () => {
  test("text joins one artifact, parts make their own, and a returned value counts", async () => {
    const { remote } = await open(async function* () {
      yield "a";
      yield progress("half way");
      yield data({ n: 1 });
      yield artifact("titled", { name: "Title" });
      return "b";
    });
    const { task } = await remote.send("go");
    expect(task.artifacts).toMatchObject([
      { parts: [{ text: "a" }, { text: "b" }] },
      { parts: [{ data: { n: 1 } }] },
      { name: "Title" },
    ]);
    expect(task.status.state).toBe("TASK_STATE_COMPLETED");
  });

  test("a value that the agent changes after yielding it is stored as it was", async () => {
    const { remote } = await open(async function* () {
      const state = { step: 1 };
      yield data(state);
      state.step = 2;
    });
    expect((await remote.send("go")).task.artifacts[0].parts[0].data).toEqual({ step: 1 });
  });

  test.each([[42], [null], [[]], [{ text: 1 }], [{ data: 1n }], [{ statusUpdate: { status: { state: "done" } } }]])(
    "yielding %o fails the task and tells the operator",
    async (output) => {
      const { remote, server } = await open(async function* () {
        yield output;
      });
      expect((await remote.send("go")).task.status.state).toBe("TASK_STATE_FAILED");
      expect(server.logs).toMatchObject([{ error: { name: "ReadError" } }]);
    },
  );

  test("a turn has its whole request, and an output cannot choose its ids or its time", async () => {
    const { remote } = await open(async function* ({ request }) {
      const status = { state: "TASK_STATE_COMPLETED", timestamp: "2000-01-01T00:00:00Z" };
      yield { artifactUpdate: { taskId: "other", artifact: { parts: [data(request.configuration)] } } };
      yield { statusUpdate: { taskId: "other", status } };
    });
    const [{ task }, , { artifactUpdate }, { statusUpdate }] = await collect(remote.stream("go", { historyLength: 7 }));
    expect(artifactUpdate).toMatchObject({ taskId: task.id, artifact: { parts: [{ data: { historyLength: 7 } }] } });
    expect(statusUpdate).toMatchObject({ taskId: task.id, status: { timestamp: expect.not.stringMatching(/^2000/) } });
  });

  test("a handler that returns nothing is an invalid response", async () => {
    const { remote } = await open(async () => {});
    await expect(remote.send("go")).rejects.toMatchObject({ code: "INVALID_AGENT_RESPONSE" });
  });

  test("a plain function can ask, and end a task with an artifact", async () => {
    const { remote } = await open(({ task, text }) => (task ? artifact(text) : inputRequired("Name?")));
    const { task } = await remote.send("Ada", { taskId: (await remote.send("go")).task.id });
    expect([task.status.state, textOf(task)]).toEqual(["TASK_STATE_COMPLETED", "Ada"]);
  });

  test("a plain reply to a paused task completes it", async () => {
    async function* ask() {
      yield inputRequired("Name?");
    }
    const { remote } = await open(({ task, text }) => (task ? `Hello, ${text}` : ask()));
    const { task } = await remote.send("Ada", { taskId: (await remote.send("go")).task.id });
    expect([task.status.state, textOf(task)]).toEqual(["TASK_STATE_COMPLETED", "Hello, Ada"]);
  });
});

describe("failures", () => {
  const remoteError = Object.assign(new A2AError("UNAVAILABLE", "secret host is down"), { remote: true });

  test.each([
    [new Error("secret"), "The agent failed", "INTERNAL"],
    [remoteError, "The agent failed", "INTERNAL"],
    [new A2AError("INVALID_PARAMS", "Give a city"), "Give a city", "INVALID_PARAMS"],
  ])("%s reaches the caller only if it was meant to", async (error, shown, code) => {
    const { remote, server } = await open(async ({ text }) => {
      if (text === "direct") throw error;
      return (async function* () {
        yield "";
        throw error;
      })();
    });
    expect(textOf(await remote.send("task"))).toBe(shown);
    await expect(remote.send("direct")).rejects.toMatchObject({ code, message: expect.not.stringContaining("secret") });
    expect(server.logs.length).toBe(code === "INTERNAL" ? 2 : 0);
  });

  test("when the store fails, a blocking send does not hang and the task is not stranded", async () => {
    const store = memoryStore();
    const append = vi.spyOn(store, "append").mockRejectedValue(new Error("disk full"));
    const { remote } = await open(undefined, { store });
    const error = await remote.send("hi").catch((thrown) => thrown);
    expect(error.code).toBe("UNAVAILABLE");
    append.mockRestore();
    await expect
      .poll(async () => (await remote.getTask({ id: error.metadata.taskId })).status.state, { timeout: 10_000 })
      .toBe("TASK_STATE_FAILED");
  });
});

describe("an outage of the store", () => {
  const outage = new A2AError("UNAVAILABLE", "The store is away");

  test.each(["before", "after", "long after"])(
    "a write that fails and lands %s its retry is stored once",
    async (when) => {
      const store = memoryStore();
      const append = store.append.bind(store);
      const late = [];
      let calls = 0;
      vi.spyOn(store, "append").mockImplementation(async (id, change) => {
        if (++calls % 2 === 0) {
          if (when === "after") await late.pop()?.();
          return append(id, change);
        }
        const copy = structuredClone(change);
        if (when === "before") await append(id, copy);
        else late.push(() => append(id, copy));
        if (when === "long after" && late.length > 1) await late.shift()();
        throw outage;
      });
      const { remote } = await open(undefined, { store });
      expect(outline(await collect(remote.stream("chunks 4 5"))).join("")).toBe("taskWORKING0 1 2 3 COMPLETED");
    },
  );

  test("an agent that is waiting for a message sits it out", async () => {
    const store = memoryStore();
    vi.spyOn(store, "read").mockRejectedValueOnce(outage).mockRejectedValueOnce(outage);
    async function* listen({ receive }) {
      yield inputRequired("Well?");
      yield textOf(await receive());
    }
    const { remote } = await open(listen, { store });
    expect(textOf(await remote.send("heard", { taskId: (await remote.send("go")).task.id }))).toBe("heard");
  });

  test("its sender is told, and the task carries on when the store is back", async () => {
    const store = memoryStore();
    const append = vi.spyOn(store, "append").mockRejectedValue(outage);
    const { remote } = await open(undefined, { store });
    const error = await remote.send("chunks 3").catch((thrown) => thrown);
    expect(error.code).toBe("UNAVAILABLE");
    append.mockRestore();
    const text = async () => textOf(await remote.getTask({ id: error.metadata.taskId }));
    await expect.poll(text, { timeout: 10_000 }).toBe("0 1 2 ");
  });
});

describe("cancel", () => {
  test("it aborts the signal and runs the agent's clean-up, and nothing is appended afterwards", async () => {
    const cleaned = gate();
    const { remote } = await open(async function* ({ signal }) {
      try {
        for (;;) yield "x";
      } finally {
        cleaned.open(signal.aborted);
      }
    });
    const { id } = (await remote.send("go", { returnImmediately: true })).task;
    const canceled = await remote.cancelTask({ id });
    expect(await cleaned.opened).toBe(true);
    expect(await remote.getTask({ id })).toEqual(canceled);
  });

  test("a blocking send returns when its task is canceled", async () => {
    const started = gate();
    const { remote } = await open(async function* ({ taskId }) {
      started.open(taskId);
      yield await new Promise(() => {});
    });
    const sending = remote.send("go");
    await remote.cancelTask({ id: await started.opened });
    expect((await sending).task.status.state).toBe("TASK_STATE_CANCELED");
  });

  test("a direct reply's signal aborts when its caller leaves", async () => {
    const aborted = gate();
    const { remote } = await open(({ signal }) => new Promise(() => signal.addEventListener("abort", aborted.open)));
    await expect(remote.send("go", { timeoutMs: 300 })).rejects.toThrow();
    expect(await aborted.opened).toBeInstanceOf(Event);
  });
});

describe("further messages", () => {
  test("a running task refuses them, and a wrong context is refused too", async () => {
    const { remote } = await open(undefined);
    const { id } = (await remote.send("sleep 60000", { returnImmediately: true })).task;
    await expect(remote.send("more", { taskId: id })).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
    await expect(remote.send("more", { taskId: id, contextId: "other" })).rejects.toThrow("message.contextId");
    expect((await remote.getTask({ id })).history).toHaveLength(1);
  });

  test("of many answers at once, exactly one continues the task", async () => {
    const { remote } = await open(undefined);
    const taskId = (await remote.send("ask")).task.id;
    const results = await Promise.allSettled(
      Array.from({ length: 10 }, (_, index) => remote.send(`answer ${index}`, { taskId })),
    );
    expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
    expect(await remote.getTask({ id: taskId })).toMatchObject({ artifacts: [{}], history: [{}, {}, {}] });
  });

  test("an answer that comes while the agent is still winding down waits for it", async () => {
    const { remote } = await open(async function* ({ task, text }) {
      if (task) return text;
      yield inputRequired("Well?");
      await sleep(200);
    });
    expect(textOf(await remote.send("prompt", { taskId: (await remote.send("go")).task.id }))).toBe("prompt");
  });

  test("an agent can wait for them without ending its turn", async () => {
    const { remote } = await open(async function* ({ receive }) {
      for (const question of ["One?", "Two?"]) {
        yield inputRequired(question);
        yield textOf(await receive());
      }
    });
    const taskId = (await remote.send("go")).task.id;
    expect(textOf(await remote.send("1", { taskId }))).toBe("1\nTwo?");
    expect(textOf(await remote.send("2", { taskId }))).toBe("12");
  });

  test("a stream stays open on AUTH_REQUIRED while the agent runs, and a blocking send returns", async () => {
    const approval = gate();
    const { remote } = await open(async function* () {
      yield authRequired("Approve this");
      await approval.opened;
      yield "done";
    });
    expect((await remote.send("go")).task.status.state).toBe("TASK_STATE_AUTH_REQUIRED");
    const events = [];
    for await (const event of remote.stream("go")) if (events.push(event) === 3) approval.open();
    expect(outline(events)).toEqual(["task", "WORKING", "AUTH_REQUIRED", "WORKING", "done", "COMPLETED"]);
  });

  test("a streamed answer is not ended by late news of the pause that it answers", async () => {
    const store = memoryStore();
    const { remote } = await open(undefined, { store });
    const taskId = (await remote.send("ask")).task.id;
    const [head, watch] = [await store.head(taskId), store.watch.bind(store)];
    store.watch = (id, listener) => {
      listener({ head, events: [] });
      return watch(id, listener);
    };
    const events = await collect(remote.sendStreamingMessage({ message: userMessage("answer", { taskId }) }));
    expect(outline(events)).toEqual(["task", "answer", "COMPLETED"]);
  });

  test("a subscription that resumes just as its task ends is given the end", async () => {
    const store = memoryStore();
    const { remote } = await open(undefined, { store });
    const { id } = (await remote.send("ask")).task;
    const before = await store.head(id);
    await remote.cancelTask({ id });
    vi.spyOn(store, "head").mockResolvedValueOnce(before);
    const events = await collect(remote.subscribeToTask({ id }, { lastEventId: String(before.length) }));
    expect(outline(events)).toEqual(["CANCELED"]);
  });

  test("a subscription to a paused task stays open until the task ends", async () => {
    const { remote } = await open(undefined);
    const taskId = (await remote.send("ask")).task.id;
    const events = remote.subscribeToTask({ id: taskId })[Symbol.asyncIterator]();
    await events.next();
    await remote.send("answer", { taskId });
    expect(outline(await collect(events))).toEqual(["WORKING", "answer", "COMPLETED"]);
  });
});

describe.each(TRANSPORTS)("readers over %s", (transport) => {
  test("a stalled one neither slows the agent nor misses an event", async () => {
    const remote = await (await start()).client({ transport });
    const events = remote.stream("chunks 30000")[Symbol.asyncIterator]();
    const { id } = (await events.next()).value.task;
    const state = async () => (await remote.listTasks({ contextId: task.contextId })).tasks[0].status.state;
    const task = await remote.getTask({ id });
    await expect.poll(state, { timeout: 20_000 }).toBe("TASK_STATE_COMPLETED");
    const chunks = outline(await collect(events)).slice(1, -1);
    expect(chunks.join("")).toBe(Array.from({ length: 30_000 }, (_, index) => `${index} `).join(""));
  });

  test("one that leaves is no longer watching", async () => {
    const store = memoryStore();
    let watching = 0;
    const watch = store.watch.bind(store);
    store.watch = (id, listener) => {
      const stop = watch(id, listener);
      let counted = true;
      watching++;
      return () => {
        watching -= Number(counted);
        counted = false;
        stop();
      };
    };
    const remote = await (await start(undefined, { store })).client({ transport });
    const { id } = (await remote.send("ask")).task;
    for await (const _ of remote.subscribeToTask({ id })) {
      expect(watching).toBe(1);
      break;
    }
    await expect.poll(() => watching, { timeout: 10_000 }).toBe(0);
    await expect(remote.send("chunks 100000 5", { timeoutMs: 300 })).rejects.toThrow();
    // What is left is the run's own watch for a cancel.
    await expect.poll(() => watching, { timeout: 10_000 }).toBe(1);
  });
});

describe.each(TRANSPORTS)("shutdown over %s", (transport) => {
  test("running tasks get the grace period, and then fail with the reason", async () => {
    const server = await start();
    const remote = await server.client({ transport, retries: 0 });
    const paused = (await remote.send("ask")).task.id;
    const streams = [
      remote.stream("chunks 3 50"),
      remote.stream("sleep 60000"),
      remote.subscribeToTask({ id: paused }),
    ];
    const [quick, slow, subscriber] = streams.map((stream) => stream[Symbol.asyncIterator]());
    await Promise.all([quick, slow, subscriber].map((each) => each.next()));
    await server.close({ graceMs: 1500 });
    expect(textOf(await streams[0].result())).toBe("0 1 2 ");
    expect((await streams[1].result()).task.status).toMatchObject({
      state: "TASK_STATE_FAILED",
      message: { parts: [{ text: expect.stringMatching(/shut down/) }] },
    });
    await expect(subscriber.next()).rejects.toMatchObject({ code: "UNAVAILABLE" });
    await expect(remote.send("hi")).rejects.toMatchObject({ code: "UNAVAILABLE" });
  });
});
