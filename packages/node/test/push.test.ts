// Webhooks, from their registration to their delivery. Every one is a listener of the test's own on loopback.
import { setTimeout as sleep } from "node:timers/promises";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { createServer, memoryStore } from "@a2a-es/server";
import { describe, expect, test, vi } from "vitest";
import { collect, gate, MATRIX, mock, outline, start, userMessage } from "./harness.js";

const PATIENT = { timeout: 15_000 };
const accept = (_request, response) => response.end();
const bodies = (hook) => hook.requests.map(({ text }) => JSON.parse(text));
const sendTo = (remote, url, text = "hi") => remote.send(text, { taskPushNotificationConfig: { url } });

async function open(push = {}, clientOptions = {}) {
  const server = await start(undefined, { push: { allow: ["127.0.0.1"], retryMs: 10, ...push } });
  return { server, remote: await server.client(clientOptions) };
}

describe.each(MATRIX)("$version over $transport", (protocol) => {
  test("configs are created, read, listed and deleted", async () => {
    const { remote } = await open({}, protocol);
    const { url } = await mock(accept);
    const taskId = (await remote.send("ask")).task.id;
    const named = { taskId, id: "named", url, token: "t", authentication: { scheme: "Bearer", credentials: "c" } };
    expect(await remote.createTaskPushNotificationConfig(named)).toEqual(named);
    const second = await remote.createTaskPushNotificationConfig({ taskId, id: "second", url });
    expect(await remote.getTaskPushNotificationConfig({ taskId, id: "named" })).toEqual(named);
    expect((await remote.listTaskPushNotificationConfigs({ taskId })).configs).toEqual([named, second]);
    for (const id of ["named", "named"]) await remote.deleteTaskPushNotificationConfig({ taskId, id });
    expect((await remote.listTaskPushNotificationConfigs({ taskId })).configs).toEqual([second]);
    await expect(remote.getTaskPushNotificationConfig({ taskId, id: "named" })).rejects.toMatchObject({
      code: "TASK_NOT_FOUND",
    });
    await expect(remote.createTaskPushNotificationConfig({ ...named, taskId: "none" })).rejects.toMatchObject({
      code: "TASK_NOT_FOUND",
    });
  });

  test.each(["with the message", "afterwards"])(
    "one registered %s gets its version's payloads and its secrets",
    async (when) => {
      const { remote } = await open({}, protocol);
      const hook = await mock(accept);
      const config = {
        url: `${hook.url}/path?q=1`,
        token: "token",
        authentication: { scheme: "Basic", credentials: "abc=" },
      };
      const inline = when === "with the message";
      const taskId = (await remote.send("ask", { taskPushNotificationConfig: inline ? config : undefined })).task.id;
      if (!inline) await remote.createTaskPushNotificationConfig({ ...config, id: "w", taskId });
      await remote.send("answer", { taskId });
      if (protocol.version === "1.0") {
        const earlier = inline ? ["task", "WORKING", "INPUT_REQUIRED"] : [];
        await expect.poll(() => outline(bodies(hook)), PATIENT).toEqual([...earlier, "WORKING", "answer", "COMPLETED"]);
      } else {
        const artifacts = [{ parts: [{ kind: "text", text: "answer" }] }];
        await expect
          .poll(() => bodies(hook).at(-1), PATIENT)
          .toMatchObject({ kind: "task", id: taskId, status: { state: "completed" }, artifacts });
      }
      const headers = {
        authorization: "Basic abc=",
        "x-a2a-notification-token": "token",
        "content-type": protocol.version === "1.0" ? "application/a2a+json" : "application/json",
      };
      for (const request of hook.requests) expect(request).toMatchObject({ method: "POST", url: "/path?q=1", headers });
    },
  );

  test("a private address is refused by default, before any task is made", async () => {
    const server = await start();
    const remote = await server.client(protocol);
    const hook = await mock(accept);
    const refusal = { code: "INVALID_PARAMS", message: expect.stringMatching(/url.*not a public address/) };
    await expect(
      remote.send("hi", { contextId: "c", taskPushNotificationConfig: { url: hook.url } }),
    ).rejects.toMatchObject(refusal);
    const taskId = (await remote.send("ask")).task.id;
    await expect(remote.createTaskPushNotificationConfig({ taskId, id: "w", url: hook.url })).rejects.toMatchObject(
      refusal,
    );
    expect((await (await server.client()).listTasks({ contextId: "c" })).totalSize).toBe(0);
  });
});

describe("delivery", () => {
  test("each event is tried until it is taken, and none overtakes it", async () => {
    const { remote } = await open({ timeoutMs: 300 });
    const taken = [];
    const mishaps = {
      1: (response) => response.writeHead(500).end(),
      3: (response) => response.destroy(),
      4: () => {},
      7: (response) => response.writeHead(401).end(),
    };
    const hook = await mock((request, response) => {
      const mishap = mishaps[hook.requests.length];
      if (mishap) return mishap(response);
      taken.push([Number(request.headers["x-a2a-event-id"]), JSON.parse(request.text)]);
      response.end();
    });
    const streamed = await collect(remote.stream("chunks 100", { taskPushNotificationConfig: { url: hook.url } }));
    // On a busy machine an answer can come too late, which makes a repeat.
    await expect.poll(() => [...new Map(taken).values()], PATIENT).toEqual(streamed);
  });

  test("a redirect is a failure, and is not followed", async () => {
    const { remote, server } = await open({ maxAttempts: 3 });
    const target = await mock(accept);
    const hook = await mock((_request, response) => response.writeHead(307, { location: target.url }).end());
    await sendTo(remote, `${hook.url}/secret`);
    await expect
      .poll(() => server.logs.at(-1), PATIENT)
      .toMatchObject({ message: expect.stringMatching(/given up/), problem: "HTTP 307" });
    expect([hook.requests.length, target.requests.length]).toEqual([3, 0]);
    expect(JSON.stringify(server.logs)).not.toContain("secret");
  });

  test("an event that is too large for its webhook does not keep back the rest", async () => {
    const { remote } = await open();
    const hook = await mock(({ text }, response) =>
      response.writeHead(text.includes("artifactUpdate") ? 413 : 200).end(),
    );
    await sendTo(remote, hook.url);
    await expect.poll(() => outline(bodies(hook)), PATIENT).toEqual(["task", "WORKING", "hi", "COMPLETED"]);
  });

  test("one registered after its task has ended is told of the end", async () => {
    const { remote } = await open();
    const hook = await mock(accept);
    await remote.createTaskPushNotificationConfig({ taskId: (await remote.send("hi")).task.id, url: hook.url });
    await expect.poll(() => outline(bodies(hook)), PATIENT).toEqual(["COMPLETED"]);
  });

  test("deleting the config stops it", async () => {
    const { remote } = await open();
    const deleted = gate();
    const hook = await mock((_request, response) => deleted.opened.then(() => response.end()));
    const taskId = (await sendTo(remote, hook.url, "chunks 20")).task.id;
    await expect.poll(() => hook.requests.length, PATIENT).toBe(1);
    await remote.deleteTaskPushNotificationConfig({ taskId, id: taskId });
    deleted.open();
    const witness = await mock(accept);
    await sendTo(remote, witness.url, "chunks 20");
    await expect.poll(() => witness.requests.length, PATIENT).toBe(23);
    expect(hook.requests).toHaveLength(1);
  });

  test("a host that hangs takes only its share, and holds up neither agents nor other webhooks", async () => {
    const { remote } = await open({ concurrency: 6, concurrencyPerOrigin: 3, timeoutMs: 60_000 });
    const released = gate();
    const hanging = await mock((_request, response) => released.opened.then(() => response.end()));
    const healthy = await mock(accept);
    await Promise.all(Array.from({ length: 20 }, () => sendTo(remote, hanging.url)));
    await sendTo(remote, healthy.url);
    await expect.poll(() => [healthy.requests.length, hanging.requests.length], PATIENT).toEqual([4, 3]);
    released.open();
    await expect.poll(() => hanging.requests.length, PATIENT).toBe(80);
  });

  test("no more are under way than `concurrency`", async () => {
    const { remote } = await open({ concurrency: 2 });
    let [underWay, most] = [0, 0];
    const hook = await mock(async (_request, response) => {
      most = Math.max(most, ++underWay);
      await sleep(10);
      underWay--;
      response.end();
    });
    await Promise.all(Array.from({ length: 8 }, () => sendTo(remote, hook.url)));
    await expect.poll(() => hook.requests.length, PATIENT).toBe(32);
    expect(most).toBe(2);
  });

  test("a webhook that switches protocols has failed, and gives up its place", async () => {
    const { remote, server } = await open({ concurrency: 1, maxAttempts: 1, timeoutMs: 60_000 });
    const upgrade = { connection: "upgrade", upgrade: "websocket" };
    await sendTo(remote, (await mock((_request, response) => response.writeHead(101, upgrade).end())).url);
    const healthy = await mock(accept);
    await sendTo(remote, healthy.url);
    await expect.poll(() => healthy.requests.length, { timeout: 4000 }).toBe(4);
    expect(server.logs[0].problem).toMatch(/without an answer/);
  });

  test("a backlog for one origin is claimed only as there is room for it", async () => {
    const store = memoryStore();
    const report = vi.spyOn(store.webhooks, "report");
    const server = await start(undefined, { store, push: { allow: ["127.0.0.1"], concurrencyPerOrigin: 8 } });
    const remote = await server.client();
    const released = gate();
    const hook = await mock((_request, response) => released.opened.then(() => response.end()));
    const taskId = (await remote.send("hi")).task.id;
    for (let count = 0; count < 40; count++) await remote.createTaskPushNotificationConfig({ taskId, url: hook.url });
    released.open();
    await expect.poll(() => hook.requests.length, PATIENT).toBe(40);
    await server.close();
    expect(report).toHaveBeenCalledTimes(40);
  });

  test.each([{ concurrency: 0 }, { timeoutMs: Infinity }, { retryMs: Number.NaN }])("%o is refused", async (push) => {
    await expect(open(push)).rejects.toThrow(`push.${Object.keys(push)[0]} must be`);
  });

  test("a shutdown tells webhooks of the tasks that it fails", async () => {
    const { remote, server } = await open();
    const hook = await mock(accept);
    await remote.send("sleep 60000", { returnImmediately: true, taskPushNotificationConfig: { url: hook.url } });
    await server.close({ graceMs: 0 });
    expect(outline(bodies(hook))).toEqual(["task", "WORKING", "FAILED"]);
  });
});

describe("the guard", () => {
  test("it checks the address that is connected to, not the one that was registered", async () => {
    let answers = 0;
    // The first answer is used for the registration's check alone.
    const resolve = async () => (answers++ === 0 ? ["93.184.215.14"] : ["127.0.0.1"]);
    const { remote, server } = await open({ allow: [], resolve, maxAttempts: 2 });
    const hook = await mock(accept);
    await sendTo(remote, hook.url.replace("127.0.0.1", "hook.test"));
    await expect.poll(() => server.logs[1]?.problem, PATIENT).toMatch(/not a public address/);
    expect(hook.requests).toEqual([]);
  });

  test("an allowed name is reached at the address that its resolver gives", async () => {
    const { remote } = await open({ allow: ["hook.test"], resolve: async () => ["127.0.0.1"] });
    const hook = await mock(accept);
    await sendTo(remote, hook.url.replace("127.0.0.1", "hook.test"));
    await expect.poll(() => hook.requests[0]?.headers.host, PATIENT).toMatch(/^hook\.test:/);
  });

  test.each([
    [{ url: "file:///etc/hosts" }, "url"],
    [{ token: "a\r\nx-injected: 1" }, "token"],
    [{ token: "x".repeat(9000) }, "token"],
    [{ id: "x".repeat(300) }, "id"],
  ])("a config that cannot be delivered to is refused: %#", async (fields, field) => {
    const { remote } = await open();
    const taskPushNotificationConfig = { url: (await mock(accept)).url, ...fields };
    await expect(remote.send("hi", { taskPushNotificationConfig })).rejects.toThrow(
      `taskPushNotificationConfig.${field}:`,
    );
  });

  test("without a sender, the card claims no push and the operations are refused", async () => {
    const bare = createServer(referenceAgent, { store: memoryStore(), publicUrl: "http://agent.test" });
    expect(bare.card.capabilities.pushNotifications).toBe(false);
    const response = await bare.fetch(
      new Request("http://agent.test/message:send", {
        method: "POST",
        headers: { "content-type": "application/json", "a2a-version": "1.0" },
        body: JSON.stringify({
          message: userMessage("hi"),
          configuration: { taskPushNotificationConfig: { url: "https://hook.test" } },
        }),
      }),
    );
    expect(await response.text()).toContain("PUSH_NOTIFICATION_NOT_SUPPORTED");
    expect((await start()).card.capabilities.pushNotifications).toBe(true);
    expect((await start(undefined, { push: false })).card.capabilities.pushNotifications).toBe(false);
  });
});

test("callers cannot fill a memory store past its cap with webhooks or further messages", async () => {
  async function* asking() {
    yield { statusUpdate: { status: { state: "TASK_STATE_INPUT_REQUIRED" } } };
  }
  const store = memoryStore({ maxBytes: 20_000 });
  const remote = await (await start(asking, { store, push: { allow: ["127.0.0.1"] } })).client({ retries: 0 });
  const taskId = (await remote.send("hi")).task.id;
  const config = { taskId, url: (await mock(accept)).url, token: "x".repeat(8000) };
  for (const id of "aaaabc") await remote.createTaskPushNotificationConfig({ ...config, id });
  const full = { code: "RESOURCE_EXHAUSTED" };
  await expect(remote.createTaskPushNotificationConfig({ ...config, id: "d" })).rejects.toMatchObject(full);
  await expect(remote.send("more", { taskId })).rejects.toMatchObject(full);
  await remote.deleteTaskPushNotificationConfig({ taskId, id: "a" });
  expect((await remote.send("more", { taskId })).task.history).toHaveLength(2);
});

test("a task whose webhook cannot be stored is not left running", async () => {
  const store = memoryStore();
  vi.spyOn(store.webhooks, "put").mockRejectedValue(new Error("No room"));
  const remote = await (await start(undefined, { store, push: { allow: ["127.0.0.1"] } })).client({ retries: 0 });
  const taskPushNotificationConfig = { url: (await mock(accept)).url };
  await expect(remote.send("hi", { contextId: "c", taskPushNotificationConfig })).rejects.toThrow();
  expect((await remote.listTasks({ contextId: "c" })).tasks).toMatchObject([
    { status: { state: "TASK_STATE_FAILED" } },
  ]);
});
