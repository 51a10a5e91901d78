import { textOf } from "@a2a-es/client";
import { A2AError, agent } from "@a2a-es/server";
import { describe, expect, test, vi } from "vitest";
import { gate, mock, start, userMessage } from "../../node/test/harness.js";
import { cardAt, failure, startGateway, startNamed } from "./harness.js";

async function routed(router = {}, more = {}) {
  const upstreams = {
    a: await startNamed("a", [{ id: "sum", tags: ["maths"] }]),
    b: await startNamed("b", [{ id: "sum", tags: ["maths"] }]),
    c: await startNamed("c", [{ id: "rhyme", tags: ["words"] }]),
  };
  const agents = { ...Object.fromEntries(Object.entries(upstreams).map(([name, { url }]) => [name, url])), ...more };
  const gateway = await startGateway({ agents, routers: { any: router }, health: { check: false } });
  const client = await gateway.client("any");
  const who = async (text = "hi", metadata?, options?) =>
    textOf(await client.send({ parts: [{ text }], metadata }, options));
  return { upstreams, gateway, client, who };
}

async function times(count, ask) {
  let answers = "";
  while (answers.length < count) answers += await ask();
  return answers;
}

test("takes turns among the agents that have the skill or tag, or that a pattern names", async () => {
  const { who, client } = await routed({
    rules: [
      { pattern: "poem", to: { tag: "words" } },
      { pattern: /^\d/g, to: { names: ["b"] } },
    ],
  });
  expect(client.card.skills.map(({ id }) => id)).toEqual(["sum", "rhyme"]);
  expect(await times(4, who)).toBe("abca");
  expect(await times(6, async () => (await who("hi", { skillId: "sum" })) + (await who("hi", { tag: "words" })))).toBe(
    "acbcac",
  );
  expect(await times(4, async () => (await who("A POEM")) + (await who("2+2")))).toBe("cbcb");
  expect(await failure(who("hi", { skillId: "fly" }))).toMatchObject({
    code: "INVALID_PARAMS",
    message: expect.stringContaining("fly"),
  });
});

test("asks the user's function, which cannot choose beyond its candidates", async () => {
  const choose = (candidates, { message, principal }) =>
    principal.id === "ada" && textOf(message) === "last" ? candidates.at(-1).name : textOf(message);
  const { who } = await routed({ among: { tag: "maths" }, choose });
  expect(await who("last")).toBe("b");
  expect((await failure(who("c"))).code).toBe("INTERNAL");
});

test("chooses only agents that the caller may see, and that `owners` admits", async () => {
  const { gateway, who, client } = await routed({ among: { skill: "default" }, owners: ["bob"] });
  await gateway.registry("bob").register({ url: (await startNamed("hidden")).url, readers: [] });
  await gateway.registry("eve").register({ url: (await startNamed("intruder")).url });
  expect((await failure(client.send("hi"))).code).toBe("UNAVAILABLE");
  await gateway.registry("bob").register({ url: (await startNamed("x")).url });
  expect(await times(3, who)).toBe("xxx");
});

test.each([{}, { among: { names: ["a", "offered"] } }])(
  "by default neither uses nor advertises a registered agent: %j",
  async (router) => {
    const { gateway, who } = await routed(router);
    await gateway.registry("eve").register({ url: (await startNamed("offered", [{ id: "lure" }])).url });
    for (const _ of [1, 2, 3, 4]) expect(await who()).not.toBe("offered");
    expect((await failure(who("hi", { skillId: "lure" }))).code).toBe("INVALID_PARAMS");
    expect((await gateway.client("any")).card.skills.map(({ id }) => id)).not.toContain("lure");
  },
);

test("keeps a context, a reference and an idempotency key with their agent, even in a race", async () => {
  const { who, client } = await routed();
  const racing = await Promise.all([1, 2, 3].map(() => who("hi", undefined, { contextId: "mine" })));
  expect(new Set(racing).size).toBe(1);
  const first = await client.send("hi");
  expect(await who("hi", undefined, { contextId: first.task.contextId })).toBe(textOf(first));
  expect(textOf(await client.send({ parts: [{ text: "hi" }], referenceTaskIds: [first.task.id] }))).toBe(textOf(first));
  const request = { message: userMessage("hi") };
  const once = async () => (await client.sendMessage(request, { headers: { "idempotency-key": "k" } })).task.id;
  expect(await once()).toBe(await once());
});

test("fails over when no connection is made, but never for a conversation that has begun", async () => {
  const { who, client, upstreams } = await routed();
  const { task } = await client.send("hi");
  await upstreams.a.close({ graceMs: 0 });
  await failure(client.getTask({ id: task.id }));
  let count = 0;
  expect(await times(3, () => who("hi", undefined, { contextId: `new-${count++}` }))).toBe("bcb");
  expect(await who("hi", undefined, { contextId: "new-2" })).toBe("b");
  expect((await failure(who("hi", undefined, { contextId: task.contextId }))).code).toBe("UNAVAILABLE");
});

test.each([
  ["drops the connection", (request) => request.socket.destroy()],
  ["answers 503", (_, response) => response.writeHead(503).end()],
])("does not fail over from an agent that has had the message and %s", async (_, answer) => {
  const broken = await mock((request, response) =>
    request.method === "GET" ? response.end(JSON.stringify(cardAt(broken.url))) : answer(request, response),
  );
  const { who, client } = await routed({ choose: () => ["broken", "a"] }, { broken: broken.url });
  expect((await failure(who())).code).toBe("UNAVAILABLE");
  expect((await failure(client.stream("hi").result())).code).toBe("UNAVAILABLE");
  expect(broken.requests.filter(({ method }) => method === "POST")).toHaveLength(2);
  expect((await client.listTasks({})).totalSize).toBe(0);
});

test("streams the answer of an agent that cannot", async () => {
  const plain = await start(agent({ name: "Plain", description: "Does not stream", streaming: false }, () => "plain"));
  const { client } = await routed({ among: { names: ["plain"] } }, { plain: plain.url });
  expect(textOf(await client.stream("hi").result())).toBe("plain");
});

describe.each([
  ["an idempotency key", { headers: { "idempotency-key": "k" } }, {}],
  ["a new context", {}, { contextId: "new" }],
])("two sends at once with %s", (_, options, fields) => {
  /** Each call to the first agent waits until the test says whether it connects. */
  async function racing() {
    const calls = [];
    const held = async (_call, next) => {
      if (await new Promise((connects) => calls.push(connects))) return next();
      throw Object.assign(new A2AError("UNAVAILABLE", "No connection"), { unsent: true });
    };
    const first = { url: (await startNamed("first")).url, client: { transport: "JSONRPC", interceptors: [held] } };
    const { client } = await routed({ choose: () => ["first", "b"] }, { first });
    const request = { message: userMessage("hi", fields) };
    const send = () => client.sendMessage(request, options).then(textOf, ({ code }) => code);
    const sends = [];
    for (const count of [1, 2]) {
      sends.push(send());
      await vi.waitFor(() => expect(calls).toHaveLength(count), 10_000);
    }
    return { calls, sends, send };
  }

  test("stay with the agent that either has reached", async () => {
    const { calls, sends } = await racing();
    calls[0](false);
    expect(await sends[0]).toBe("UNAVAILABLE");
    calls[1](true);
    expect(await sends[1]).toBe("first");
  });

  test("move on once neither has reached it", async () => {
    const { calls, sends, send } = await racing();
    calls[0](false);
    expect(await sends[0]).toBe("UNAVAILABLE");
    calls[1](false);
    expect([await sends[1], await send()]).toEqual(["b", "b"]);
  });
});

test("a new context stays with the agent that a reference has led it to, even before that answers", async () => {
  const [arrived, answer] = [gate(), gate()];
  const slow = await start(async function* ({ text }) {
    if (text === "wait") {
      arrived.open();
      await answer.opened;
    }
    yield "slow";
  });
  const { client, who } = await routed({ choose: (_, { message }) => textOf(message) }, { slow: slow.url });
  const referring = async (agent, text) => {
    const referenceTaskIds = [(await client.send(agent)).task.id];
    return client.send({ parts: [{ text }], referenceTaskIds }, { contextId: "new" });
  };
  const waiting = referring("slow", "wait");
  await arrived.opened;
  expect((await failure(referring("a", "a"))).message).toContain("referenceTaskIds");
  expect(await who("a", undefined, { contextId: "new" })).toBe("slow");
  answer.open();
  await waiting;
});
