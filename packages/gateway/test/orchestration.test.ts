import { textOf } from "@a2a-es/client";
import { asTools, consensus, firstSuccess, parallel, select, sequential } from "@a2a-es/gateway/orchestration";
import { agent, authRequired, data, fail, inputRequired } from "@a2a-es/server";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test, vi } from "vitest";
import { collect, gate, recordingLogger, start } from "../../node/test/harness.js";
import { failure } from "./harness.js";

const profile = { name: "Whole", description: "Combines agents" };
const quiet = { logger: recordingLogger() };
const local = (handler, more = {}) => agent({ name: "Part", description: "One of several", ...more }, handler);
const says = (text) => local(() => text);
const fails = local(async function* () {
  yield fail("No luck");
});
const asks = (question) =>
  local(async function* ({ task, text }) {
    yield task ? `${question} ${text}` : inputRequired(question);
  });
const serving = async (whole) => (await start(whole)).client();
const run = async (whole, text = "hi") => (await (await serving(whole)).send(text)).task;
const reportOf = (task) => task.status.message.parts[1].data;
const soon = (check) => vi.waitFor(check, 10_000);

/** A remote agent that works until it is canceled. */
async function endless() {
  const begun = gate();
  const server = await start(async function* ({ taskId }) {
    begun.open(taskId);
    yield await new Promise(() => {});
  });
  const client = await server.client();
  const state = async () => (await client.getTask({ id: await begun.opened })).status.state;
  return {
    url: server.url,
    begun: begun.opened,
    canceled: () => soon(async () => expect(await state()).toBe("TASK_STATE_CANCELED")),
  };
}

describe("sequential", () => {
  test("passes each result on whole, and streams the last", async () => {
    const count = await (await start()).client();
    const shout = local(async function* ({ message }) {
      yield JSON.stringify(message.parts);
      yield "!";
    });
    const events = await collect((await serving(sequential(profile, { count, shout }))).stream("chunks 3"));
    expect(events.filter((event) => event.artifactUpdate).map(textOf)).toEqual(['[{"text":"0 1 2 "}]', "!"]);
  });

  test("stops at a failure, and names it without the agent's address", async () => {
    const gone = await start();
    const client = await gone.client({ retries: 0 });
    await gone.close();
    const never = vi.fn();
    const task = await run(sequential(profile, { one: says("1"), two: client, three: local(never) }, quiet));
    expect(task.status.state).toBe("TASK_STATE_FAILED");
    expect(textOf(task)).toBe("Step 2 of 3 failed\ntwo: its call failed with UNAVAILABLE");
    expect(never).not.toHaveBeenCalled();
  });
});

describe("parallel", () => {
  test("reports partial failures, and fails below atLeast", async () => {
    const task = await run(parallel(profile, { good: says("yes"), bad: fails }));
    expect(task).toMatchObject({ status: { state: "TASK_STATE_COMPLETED" }, artifacts: [{ name: "good" }] });
    expect(reportOf(task)).toEqual({ failures: [{ agent: "bad", reason: "its task ended FAILED: No luck" }] });
    expect((await run(parallel(profile, [says("yes"), fails], { atLeast: 2 }))).status.state).toBe("TASK_STATE_FAILED");
  });

  test("combines in the agents' order, and cancels one that takes too long", async () => {
    const slow = await endless();
    const combine = (answers) => answers.map(({ text }) => text).join("+");
    const task = await run(
      parallel(profile, { a: says("1"), slow: slow.url, b: says("2") }, { combine, timeoutMs: 1500, ...quiet }),
    );
    expect(textOf(task.artifacts[0])).toBe("1+2");
    expect(reportOf(task).failures).toEqual([{ agent: "slow", reason: "it took more than 1500 ms" }]);
    await slow.canceled();
  });

  test("puts its agents' questions one at a time, through any depth", async () => {
    const client = await serving(sequential(profile, [parallel(profile, { x: asks("X?"), y: asks("Y?") })]));
    let { task } = await client.send("hi");
    for (const _ of [1, 2]) {
      expect(task.status.state).toBe("TASK_STATE_INPUT_REQUIRED");
      ({ task } = await client.send(textOf(task.status.message).toLowerCase(), { taskId: task.id }));
    }
    expect(task.status.state).toBe("TASK_STATE_COMPLETED");
    expect(task.artifacts.map(textOf).sort()).toEqual(["X? x?", "Y? y?"]);
  });
});

describe("firstSuccess", () => {
  test("takes the first, and cancels the rest", async () => {
    const slow = await endless();
    const quick = local(() => slow.begun.then(() => "quick"));
    expect(textOf(await run(firstSuccess(profile, [slow.url, quick])))).toBe("quick");
    await slow.canceled();
  });

  test("in order, calls no more than it needs", async () => {
    const never = vi.fn();
    const task = await run(firstSuccess(profile, { a: fails, b: says("b"), c: local(never) }, { inOrder: true }));
    expect([textOf(task.artifacts[0]), reportOf(task).failures.length, never.mock.calls]).toEqual(["b", 1, []]);
    expect(textOf(await run(firstSuccess(profile, [fails, fails])))).toMatch(/^No agent succeeded\nPart.*\nPart/);
  });

  test("withdraws a question when another agent succeeds", async () => {
    const { opened, open } = gate();
    const client = await serving(firstSuccess(profile, [asks("Why?"), local(() => opened)]));
    const { task } = await client.send("hi");
    open("because");
    await soon(async () => expect((await client.getTask({ id: task.id })).status.state).toBe("TASK_STATE_COMPLETED"));
    expect(textOf(await client.getTask({ id: task.id }))).toBe("because");
  });
});

test("consensus needs a majority of all, and does not wait for the rest", async () => {
  const slow = await endless();
  const late = local(() => slow.begun.then(() => " yes"));
  const agreed = await run(consensus(profile, { a: says("Yes"), b: late, slow: slow.url }));
  expect([textOf(agreed.artifacts[0]), reportOf(agreed).votes]).toEqual(["Yes", [["a", "b"]]]);
  await slow.canceled();
  expect((await run(consensus(profile, [says("yes"), says("no"), fails]))).status.state).toBe("TASK_STATE_FAILED");
  const [first, second] = [says(data({ a: 1, b: 2 })), says(data({ b: 2, a: 1 }))];
  expect((await run(consensus(profile, [first, second]))).status.state).toBe("TASK_STATE_COMPLETED");
  expect(() => consensus(profile, [first], { quorum: 2 })).toThrow("from 1 to 1");
});

test("select goes by rules, then the model, then the default", async () => {
  const agents = { billing: says("billing"), support: says("support"), sales: says("sales") };
  const model = vi.fn(({ text }) => `${text}\n`);
  const client = await serving(
    select(profile, agents, { rules: [{ when: /refund/g, use: "billing" }], model, otherwise: "support" }),
  );
  const answers = [];
  for (const text of ["a refund", "refund", "sales", "nonsense"]) answers.push(textOf(await client.send(text)));
  expect(answers).toEqual(["billing", "billing", "sales", "support"]);
  expect(model.mock.calls.map(([, candidates]) => candidates.length)).toEqual([3, 3]);
  expect((await run(select(profile, agents, {}))).status.state).toBe("TASK_STATE_REJECTED");
  expect(() => select(profile, agents, { otherwise: "nobody" })).toThrow("no agent nobody");
});

describe("cancel reaches", () => {
  test("children at work, at any depth, and one that is paused", async () => {
    const [one, two] = [await endless(), await endless()];
    let askedId: string;
    const asking = await start(async function* ({ taskId }) {
      askedId = taskId;
      yield inputRequired("Well?");
    });
    const client = await serving(parallel(profile, [one.url, sequential(profile, [two.url]), asking.url]));
    const { task } = await client.send("ask", { returnImmediately: true });
    await Promise.all([one.begun, two.begun]);
    await soon(async () =>
      expect((await client.getTask({ id: task.id })).status.state).toBe("TASK_STATE_INPUT_REQUIRED"),
    );
    await client.cancelTask({ id: task.id });
    await Promise.all([one.canceled(), two.canceled()]);
    await soon(async () =>
      expect((await (await asking.client()).getTask({ id: askedId })).status.state).toBe("TASK_STATE_CANCELED"),
    );
  });

  test("a child that had not yet said which task it is", async () => {
    const [arrived, proceed] = [gate(), gate()];
    const child = await start(async ({ taskId }) => {
      arrived.open(taskId);
      await proceed.opened;
      return (async function* () {
        yield await new Promise(() => {});
      })();
    });
    const client = await serving(sequential(profile, [child.url]));
    const { task } = await client.send("hi", { returnImmediately: true });
    const id = await arrived.opened;
    await client.cancelTask({ id: task.id });
    proceed.open();
    await soon(async () =>
      expect((await (await child.client()).getTask({ id })).status.state).toBe("TASK_STATE_CANCELED"),
    );
  });
});

test("an authorization that reaches a child some other way lets the whole go on", async () => {
  const { opened, open } = gate();
  const child = local(async function* () {
    yield authRequired("Sign in");
    yield String(await opened);
  });
  const client = await serving(sequential(profile, [child]));
  const { task } = await client.send("hi");
  expect([task.status.state, textOf(task)]).toEqual(["TASK_STATE_AUTH_REQUIRED", "Sign in"]);
  open("in");
  await soon(async () =>
    expect(await client.getTask({ id: task.id })).toMatchObject({
      status: { state: "TASK_STATE_COMPLETED" },
      artifacts: [{ parts: [{ text: "in" }] }],
    }),
  );
});

test("a question that was withdrawn does not take the answer to the next", async () => {
  const { opened, open } = gate();
  const signsIn = local(async function* () {
    yield authRequired("Sign in");
    yield String(await opened);
  });
  const client = await serving(sequential(profile, [signsIn, asks("Day?")]));
  const { id } = (await client.send("hi")).task;
  open("in");
  await soon(async () => expect((await client.getTask({ id })).status.state).toBe("TASK_STATE_INPUT_REQUIRED"));
  expect(textOf(await client.send("Monday", { taskId: id }))).toBe("Day? Monday");
});

describe("asTools", () => {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const step = (part, unified) => ({ content: [part], finishReason: { unified }, usage, warnings: [] });
  const call = (input) =>
    step(
      { type: "tool-call", toolCallId: crypto.randomUUID(), toolName: "weather_sky_now", input: JSON.stringify(input) },
      "tool-calls",
    );

  test("lets the ai package's model call a skill, and answer its question", async () => {
    const skills = [{ id: "sky.now", description: "Today's weather" }, { id: "sky now" }];
    const weather = await start(
      local(
        async function* ({ task, text }) {
          yield task
            ? [`Sunny in ${text}`, data({ skill: task.history[0].metadata.skillId })]
            : inputRequired("Where?");
        },
        { skills },
      ),
    );
    const model = new MockLanguageModelV3({
      async doGenerate({ prompt }) {
        const result = prompt.at(-1).content[0].output?.value;
        if (!result) return call({ message: "Weather?" });
        if (result.state === "TASK_STATE_INPUT_REQUIRED") return call({ message: "Oslo", taskId: result.taskId });
        return step({ type: "text", text: `${result.text} (${result.data[0].skill})` }, "stop");
      },
    });
    const tools = await asTools({ weather: weather.url });
    const { text } = await generateText({ model, tools, prompt: "Weather?", stopWhen: stepCountIs(5) });
    expect(text).toBe("Sunny in Oslo (sky.now)");
    expect(model.doGenerateCalls[0].tools).toMatchObject([
      { name: "weather_sky_now", description: "Part: Today's weather", inputSchema: { required: ["message"] } },
      { name: "weather_sky_now-2" },
    ]);
    expect(tools.weather_sky_now.parameters).toMatchObject({ type: "object", required: ["message"] });
  });

  test("cancels the remote task when the call is aborted", async () => {
    const slow = await endless();
    const [tool] = Object.values(await asTools([slow.url]));
    const stopping = new AbortController();
    const result = failure(tool.execute({ message: "hi" }, { abortSignal: stopping.signal }));
    await slow.begun;
    stopping.abort();
    expect((await result).name).toBe("AbortError");
    await slow.canceled();
  });
});
