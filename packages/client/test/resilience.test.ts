// Streams that drop, agents that misbehave, retries and interceptors.
import { once } from "node:events";
import net from "node:net";
import { connect, textOf } from "@a2a-es/client";
import { credentials } from "@a2a-es/client/auth";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveSdk } from "../../../scripts/peers/sdk-server.js";
import { serveSdkV03 } from "../../../scripts/peers/sdk-v03-server.js";
import { collect, MATRIX, mock, outline, start } from "../../node/test/harness.js";
import { cardAt, chunk, json, scriptedAgent, status, task } from "./mock-agent.js";

const UNSUPPORTED = { error: { code: -32004, message: "no" } };
const chunksOf = (events) =>
  events.flatMap((event) => event.artifactUpdate?.artifact.parts.map(({ text }) => text) ?? []).join("");

/** A relay in front of one of the agent's interfaces, whose connections the test can cut. */
async function behindRelay(agentUrl, pin) {
  const { card, interface: chosen } = await connect(agentUrl, { ...pin, cache: false });
  const target = new URL(chosen.url.includes("://") ? chosen.url : `http://${chosen.url}`);
  const sockets = new Set();
  const relay = net.createServer((near) => {
    const far = net.connect(Number(target.port), "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => void socket.destroy());
  onTestFinished(() => cut(relay.close()));
  const url = `http://127.0.0.1:${relay.address().port}${target.pathname}`;
  const calls = [];
  const record = (call, next) => next(calls.push(call.method));
  return {
    cut,
    calls,
    remote: await connect({ ...card, supportedInterfaces: [{ ...chosen, url }] }, { interceptors: [record] }),
  };
}

describe.each(MATRIX)("when the connection is cut, over $transport $version", (pin) => {
  const official = async () => {
    const peer = await (pin.version === "1.0" ? serveSdk() : serveSdkV03());
    onTestFinished(peer.close);
    return peer;
  };

  test.each([
    ["our server", start],
    ["the official server", official],
  ])("each chunk from %s comes once", async (_, serve) => {
    const { remote, cut, calls } = await behindRelay((await serve()).url, pin);
    const events = [];
    for await (const event of remote.stream("chunks 20 20")) if ([4, 10].includes(events.push(event))) cut();
    expect(chunksOf(events)).toBe(Array.from({ length: 20 }, (_, index) => `${index} `).join(""));
    expect(outline(events).at(-1)).toBe("COMPLETED");
    expect(calls.slice(0, 2)).toEqual(["sendStreamingMessage", "subscribeToTask"]);
  });
});

describe("a stream that ends before its task", () => {
  const opening =
    (ending) =>
    ({ stream }) =>
      stream([{ task: task("WORKING") }, chunk("a"), chunk("b")], ending);

  test.each([
    [
      "a snapshot that is ahead",
      {
        SubscribeToTask: ({ stream }) =>
          stream([{ task: task("WORKING", "a", "b", "c") }, chunk("d"), status("COMPLETED")]),
      },
    ],
    [
      "a snapshot with its text joined",
      { SubscribeToTask: ({ stream }) => stream([{ task: task("WORKING", "abc") }, chunk("d"), status("COMPLETED")]) },
    ],
    [
      "a snapshot that is behind",
      {
        SubscribeToTask: ({ stream }) => stream([{ task: task("WORKING", "a") }, chunk("c", "d"), status("COMPLETED")]),
      },
    ],
    ["a subscription with no snapshot", { SubscribeToTask: ({ stream }) => stream([chunk("d"), status("COMPLETED")]) }],
    ["a task that has ended meanwhile", { SubscribeToTask: ({ answer }) => answer(UNSUPPORTED) }],
    [
      "subscriptions that a proxy refuses",
      { SubscribeToTask: ({ response }) => response.writeHead(502).end("<html>") },
    ],
  ])("is made whole from %s", async (_, scripts) => {
    for (const ending of ["end", "cut"]) {
      const GetTask = [task("WORKING", "a", "b", "c"), task("COMPLETED", "a", "b", "c", "d")].map(
        (result) =>
          ({ answer }) =>
            answer(result),
      );
      const { remote } = await scriptedAgent(
        { SendStreamingMessage: opening(ending), GetTask, ...scripts },
        { retries: 0 },
      );
      const stream = remote.stream("go");
      const events = await collect(stream);
      expect([chunksOf(events), textOf(await stream.result()), outline(events).at(-1)]).toEqual([
        "abcd",
        "abcd",
        "COMPLETED",
      ]);
    }
  });

  test("is an error when the task is gone, or when there never was an event", async () => {
    const gone = ({ answer }) => answer({ error: { code: -32001, message: "gone" } });
    const lost = await scriptedAgent({ SendStreamingMessage: opening("end"), SubscribeToTask: gone, GetTask: gone });
    const stream = lost.remote.stream("go");
    await expect(collect(stream)).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    await expect(stream.result()).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    const empty = await scriptedAgent({ SendStreamingMessage: ({ stream }) => stream([]) });
    await expect(empty.remote.stream("go").result()).rejects.toThrow("before its first event");
    expect(empty.calls).toHaveLength(1);
  });
});

describe("untidy answers", () => {
  test("a send that returns before its task is done is waited for", async () => {
    const { remote } = await scriptedAgent({
      SendMessage: ({ answer }) => answer({ task: task("WORKING") }),
      SubscribeToTask: ({ stream }) => stream([{ task: task("WORKING") }, chunk("done"), status("COMPLETED")]),
    });
    expect(textOf(await remote.send("go"))).toBe("done");
  });

  test("a stream may be plain JSON, lack its opening task, or close with an empty chunk", async () => {
    const SendStreamingMessage = [
      ({ answer }) => answer({ task: task("COMPLETED", "a") }),
      ({ stream }) => stream([chunk("a"), chunk(), status("COMPLETED")]),
    ];
    const { remote } = await scriptedAgent({ SendStreamingMessage });
    for (const _ of SendStreamingMessage) expect(textOf(await remote.stream("go").result())).toBe("a");
  });

  test("an error is the same inside a stream and in place of one", async () => {
    const SendStreamingMessage = [
      ({ answer }) => answer(UNSUPPORTED),
      ({ stream }) => stream([{ task: task("WORKING") }, UNSUPPORTED]),
    ];
    const { remote } = await scriptedAgent({ SendStreamingMessage });
    for (const _ of SendStreamingMessage)
      await expect(remote.stream("go").result()).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
  });

  test("an error that is not an object is still no success", async () => {
    const { remote } = await scriptedAgent({
      DeleteTaskPushNotificationConfig: ({ answer }) => answer({ result: null, error: "boom" }),
    });
    await expect(remote.deleteTaskPushNotificationConfig({ taskId: "t", id: "w" })).rejects.toMatchObject({
      code: "INVALID_AGENT_RESPONSE",
      message: expect.stringContaining("boom"),
    });
  });

  test("a malformed result names its field", async () => {
    const { remote } = await scriptedAgent({ GetTask: ({ answer }) => answer(task("DONE")) });
    await expect(remote.getTask({ id: "t" })).rejects.toMatchObject({
      code: "INVALID_AGENT_RESPONSE",
      message: expect.stringContaining("status.state"),
    });
  });

  test("a REST server that subscribes only by POST is subscribed to by POST", async () => {
    const { url } = await mock((request, response) =>
      request.method === "POST" ? json(response, { task: task("WORKING") }) : response.writeHead(405).end(),
    );
    const remote = await connect(cardAt({ url, protocolBinding: "HTTP+JSON" }));
    expect(outline(await collect(remote.subscribeToTask({ id: "t" })))).toEqual(["task"]);
  });
});

describe("retries", () => {
  const busy =
    (code, headers?) =>
    ({ response }) =>
      response.writeHead(code, headers).end();
  const cut = ({ response }) => response.destroy();
  const done = ({ answer }) => answer({ task: task("COMPLETED") });

  test("a read is repeated, after the pause that Retry-After asks for", async () => {
    const { remote, calls } = await scriptedAgent({
      GetTask: [cut, busy(503, { "retry-after": "1" }), ({ answer }) => answer(task("WORKING"))],
    });
    expect((await remote.getTask({ id: "t" })).id).toBe("t");
    expect(calls[2].at - calls[1].at).toBeGreaterThanOrEqual(990);
  });

  test("they stop at the limit, and at once for a very long Retry-After", async () => {
    const { remote, calls } = await scriptedAgent(
      { GetTask: busy(502), ListTasks: busy(429, { "retry-after": "3600" }) },
      { retries: 2 },
    );
    await expect(remote.getTask({ id: "t" })).rejects.toMatchObject({ code: "UNAVAILABLE" });
    await expect(remote.listTasks({})).rejects.toMatchObject({ code: "RESOURCE_EXHAUSTED", retryAfterMs: 3_600_000 });
    expect(calls).toHaveLength(4);
  });

  test.each([[cut], [busy(503, { "retry-after": "0" })], [busy(504)]])(
    "a send that may have arrived is never repeated",
    async (failure) => {
      const { remote, calls } = await scriptedAgent({
        SendMessage: [failure, done],
        SendStreamingMessage: [failure, done],
      });
      await expect(remote.send("pay")).rejects.toMatchObject({ name: "A2AError", unsent: false });
      await expect(remote.stream("pay").result()).rejects.toMatchObject({ name: "A2AError" });
      expect(calls).toHaveLength(2);
    },
  );

  test("a send that was turned away for its rate is repeated as the same message", async () => {
    const { remote, calls } = await scriptedAgent({ SendMessage: [busy(429, { "retry-after": "0" }), done] });
    await remote.send("pay");
    expect(calls[1].params).toEqual(calls[0].params);
  });
});

test("interceptors run in order around each attempt, and can try again with new credentials", async () => {
  const log = [];
  const logging = async (call, next) => {
    log.push(`${call.method} ${call.interface.protocolBinding}`);
    return next().finally(() => log.push("answered"));
  };
  const auth = (call, next) =>
    next().catch(({ code }) => {
      log.push(code);
      call.headers.authorization = "Bearer fresh";
      return next();
    });
  const SendStreamingMessage = [
    ({ response }) => response.writeHead(401).end(),
    ({ stream }) => stream([{ task: task("COMPLETED") }]),
  ];
  const { remote, calls } = await scriptedAgent(
    { SendStreamingMessage },
    { interceptors: [logging, auth], tenant: "acme" },
  );
  await remote.stream("go").result();
  expect(log).toEqual(["sendStreamingMessage JSONRPC", "UNAUTHENTICATED", "answered"]);
  expect(calls[1]).toMatchObject({
    headers: { authorization: "Bearer fresh", "a2a-version": "1.0" },
    params: { tenant: "acme" },
  });
});

test("watching a task that is paused for authorization ends at the pause", async () => {
  const remote = await (await start()).client();
  const { task } = await remote.send("authorize");
  expect(await remote.watch(task.id).result()).toEqual({ task });
});

test("when polling, the finished task has the last word, and history stays as short as was asked", async () => {
  const final = task("COMPLETED", "Total: 10");
  final.artifacts[0].name = "Sum";
  const { remote, calls } = await scriptedAgent({
    SendStreamingMessage: ({ stream }) => stream([{ task: task("WORKING") }, chunk("Total: 1000")]),
    SubscribeToTask: ({ answer }) => answer(UNSUPPORTED),
    GetTask: ({ answer }) => answer(final),
  });
  expect((await remote.stream("go", { historyLength: 0 }).result()).task.artifacts).toEqual(final.artifacts);
  expect(calls.at(-1).params).toEqual({ id: "t", historyLength: 0 });
});

test("a timeout covers getting a token", async () => {
  const remote = await (await start()).client({ interceptors: [credentials({ bearer: () => new Promise(() => {}) })] });
  await expect(remote.send("hi", { timeoutMs: 50 })).rejects.toMatchObject({ code: "DEADLINE_EXCEEDED" });
});

test("a task that is run again loses the first attempt's artifacts, and says so", async () => {
  const second = {
    artifactUpdate: { ...chunk().artifactUpdate, artifact: { artifactId: "b", parts: [{ text: "second" }] } },
  };
  const events = [{ task: task("WORKING") }, chunk("first"), { task: task("WORKING") }, second, status("COMPLETED")];
  const { remote } = await scriptedAgent({ SendStreamingMessage: ({ stream }) => stream(events) });
  const stream = remote.stream("go");
  expect(outline(await collect(stream))).toEqual(["task", "first", "task", "second", "COMPLETED"]);
  expect(textOf(await stream.result())).toBe("second");
});

test("an agent that is down is not tried in an older version at the same address", async () => {
  const server = await start();
  const tried = new Set();
  const record = (call, next) => next(tried.add(call.interface.protocolVersion));
  const remote = await server.client({ retries: 0, interceptors: [record] });
  await server.close();
  await expect(remote.listTasks({})).rejects.toMatchObject({ code: "UNAVAILABLE" });
  expect([...tried]).toEqual(["1.0"]);
});

describe("one timeout covers all that a method does", () => {
  // Each answer comes at once, so only a deadline over the whole method can end it.
  const working = ({ answer }) => answer(task("WORKING"));
  const scripts = {
    SendMessage: ({ answer }) => answer({ task: task("WORKING") }),
    SendStreamingMessage: ({ stream }) => stream([{ task: task("WORKING") }]),
    SubscribeToTask: ({ answer }) => answer(UNSUPPORTED),
    GetTask: working,
    ListTasks: ({ response }) => response.writeHead(503, { "retry-after": "20" }).end(),
  };
  const methods = {
    send: (remote, options) => remote.send("go", options),
    stream: (remote, options) => remote.stream("go", options).result(),
    watch: (remote, options) => remote.watch("t", options).result(),
    listTasks: (remote, options) => remote.listTasks({}, options),
  };

  test.each(Object.entries(methods))("%s", async (_, call) => {
    const late = (ms) => ({ code: "DEADLINE_EXCEEDED", message: expect.stringContaining(`within ${ms} ms`) });
    const { remote } = await scriptedAgent(scripts, { timeoutMs: 30 });
    await expect(call(remote)).rejects.toMatchObject(late(30));
    await expect(call(remote, { timeoutMs: 120 })).rejects.toMatchObject(late(120));
    const unlimited = { timeoutMs: Infinity, signal: AbortSignal.timeout(120) };
    await expect(call(remote, unlimited)).rejects.toMatchObject({ name: "TimeoutError" });
    await expect(call(remote, { signal: AbortSignal.abort("stopped") })).rejects.toBe("stopped");
  });

  test.each(Object.entries(methods))("%s heeds a signal that is a getter, as a call context's is", async (_, call) => {
    const { remote } = await scriptedAgent(scripts);
    class Context {
      get signal() {
        return AbortSignal.abort("stopped");
      }
    }
    await expect(call(remote, new Context())).rejects.toBe("stopped");
  });

  test("a bare stream that falls silent", async () => {
    const SubscribeToTask = ({ response }) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n");
    const { remote } = await scriptedAgent({ SubscribeToTask }, { timeoutMs: 30 });
    await expect(collect(remote.subscribeToTask({ id: "t" }))).rejects.toMatchObject({ code: "DEADLINE_EXCEEDED" });
  });
});
