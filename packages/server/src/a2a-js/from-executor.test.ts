// Executors written for the official SDK, on our server; where it matters, beside the SDK's own request handler.
import { textOf } from "@a2a-es/core";
import { bearer, memoryStore } from "@a2a-es/server";
import { fromExecutor } from "@a2a-es/server/a2a-js";
import * as sdk from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore, ServerCallContext } from "@a2a-js/sdk/server";
import { describe, expect, test, vi } from "vitest";
import { EchoExecutor, PEER_CARD } from "../../../../scripts/peers/sdk-server.js";
import { collect, gate, MATRIX, outline, recordingLogger, start, userMessage } from "../../../node/test/harness.js";

const card = sdk.AgentCard.fromJSON(PEER_CARD);

async function host(executor, options = {}) {
  const [store, logger] = [memoryStore(), recordingLogger()];
  const server = await start(fromExecutor({ card, executor, store, logger }), { store, logger, ...options });
  return { ...server, logs: logger.lines };
}

/** An executor from a function that publishes JSON. */
function scripted(script, cancelTask = async () => {}) {
  const execute = (context, bus) => {
    const { taskId, contextId } = context;
    const said = (text) => text && { messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
    const status = (state, text) => ({ state: `TASK_STATE_${state}`, message: said(text) });
    const publish = (kind, type, json) => bus.publish(AgentEvent[kind](type.fromJSON({ taskId, contextId, ...json })));
    return script(context, {
      raw: (event) => bus.publish(event),
      task: (state, rest) => publish("task", sdk.Task, { id: taskId, status: status(state), ...rest }),
      status: (state, text, metadata) =>
        publish("statusUpdate", sdk.TaskStatusUpdateEvent, { status: status(state, text), metadata }),
      artifact: (json) => publish("artifactUpdate", sdk.TaskArtifactUpdateEvent, json),
      message: (text) => publish("message", sdk.Message, said(text)),
    });
  };
  return { execute, cancelTask };
}

test.each(MATRIX)("the SDK's echo executor over $transport $version", async (way) => {
  const server = await host(new EchoExecutor());
  const client = await server.client(way);
  expect(client.card).toMatchObject({ name: PEER_CARD.name, skills: PEER_CARD.skills });
  expect(outline(await collect(client.stream("chunks 3")))).toEqual(["task", "WORKING", "0 ", "1 ", "2 ", "COMPLETED"]);
  expect((await client.send("reply")).message.parts).toEqual([{ text: "This is a direct reply" }]);

  const { task } = await client.send("ask");
  expect([task.status.state, textOf(task)]).toEqual(["TASK_STATE_INPUT_REQUIRED", "What should I echo?"]);
  const parts = [{ raw: "AAEC/w==", mediaType: "application/octet-stream" }, { data: { list: [1, "two"] } }];
  const answered = await client.send(parts, { taskId: task.id });
  expect(answered.task).toMatchObject({ status: { state: "TASK_STATE_COMPLETED" }, artifacts: [{ parts }] });
  expect(server.logs).toEqual([]);
});

describe("the same outcome as under the SDK's handler", () => {
  const notes = { artifactId: "notes", parts: [{ text: "a" }] };
  const scripts = {
    "a finished task in one event": async (_, bus) => bus.task("COMPLETED", { artifacts: [notes] }),
    "a closing chunk without parts": async (_, bus) => {
      bus.task("SUBMITTED");
      bus.artifact({ artifact: notes });
      bus.artifact({ artifact: { artifactId: "notes" }, append: true, lastChunk: true });
      bus.status("REJECTED", "No");
    },
    "a later turn that only adds an artifact": async ({ task }, bus) => {
      if (task) return bus.artifact({ artifact: notes });
      bus.task("SUBMITTED");
      bus.status("AUTH_REQUIRED", "Sign in");
    },
    "state kept in the paused status and in metadata": async ({ task }, bus) => {
      if (!task) {
        bus.task("SUBMITTED", { metadata: { step: 1, kept: true }, artifacts: [notes] });
        return bus.status("AUTH_REQUIRED", "Sign in", { step: 2 });
      }
      bus.raw(AgentEvent.task(task));
      const seen = [task.status.state, task.status.message.parts[0].content.value, task.metadata, task.history.length];
      bus.status("COMPLETED", JSON.stringify(seen));
    },
  };

  test.each(Object.entries(scripts))("%s", async (_, script) => {
    const client = await (await host(scripted(script))).client();
    const handler = new DefaultRequestHandler(card, new InMemoryTaskStore(), scripted(script));
    const sides = [
      async (message) => (await client.sendMessage({ message })).task,
      async (message) =>
        sdk.Task.toJSON(
          await handler.sendMessage(sdk.SendMessageRequest.fromJSON({ message }), new ServerCallContext()),
        ),
    ];
    const [ours, theirs] = await Promise.all(
      sides.map(async (send) => {
        const first = await send(userMessage("one"));
        const goesOn = first.status.state === "TASK_STATE_AUTH_REQUIRED";
        const tasks = goesOn ? [first, await send(userMessage("two", { taskId: first.id }))] : [first];
        return tasks.map((task) => [task.status.state, textOf(task)]);
      }),
    );
    expect(ours).toEqual(theirs);
  });
});

test("a continued task is not paused again by its own snapshot, nor ended by a bare message", async () => {
  const script = async ({ task, userMessage }, bus) => {
    if (!task) return bus.task("INPUT_REQUIRED", { artifacts: [{ artifactId: "a", parts: [{ text: "draft" }] }] });
    if (userMessage.parts[0].content.value === "what?") return bus.message("Say yes");
    bus.raw(AgentEvent.task(task));
    bus.status("COMPLETED");
  };
  const client = await (await host(scripted(script))).client();
  const taskId = (await client.send("go")).task.id;
  const { task } = await client.send("what?", { taskId });
  expect([task.status.state, textOf(task.status.message)]).toEqual(["TASK_STATE_INPUT_REQUIRED", "Say yes"]);
  expect(outline(await collect(client.stream("yes", { taskId })))).toEqual(["task", "COMPLETED"]);
});

test.each([
  ["AUTH_REQUIRED", undefined],
  ["COMPLETED", "WORKING"],
])("a bare message leaves a continued task %s after the status %s", async (state, published) => {
  const script = async ({ task }, bus) => {
    if (!task) return bus.task("AUTH_REQUIRED");
    if (published) bus.status(published);
    bus.message("Noted");
  };
  const client = await (await host(scripted(script))).client();
  const { task } = await client.send("again", { taskId: (await client.send("go")).task.id });
  expect([task.status.state, textOf(task)]).toEqual([`TASK_STATE_${state}`, "Noted"]);
});

test("the executor sees its caller, and only that caller's referenced tasks", async () => {
  const script = async ({ context, request, referenceTasks }, bus) => {
    const seen = [context.user.userName, request.metadata, referenceTasks?.map(({ id }) => id)];
    bus.task("SUBMITTED");
    bus.status("COMPLETED", JSON.stringify(seen));
  };
  const server = await host(scripted(script), { auth: [bearer({ ann: "token-of-ann", bob: "token-of-bob" })] });
  const as = (name) => server.client({ headers: { authorization: `Bearer token-of-${name}` } });
  const [ann, bob] = [await as("ann"), await as("bob")];
  const ids = [(await ann.send("x")).task.id, (await bob.send("x")).task.id, "missing"];
  const result = await ann.send({ parts: [{ text: "x" }], referenceTaskIds: ids }, { metadata: { n: 1 } });
  expect(JSON.parse(textOf(result))).toEqual(["ann", { n: 1 }, [ids[0]]]);
});

test("a cancel reaches cancelTask, and nothing published afterwards is kept", async () => {
  const [canceled, over] = [gate(), gate()];
  const script = async (_, bus) => {
    bus.task("WORKING");
    await canceled.opened;
    bus.artifact({ artifact: { artifactId: "late", parts: [{ text: "late" }] } });
    over.open();
    throw new Error("stopped");
  };
  const server = await host(scripted(script, async (taskId) => canceled.open(taskId)));
  const client = await server.client();
  const { id } = (await client.send("go", { returnImmediately: true })).task;
  expect((await client.cancelTask({ id })).status.state).toBe("TASK_STATE_CANCELED");
  expect(await canceled.opened).toBe(id);
  await over.opened;
  expect((await client.getTask({ id })).artifacts).toBeUndefined();
  expect(server.logs).toEqual([]);
});

test("an executor that waits for an authorization goes on in the same turn", async () => {
  const granted = gate();
  const script = async (_, bus) => {
    bus.task("SUBMITTED");
    bus.status("AUTH_REQUIRED", "Sign in");
    await granted.opened;
    bus.status("WORKING");
    bus.status("COMPLETED");
  };
  const client = await (await host(scripted(script))).client();
  const events = [];
  for await (const event of client.sendStreamingMessage({ message: userMessage("go") })) {
    if (outline([event])[0] === "AUTH_REQUIRED") granted.open();
    events.push(event);
  }
  expect(outline(events)).toEqual(["task", "WORKING", "AUTH_REQUIRED", "WORKING", "COMPLETED"]);
});

const secret = () => {
  throw new Error("secret");
};

test.each([
  ["throws at once", secret, "FAILED", "secret"],
  ["throws in its task", async (_, bus) => secret(bus.task("WORKING")), "FAILED", "secret"],
  ["throws after its end", async (_, bus) => secret(bus.task("COMPLETED")), "COMPLETED", "secret"],
  ["publishes nothing", async () => {}, "FAILED", "without ending or pausing"],
  ["forgets to finish", async (_, bus) => bus.task("WORKING"), "FAILED", "without ending or pausing"],
  ["is written for 0.3", async (_, bus) => bus.raw({ kind: "task", id: "t" }), "FAILED", "@a2a-js/sdk 1.x"],
])("an executor that %s", async (_, script, state, logged) => {
  const server = await host(scripted(script));
  const { task } = await (await server.client()).send("go");
  expect(task.status.state).toBe(`TASK_STATE_${state}`);
  expect(JSON.stringify(task)).not.toContain("secret");
  await vi.waitFor(() =>
    expect(server.logs.map(({ error }) => error.message)).toEqual([expect.stringContaining(logged)]),
  );
});

test("a card that requires security is not served without any", async () => {
  const secured = sdk.AgentCard.fromJSON({ name: "Guarded", securityRequirements: [{ schemes: { key: {} } }] });
  const guarded = fromExecutor({ card: secured, executor: {} });
  await expect(start(guarded)).rejects.toThrow("the server needs auth");
  expect((await start(guarded, { auth: [bearer({ ann: "token" })] })).card.securityRequirements).toHaveLength(1);
});
