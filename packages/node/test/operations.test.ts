// Our client against our server, on each transport and version.
import { bytesOf, connect, data, file, textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { agent, bearer } from "@a2a-es/server";
import { describe, expect, test } from "vitest";
import { collect, gate, MATRIX, outline, start, TRANSPORTS, userMessage } from "./harness.js";

describe.each(MATRIX)("$transport $version", (pin) => {
  const open = async (subject?, options?, own?) => (await start(subject, options)).client({ ...pin, ...own });

  test("every kind of part comes back as it was sent", async () => {
    const remote = await open();
    const parts = [
      { text: "héllo \0 😀", mediaType: "text/markdown", metadata: { a: [null] } },
      file(Uint8Array.of(0, 255, 7), { filename: "a.bin", mediaType: "application/octet-stream" }),
      file(new URL("https://files.example/a.pdf"), { mediaType: "application/pdf" }),
      ...[null, 0, "", [1, {}], { deep: { value: false } }].map((value) => data(value)),
    ];
    const { task } = await remote.send({ parts, referenceTaskIds: ["earlier"] });
    expect(remote.interface).toMatchObject({ protocolBinding: pin.transport, protocolVersion: pin.version });
    expect(task.status.state).toBe("TASK_STATE_COMPLETED");
    expect(task.artifacts[0].parts).toEqual(parts);
    expect(task.history).toMatchObject([{ role: "ROLE_USER", parts, taskId: task.id, referenceTaskIds: ["earlier"] }]);
    expect(await remote.getTask({ id: task.id })).toEqual(task);
  });

  test("a file of 10 MiB goes there and back", async () => {
    const bytes = Buffer.alloc(10 * 2 ** 20, "abcdefg");
    const { task } = await (await open()).send(file(bytes));
    expect(bytes.equals(bytesOf(task.artifacts[0].parts[0]))).toBe(true);
  });

  test("a stream has the task, then each change, and folds into what a get gives", async () => {
    const remote = await open();
    const stream = remote.stream("chunks 3");
    expect(outline(await collect(stream))).toEqual(["task", "WORKING", "0 ", "1 ", "2 ", "COMPLETED"]);
    expect((await stream.result()).task).toEqual(await remote.getTask({ id: stream.task.id }));
  });

  test("a direct reply makes no task", async () => {
    const remote = await open();
    expect(await remote.send("reply", { contextId: "c" })).toMatchObject({
      message: { role: "ROLE_AGENT", contextId: "c" },
    });
    expect(outline(await collect(remote.stream("reply")))).toEqual(["message"]);
  });

  test.each([
    ["ask", "INPUT_REQUIRED"],
    ["authorize", "AUTH_REQUIRED"],
  ])("%s pauses the task, and the next message completes it", async (text, state) => {
    const remote = await open();
    const first = remote.stream(text);
    expect(outline(await collect(first))).toEqual(["task", "WORKING", state]);
    const taskId = first.task.id;
    expect(outline(await collect(remote.stream("answer", { taskId })))).toEqual(["task", "answer", "COMPLETED"]);
    const { history } = await remote.getTask({ id: taskId });
    expect(history.map(({ role }) => role)).toEqual(["ROLE_USER", "ROLE_AGENT", "ROLE_USER"]);
    expect((await remote.getTask({ id: taskId, historyLength: 1 })).history.map(textOf)).toEqual(["answer"]);
    expect(await remote.getTask({ id: taskId, historyLength: 0 })).not.toHaveProperty("history");
  });

  test("subscribers see the same events, and a cancel ends them all", async () => {
    const remote = await open();
    const { task } = await remote.send("sleep 60000", { returnImmediately: true });
    const subscribers = [1, 2].map(() => remote.subscribeToTask({ id: task.id })[Symbol.asyncIterator]());
    for (const each of subscribers) expect((await each.next()).value.task.id).toBe(task.id);
    expect((await remote.cancelTask({ id: task.id })).status.state).toBe("TASK_STATE_CANCELED");
    for (const each of subscribers) expect(outline(await collect(each))).toEqual(["CANCELED"]);
    expect((await remote.cancelTask({ id: task.id })).status.state).toBe("TASK_STATE_CANCELED");
  });

  test("errors have the same code and context", async () => {
    const remote = await open();
    const { task } = await remote.send("hi");
    const codeOf = (call) => call.then(String, ({ code }) => code);
    await expect(remote.getTask({ id: "é ?#:x" })).rejects.toMatchObject({
      name: "A2AError",
      code: "TASK_NOT_FOUND",
      metadata: { taskId: "é ?#:x" },
    });
    expect(await codeOf(remote.cancelTask({ id: task.id }))).toBe("TASK_NOT_CANCELABLE");
    expect(await codeOf(collect(remote.subscribeToTask({ id: task.id })))).toBe("UNSUPPORTED_OPERATION");
    expect(await codeOf(collect(remote.subscribeToTask({ id: "none" })))).toBe("TASK_NOT_FOUND");
    expect(await codeOf(remote.send("more", { taskId: task.id }))).toBe("UNSUPPORTED_OPERATION");
    expect(await codeOf(remote.send({ raw: "", mediaType: "video/mp4" }))).toBe("CONTENT_TYPE_NOT_SUPPORTED");
    expect(await codeOf(remote.getExtendedAgentCard({}))).toBe("UNSUPPORTED_OPERATION");
    await expect(remote.getTask({ id: task.id, historyLength: -1 })).rejects.toMatchObject({
      code: "INVALID_PARAMS",
      details: [{ fieldViolations: [{ field: "historyLength" }] }],
    });
  });

  test("a message past either side's limit is refused, and the next call works", async () => {
    const remote = await open(undefined, { maxMessageBytes: 100_000 }, { maxMessageBytes: 50_000 });
    await expect(remote.send("x".repeat(3_000_000))).rejects.toMatchObject({
      code: "MESSAGE_TOO_LARGE",
      message: expect.stringMatching(/100000/),
    });
    await expect(remote.send("x".repeat(40_000))).rejects.toMatchObject({
      code: "MESSAGE_TOO_LARGE",
      message: expect.stringMatching(/50000/),
    });
    expect(textOf(await remote.send("hi"))).toBe("hi");
  });

  test("a timeout or an abort ends the call but not the task", async () => {
    const { open: finish, opened } = gate();
    const remote = await open(async function* () {
      yield "early ";
      await opened;
      yield "late";
    });
    await expect(remote.send("hi", { timeoutMs: 100 })).rejects.toMatchObject({ code: "DEADLINE_EXCEEDED" });
    const controller = new AbortController();
    const stream = remote.stream("hi", { signal: controller.signal });
    const reading = async () => {
      for await (const event of stream) if (event.artifactUpdate) setTimeout(() => controller.abort());
    };
    await expect(reading()).rejects.toMatchObject({ name: "AbortError" });
    finish();
    expect(textOf(await remote.watch(stream.task.id).result())).toBe("early late");
  });

  test("extensions are activated when asked for, and a required one is enforced", async () => {
    const extensions = [{ uri: "urn:needed", required: true }, { uri: "urn:optional" }];
    const remote = await open(agent({ name: "X", description: "", extensions }, (turn) => turn.extensions.join()));
    await expect(remote.send("hi")).rejects.toMatchObject({
      code: "EXTENSION_SUPPORT_REQUIRED",
      message: expect.stringMatching(/urn:needed/),
    });
    const reply = {};
    expect(textOf(await remote.send("hi", { extensions: ["urn:unknown", "urn:needed"], reply }))).toBe("urn:needed");
    expect(reply.extensions).toEqual(["urn:needed"]);
  });

  test("what the card does not declare is refused", async () => {
    const remote = await open(agent({ ...referenceAgent.profile, streaming: false }, referenceAgent.handler), {
      push: false,
    });
    await expect(collect(remote.sendStreamingMessage({ message: userMessage("hi") }))).rejects.toMatchObject({
      code: "UNSUPPORTED_OPERATION",
    });
    await expect(remote.listTaskPushNotificationConfigs({ taskId: "t" })).rejects.toMatchObject({
      code: "PUSH_NOTIFICATION_NOT_SUPPORTED",
    });
    expect(textOf(await remote.stream("chunks 3 30").result())).toBe("0 1 2 ");
  });

  test("callers must authenticate, see only their own tasks, and get the extended card", async () => {
    const server = await start(undefined, { auth: [bearer({ alice: "token-a", bob: "token-b" })] });
    const as = (token) => server.client({ ...pin, headers: { authorization: `Bearer ${token}` } });
    await expect((await as("wrong")).send("hi")).rejects.toMatchObject({
      code: "UNAUTHENTICATED",
      challenge: expect.stringMatching(/^Bearer/),
    });
    const alice = await as("token-a");
    const { task } = await alice.send("whoami");
    expect(task.artifacts[0].parts[0].data.principal).toBe("alice");
    await expect((await as("token-b")).getTask({ id: task.id })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    expect(await alice.getExtendedAgentCard({})).toMatchObject({
      skills: [{ id: "echo" }, { id: "whoami" }],
      securitySchemes: alice.card.securitySchemes,
    });
  });
});

describe.each(TRANSPORTS)("%s", (transport) => {
  test("pages stay in order and whole while tasks are added", async () => {
    const remote = await (await start()).client({ transport });
    const made = [];
    for (const text of ["a", "ask", "b", "c", "ask"]) made.unshift((await remote.send(text, { contextId: "c" })).task);
    const seen = [];
    for (let pageToken: string | undefined; pageToken !== ""; ) {
      const page = await remote.listTasks({ contextId: "c", pageSize: 2, pageToken });
      seen.push(...page.tasks);
      pageToken = page.nextPageToken;
      await remote.send("later", { contextId: "c" });
    }
    expect(seen).toEqual(made.map(({ artifacts, ...rest }) => rest));
    expect(await remote.listTasks({ contextId: "c", status: "TASK_STATE_INPUT_REQUIRED", pageSize: 1 })).toMatchObject({
      totalSize: 2,
      pageSize: 1,
    });
    const since = await remote.listTasks({
      contextId: "c",
      statusTimestampAfter: made[0].status.timestamp,
      includeArtifacts: true,
    });
    expect(since.tasks.map(({ id }) => id)).toContain(made[0].id);
    expect(textOf(since.tasks[0])).toBe("later");
    expect(
      (await remote.listTasks({ contextId: "c", statusTimestampAfter: "2999-01-01T00:00:00+02:00" })).totalSize,
    ).toBe(0);
    expect(await remote.listTasks({})).toEqual({ tasks: [], nextPageToken: "", pageSize: 50, totalSize: 0 });
    await expect(remote.listTasks({ pageToken: "nonsense" })).rejects.toThrow("pageToken: expected");
    await expect(remote.listTasks({ pageSize: 101 })).rejects.toThrow("pageSize: expected");
  });

  test("a tenant has its own card and its own tasks", async () => {
    const server = await start(undefined, { tenants: { "acme corp": referenceAgent } });
    const acme = await connect(`${server.url}/acme%20corp`, { transport, cache: false });
    const { task } = await acme.send("whoami");
    expect(task.artifacts[0].parts[0].data.tenant).toBe("acme corp");
    expect((await acme.getTask({ id: task.id })).id).toBe(task.id);
    const root = await server.client({ transport });
    await expect(root.getTask({ id: task.id })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    await expect(root.getTask({ id: task.id, tenant: "other" })).rejects.toThrow('no tenant "other"');
  });

  test("serving a client makes a proxy that forwards no credentials", async () => {
    const upstream = await start(undefined, { auth: [bearer({ proxy: "p", alice: "a" })] });
    const proxy = await start(await upstream.client({ transport, headers: { authorization: "Bearer p" } }), {
      store: undefined,
    });
    const remote = await proxy.client({ version: "0.3", headers: { authorization: "Bearer a" } });
    expect((await remote.send("whoami")).task.artifacts[0].parts[0].data.principal).toBe("proxy");
    expect(textOf(await remote.stream("chunks 3").result())).toBe("0 1 2 ");
    await expect(remote.getTask({ id: "none" })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  });
});
