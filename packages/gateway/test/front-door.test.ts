import { connect, textOf } from "@a2a-es/client";
import { outboundGuard } from "@a2a-es/node";
import { agent, bearer, memoryStore } from "@a2a-es/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { serveSdkV03 } from "../../../scripts/peers/sdk-v03-server.js";
import { collect, gate, MATRIX, mock, start, userMessage } from "../../node/test/harness.js";
import { as, cardAt, failure, LOOPBACK, startGateway } from "./harness.js";

async function fronted(subject?, options = {}, upstreamOptions = {}) {
  const upstream = await start(subject, { push: { ...LOOPBACK, retryMs: 20 }, ...upstreamOptions });
  const gateway = await startGateway({ agents: { a: upstream.url, twin: upstream.url }, push: LOOPBACK, ...options });
  return { upstream, gateway, ada: await gateway.client("a"), bob: await gateway.client("a", "bob") };
}

/** A JSON-RPC agent whose every answer is `answer`'s. */
async function scripted(answer, fieldsOf = (_url) => ({})) {
  const server = await mock((request, response) => {
    const call = request.method === "POST" && JSON.parse(request.text);
    const { status = 200, ...body } = call
      ? { jsonrpc: "2.0", id: call.id, ...answer(call, server) }
      : cardAt(server.url, fieldsOf(server.url));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  return server;
}

const doneTask = (id, contextId) => ({ id, contextId, status: { state: "TASK_STATE_COMPLETED" } });

test("a 0.3 JSON-RPC agent gains every transport, 1.0, and lists", async () => {
  const peer = await serveSdkV03();
  onTestFinished(() => peer.close());
  const gateway = await startGateway({
    auth: [],
    agents: { old: { url: peer.url, client: { transport: "JSONRPC" } } },
  });
  for (const pinned of MATRIX) {
    const client = await gateway.client("old", null, pinned);
    const { task } = await client.send("hello", { contextId: "talk" });
    expect(task).toMatchObject({ contextId: "talk", status: { state: "TASK_STATE_COMPLETED" } });
    expect(textOf(await client.getTask({ id: task.id }))).toBe("hello");
    expect(textOf(await client.stream("chunks 3").result())).toBe("0 1 2 ");
  }
  const client = await gateway.client("old", null);
  expect((await client.listTasks({ contextId: "talk" })).totalSize).toBe(6);
  expect((await client.listTasks({})).tasks).toEqual([]);
  expect(JSON.stringify(client.card)).not.toContain(new URL(peer.url).host);
});

test("with a domain, a registered agent has 0.3 gRPC at a host name of its own", async () => {
  const upstream = await start();
  const gateway = await startGateway({ grpcDomain: "agents.test" });
  await gateway.registry().register({ name: "echo", url: upstream.url });
  const { lookupFor } = outboundGuard({ ...LOOPBACK, resolve: async () => ["127.0.0.1"] });
  const trustedOrigins = [`http://echo.agents.test:${gateway.port}`];
  const client = await gateway.client("echo", "ada", { transport: "GRPC", version: "0.3", lookupFor, trustedOrigins });
  expect(textOf(await client.send("hi"))).toBe("hi");
});

describe("callers are kept apart", () => {
  test("by every operation that names a task", async () => {
    const { ada, bob, gateway, upstream } = await fronted();
    const { id } = (await ada.send("ask")).task;
    const { url } = await mock((_, response) => response.end());
    await ada.createTaskPushNotificationConfig({ taskId: id, id: "hook", url });
    const direct = (await (await upstream.client()).send("ask")).task.id;
    const strangers = [
      [bob, id],
      [await gateway.client("twin", "bob"), id],
      [ada, direct],
    ];
    for (const [client, taskId] of strangers) {
      const calls = [
        client.getTask({ id: taskId }),
        client.cancelTask({ id: taskId }),
        collect(client.subscribeToTask({ id: taskId })),
        client.send("answer", { taskId }),
        collect(client.sendStreamingMessage({ message: userMessage("answer", { taskId }) })),
        client.sendMessage({ message: userMessage("about", { referenceTaskIds: [taskId] }) }),
        client.createTaskPushNotificationConfig({ taskId, url }),
        client.getTaskPushNotificationConfig({ taskId, id: "hook" }),
        client.listTaskPushNotificationConfigs({ taskId }),
        client.deleteTaskPushNotificationConfig({ taskId, id: "hook" }),
      ];
      for (const error of await Promise.all(calls.map(failure))) expect(error.code).toBe("TASK_NOT_FOUND");
    }
    expect(await bob.listTasks({})).toMatchObject({ tasks: [], totalSize: 0 });
    expect((await ada.listTasks({})).tasks).toMatchObject([{ id, status: { state: "TASK_STATE_INPUT_REQUIRED" } }]);
    await ada.deleteTaskPushNotificationConfig({ taskId: id, id: "hook" });
  });

  test.each([
    [
      "tasks",
      async function* ({ contextId }) {
        yield contextId;
      },
    ],
    ["direct replies", ({ contextId }) => contextId],
  ])("in contexts, whoever chose their ids, with %s", async (_, handler) => {
    const { ada, bob } = await fronted(handler);
    const seenAs = async (client, contextId?) => {
      const result = await client.send("hi", { contextId });
      if (contextId) expect((result.task ?? result.message).contextId).toBe(contextId);
      return textOf(result);
    };
    const generated = await seenAs(ada);
    expect(await seenAs(ada, generated)).toBe(generated);
    expect(await seenAs(bob, generated)).not.toBe(generated);
    const alias = await seenAs(ada, "chosen");
    expect(await seenAs(ada, "chosen")).toBe(alias);
    expect(await seenAs(bob, "chosen")).not.toBe(alias);
    expect(await seenAs(bob, alias)).not.toBe(alias);
    for (const contextId of [generated, "chosen", alias]) {
      const { tasks } = await bob.listTasks({ contextId, includeArtifacts: true });
      expect(tasks.map(textOf).filter((seen) => seen === generated || seen === alias)).toEqual([]);
    }
  });

  test("in the task id of a message's webhook", async () => {
    const pushing = () => ({ capabilities: { pushNotifications: true } });
    const upstream = await scripted(() => ({ result: { task: doneTask("bobs", "c") } }), pushing);
    const bob = await (await startGateway({ agents: { a: upstream.url }, push: LOOPBACK })).client("a", "bob");
    await bob.send("hi", { taskPushNotificationConfig: { taskId: "adas-task", url: upstream.url } });
    expect(upstream.requests.findLast(({ method }) => method === "POST").text).not.toContain("adas-task");
  });

  test("when only the agent can tell them apart, and one lists the other's context", async () => {
    const { url } = await start(undefined, { auth: [bearer({ ada: "ada-token", bob: "bob-token" })] });
    const gateway = await startGateway({ auth: [], agents: { a: { url, forwardHeaders: ["authorization"] } } });
    const ada = await gateway.client("a");
    const { task } = await ada.send("hi", { contextId: "talk" });
    expect((await (await gateway.client("a", "bob")).listTasks({ contextId: "talk" })).tasks).toEqual([]);
    expect((await ada.getTask({ id: task.id })).id).toBe(task.id);
  });

  test("in idempotency keys, which still work", async () => {
    const { ada, bob } = await fronted();
    const request = { message: userMessage("hi") };
    const send = async (client) => (await client.sendMessage(request, { headers: { "idempotency-key": "k" } })).task.id;
    const first = await send(ada);
    expect(await send(ada)).toBe(first);
    expect(await send(bob)).not.toBe(first);
  });

  test("when an agent answers one caller with another's task, or gives an id anew", async () => {
    let task = doneTask("1", "first");
    const upstream = await scripted(({ method }) => ({ result: method === "GetTask" ? task : { task } }));
    const gateway = await startGateway({ agents: { a: upstream.url } });
    const [ada, bob] = [await gateway.client("a"), await gateway.client("a", "bob")];
    await ada.send("hi");
    expect((await failure(bob.send("hi"))).code).toBe("INVALID_AGENT_RESPONSE");
    task = doneTask("1", "after a restart");
    expect((await failure(ada.getTask({ id: "1" }))).code).toBe("TASK_NOT_FOUND");
    await bob.send("hi");
    expect(await bob.getTask({ id: "1" })).toEqual(task);
    expect((await failure(ada.cancelTask({ id: "1" }))).code).toBe("TASK_NOT_FOUND");
  });
});

describe("lists", () => {
  test("see what happened while nobody watched, and a send that has not been answered", async () => {
    const { opened, open } = gate();
    const { ada } = await fronted(async function* () {
      yield String(await opened);
    });
    await ada.send("hi", { returnImmediately: true });
    const blocked = ada.send("hi", { contextId: "mine" });
    await vi.waitFor(async () => expect((await ada.listTasks({ contextId: "mine" })).totalSize).toBe(1), 10_000);
    open("done");
    await blocked;
    const page = await ada.listTasks({ status: "TASK_STATE_COMPLETED", includeArtifacts: true });
    expect(page.tasks.map(textOf)).toEqual(["done", "done"]);
  });

  test.each([
    ["answers with an error", (response) => response.writeHead(500).end()],
    ["never answers", () => {}],
  ])("outlast an agent that %s", async (_, answer) => {
    const upstream = await mock((request, response) => {
      if (request.method === "GET") return response.end(JSON.stringify(cardAt(upstream.url)));
      const { id, method } = JSON.parse(request.text);
      if (method === "GetTask") return answer(response);
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { task: doneTask("t", "c") } }));
    });
    const ada = await (await startGateway({ agents: { a: upstream.url } })).client("a");
    await ada.send("hi");
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    const impatient = vi.spyOn(AbortSignal, "timeout").mockImplementation(() => timeout(200));
    onTestFinished(() => impatient.mockRestore());
    expect((await ada.listTasks({})).tasks).toMatchObject([{ id: "t", metadata: { stale: true } }]);
  });

  test("mark the tasks of an agent that is down", async () => {
    const { ada, upstream } = await fronted();
    const { task } = await ada.send("hi");
    await upstream.close({ graceMs: 0 });
    expect((await ada.listTasks({})).tasks).toMatchObject([{ id: task.id, metadata: { stale: true } }]);
  });
});

describe("credentials", () => {
  const auth = [bearer({ gateway: "own-token", ada: "ada-token" })];
  const whoami = async (client) => (await client.send("whoami")).task.artifacts[0].parts[0].data.principal;

  test("are the gateway's own, or the caller's where that is configured", async () => {
    const { url } = await start(undefined, { auth });
    const own = { url, client: { headers: as("own") } };
    const gateway = await startGateway({
      agents: { none: url, own, passed: { url, forwardHeaders: ["Authorization"] } },
    });
    expect(await whoami(await gateway.client("own"))).toBe("gateway");
    expect(await whoami(await gateway.client("passed"))).toBe("ada");
    expect((await failure(whoami(await gateway.client("passed", "bob")))).code).toBe("UNAUTHENTICATED");
    const refused = await failure(whoami(await gateway.client("none")));
    expect(refused).toMatchObject({
      code: "INTERNAL",
      challenge: undefined,
      message: expect.stringContaining("gateway's"),
    });
  });

  test("do not follow a card to another origin", async () => {
    const elsewhere = await mock((_, response) => response.end());
    const named = await mock((_, response) => response.end(JSON.stringify(cardAt(elsewhere.url))));
    const agents = {
      own: { url: named.url, client: { headers: as("own") } },
      passed: { url: named.url, forwardHeaders: ["authorization"] },
    };
    const gateway = await startGateway({ agents });
    for (const name in agents) {
      const error = await failure((await gateway.client(name)).send("hi"));
      expect(error).toMatchObject({ code: "UNAVAILABLE", message: "The agent cannot be reached" });
    }
    expect(elsewhere.requests).toEqual([]);
  });

  test("and quotas are the gateway's to enforce", async () => {
    const { ada, gateway } = await fronted(undefined, { quotas: { principal: { rate: 0.001, burst: 1 } } });
    expect((await failure((await gateway.client("a", null)).send("hi"))).code).toBe("UNAUTHENTICATED");
    await ada.send("hi");
    expect((await failure(ada.send("hi"))).code).toBe("RESOURCE_EXHAUSTED");
  });
});

test("the quota on running tasks counts those that nobody watches, until they end", async () => {
  const quotas = { principal: { runningTasks: 1 }, tenant: { runningTasks: 2 } };
  const { ada, bob, gateway, upstream } = await fronted(undefined, { quotas });
  for (const _ of [1, 2]) await ada.send("hi");
  await ada.stream("ask").result();
  const { task } = await ada.send("sleep 60000", { returnImmediately: true });
  expect(await failure(ada.send("hi"))).toMatchObject({ code: "RESOURCE_EXHAUSTED", retryAfterMs: 1000 });
  await bob.send("sleep 60000", { returnImmediately: true });
  expect((await failure((await gateway.client("a", "eve")).send("hi"))).message).toMatch(/^This agent may have/);
  await (await upstream.client()).cancelTask({ id: task.id });
  await vi.waitFor(() => ada.send("hi"), { timeout: 10_000, interval: 200 });
});

test("a card's links to the agent's own address are left out, and others kept", async () => {
  const links = (url) => ({
    documentationUrl: "https://docs.example/a",
    iconUrl: `${url}/icon.png`,
    provider: { organization: "Team", url },
  });
  const upstream = await scripted(() => ({}), links);
  const { card } = await (await startGateway({ agents: { a: upstream.url } })).client("a");
  expect(card.documentationUrl).toBe("https://docs.example/a");
  expect(JSON.stringify(card)).not.toContain(upstream.url);
});

describe("errors", () => {
  test("pass through, unless they name the agent's address", async () => {
    const upstream = await scripted(({ params }, { url }) => ({
      error: { code: -32004, message: params.message.parts[0].text.replace("URL", url) },
    }));
    const client = await (await startGateway({ agents: { a: upstream.url } })).client("a");
    const code = "UNSUPPORTED_OPERATION";
    expect(await failure(client.send("Not on Sundays"))).toMatchObject({ code, message: "Not on Sundays" });
    expect(await failure(client.send("See URL"))).toMatchObject({ code, message: `The agent answered ${code}` });
    expect((await failure(client.send("No disk on 127.0.0.1"))).message).toBe(`The agent answered ${code}`);
    upstream.close();
    expect(await failure(client.send("hi"))).toMatchObject({
      code: "UNAVAILABLE",
      message: "The agent cannot be reached",
    });
  });

  test("a store that is full does not invite the caller to send again what the agent has", async () => {
    let count = 0;
    const upstream = await scripted(() => ({
      result: { task: { id: `t${++count}`, contextId: "c", status: { state: "TASK_STATE_INPUT_REQUIRED" } } },
    }));
    const gateway = await startGateway({ store: memoryStore({ maxTasks: 1 }), agents: { a: upstream.url } });
    const client = await gateway.client("a", "ada", { retries: 1 });
    await client.send("first");
    const { code } = await failure(client.send("second"));
    expect([count, code]).toEqual([2, "INTERNAL"]);
  });

  test("an agent that starts after the gateway is found", async () => {
    const early = await start();
    await early.close();
    const gateway = await startGateway({ agents: { late: early.url } });
    expect((await failure(gateway.client("late"))).code).toBe("UNAVAILABLE");
    await start(undefined, { port: early.port });
    expect(textOf(await (await gateway.client("late")).send("hi"))).toBe("hi");
  });

  test("an agent registered as its own front door is no endless loop", async () => {
    const gateway = await startGateway({ auth: [], registry: { auth: [bearer({ ada: "ada-token" })] } });
    await gateway.registry().register({ name: "loop", card: cardAt(`${gateway.url}/agents/loop`) });
    expect((await failure((await gateway.client("loop", null)).send("hi"))).message).toContain("in a loop");
  });
});

describe("streams", () => {
  test("a caller that hangs up is seen to by the agent", async () => {
    const [arrived, left] = [gate(), gate()];
    const { ada } = await fronted(async ({ signal }) => {
      signal.addEventListener("abort", () => left.open("left"));
      arrived.open();
      return String(await left.opened);
    });
    const leaving = new AbortController();
    const sent = failure(ada.send("hi", { signal: leaving.signal }));
    await arrived.opened;
    leaving.abort();
    await sent;
    expect(await left.opened).toBe("left");
  });

  test("a caller that does not read holds the agent's stream back, and loses nothing", async () => {
    const [total, chunk] = [2000, "x".repeat(50_000)];
    let pulled = 0;
    const source = {
      card: cardAt("http://unused.invalid", { capabilities: { streaming: true } }),
      async *sendStreamingMessage() {
        const artifact = { artifactId: "a", parts: [{ text: chunk }] };
        for (; pulled < total; pulled++) yield { artifactUpdate: { taskId: "t", contextId: "c", artifact } };
      },
    };
    const { ada } = await fronted(source);
    const events = ada.sendStreamingMessage({ message: userMessage("go") })[Symbol.asyncIterator]();
    await events.next();
    for (let before = -1; before < pulled; await new Promise((resolve) => setTimeout(resolve, 200))) before = pulled;
    expect(pulled).toBeLessThan(total / 2);
    let seen = 1;
    while (!(await events.next()).done) seen++;
    expect(seen).toBe(total);
  });

  test("resume from an event's id", async () => {
    const { ada } = await fronted();
    const reply = {};
    const positions = [];
    const events = [];
    for await (const event of ada.sendStreamingMessage({ message: userMessage("chunks 3") }, { reply })) {
      events.push(event);
      positions.push(reply.eventId);
    }
    expect(await collect(ada.subscribeToTask({ id: events[0].task.id }, { lastEventId: positions[1] }))).toEqual(
      events.slice(2),
    );
  });
});

describe("webhooks", () => {
  test.each([
    ["1.0", "1.0", { statusUpdate: { contextId: "mine", status: { state: "TASK_STATE_COMPLETED" } } }],
    ["1.0", "0.3", { task: { contextId: "mine", status: { state: "TASK_STATE_COMPLETED" } } }],
    ["0.3", "1.0", { kind: "task", contextId: "mine", status: { state: "completed" } }],
  ])("reach a %s caller from a %s agent, which retries them", async (version, behind, last) => {
    const hook = await mock((_, response) => response.writeHead(hook.requests.length === 1 ? 500 : 200).end());
    const upstream = await start(undefined, { push: { ...LOOPBACK, retryMs: 20 } });
    const gateway = await startGateway({
      agents: { a: { url: upstream.url, client: { version: behind } } },
      push: LOOPBACK,
    });
    const client = await gateway.client("a", "ada", { version });
    const config = { id: "hook", url: hook.url, token: "secret" };
    const { task } = await client.send("hi", { contextId: "mine", taskPushNotificationConfig: config });
    await vi.waitFor(() => expect(JSON.parse(hook.requests.slice(1).at(-1).text)).toMatchObject(last), 10_000);
    expect(hook.requests.at(-1).headers["x-a2a-notification-token"]).toBe("secret");
    expect((await client.listTaskPushNotificationConfigs({ taskId: task.id })).configs).toMatchObject([config]);
    const seen = await (await upstream.client()).listTaskPushNotificationConfigs({ taskId: task.id });
    expect(JSON.stringify(seen)).not.toMatch(new RegExp(`secret|${hook.url}`));
  });

  test("go through the gateway's guard, whatever the agent allows", async () => {
    const hook = await mock((_, response) => response.end());
    const { ada } = await fronted(undefined, { push: {} });
    const refused = await failure(ada.send("hi", { taskPushNotificationConfig: { url: hook.url } }));
    expect(refused).toMatchObject({ code: "INVALID_PARAMS", message: expect.stringContaining("not a public address") });
    const { ada: without } = await fronted(undefined, { push: false });
    expect(without.card.capabilities.pushNotifications).toBeFalsy();
  });
});

test("behind a proxy's path, the cards and routes keep it", async () => {
  const upstream = await start(agent({ name: "Hi", description: "Says hi" }, () => "hi"));
  const options = {
    auth: [],
    store: memoryStore(),
    publicUrl: "https://front.example/gw/",
    agents: { a: upstream.url },
  };
  const { url } = await startGateway(options);
  const { agents } = await (await fetch(`${url}/gw/registry/agents`)).json();
  expect(agents).toMatchObject([{ url: "https://front.example/gw/agents/a" }]);
  const toLocal = (target, init) => fetch(String(target).replace("https://front.example", url), init);
  expect(textOf(await (await connect(agents[0].url, { fetch: toLocal })).send("hi"))).toBe("hi");
});
