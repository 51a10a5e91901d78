import { agent } from "@a2a-es/server";
import { describe, expect, test } from "vitest";
import { around, error, ignores, never, reply, sentTask } from "../../test/broken/kinds.js";
import { brokenServer } from "../../test/broken/proxy.js";
import { certificate } from "../../test/certificate.js";
import { checksWith, JSON_RPC_V1, runAgainst, runOn, shortfallsOf, withStatus } from "../../test/run.js";
import { listener } from "../checks/needs.js";
import { listen } from "../listen.js";
import { referenceAgent } from "../reference-agent/index.js";
import { testReferenceAgent } from "../self-test.js";
import { runConformance } from "./run-conformance.js";

test("the reference agent passes on three transports and two versions, with nothing left untested", {
  timeout: 120_000,
}, async () => {
  const report = await testReferenceAgent({ apiKey: "meant for another agent" });
  expect(shortfallsOf(report)).toEqual([]);
  expect(report).toMatchObject({ exitCode: 0, notes: [], coverage: { untested: 0 } });
  expect(checksWith(report, "pass")).toContain("signature.verifies");
  expect(report.interfaces).toEqual(["jsonrpc/1.0", "rest/1.0", "grpc/1.0", "jsonrpc/0.3", "rest/0.3", "grpc/0.3"]);
});

describe("an ordinary agent, which knows no scripts, has no failures", () => {
  const profile = { name: "Plain", description: "Answers" };
  const handlers = {
    "when it runs tasks": async function* () {
      yield `Today's number is ${Math.random()}`;
      yield ", give or take.";
    },
    "when it only replies": () => "Hello",
    "when it always asks back": async function* () {
      yield { statusUpdate: { status: { state: "TASK_STATE_INPUT_REQUIRED" } } };
    },
    "when it always fails": async function* () {
      yield { statusUpdate: { status: { state: "TASK_STATE_FAILED" } } };
    },
  };
  test.for(Object.keys(handlers))("%s", async (name) => {
    const open = { headers: undefined, otherHeaders: undefined, webhook: undefined };
    const report = await runOn(agent(profile, handlers[name]), open, { auth: [], push: {} });
    expect(withStatus(report, "fail")).toEqual([]);
    expect(report.exitCode).toBe(0);
    expect(withStatus(report, "pass").filter(({ tier }) => tier === "scripted")).toEqual([]);
  });
});

describe("messages", () => {
  function counting() {
    const seen = { sent: 0, texts: new Set() };
    const fault = around("Send.*", (call, next) => {
      seen.sent++;
      seen.texts.add(call.json.params.message?.parts?.[0]?.text);
      return next(call);
    });
    return { seen, fault };
  }

  test.for([0, 1, 7, 40])("are announced first, and stay within a cap of %i", async (maxMessages) => {
    const { seen, fault } = counting();
    const announced = {};
    const onPlan = ({ messages }) =>
      Object.assign(announced, {
        total: messages.passive + messages.prompted + messages.scripted,
        sentBefore: seen.sent,
      });
    const report = await runAgainst(fault, { ...JSON_RPC_V1, maxMessages, onPlan });
    expect(announced).toEqual({ total: maxMessages, sentBefore: 0 });
    expect([seen.sent, report.messagesSent]).toEqual([maxMessages, maxMessages]);
    expect(withStatus(report, "could-not-test")[0]?.reason).toBe(`would pass the cap of ${maxMessages} messages`);
  });

  test("say what the user chose", async () => {
    const { seen, fault } = counting();
    await runAgainst(fault, { ...JSON_RPC_V1, tiers: ["prompted"], prompt: "Ping" });
    expect([...seen.texts]).toEqual(["Ping"]);
  });

  test("of the passive tier never reach the agent's code", async () => {
    let turns = 0;
    const report = await runOn(
      agent(referenceAgent.profile, () => `Turn ${++turns}`),
      { tiers: ["passive"] },
    );
    expect([turns, report.exitCode]).toEqual([0, 0]);
  });
});

test.for(["ends", "is stopped"])("a run that %s cancels the tasks that it started", async (ending) => {
  const stop = new AbortController();
  const server = await brokenServer(
    sentTask((_, params) => params.configuration && ending !== "ends" && setTimeout(() => stop.abort(), 300)),
  );
  const only = ending === "ends" ? ["state", "subscribe.snapshot"] : ["send.returns-at-once"];
  const report = await runConformance(server.url, { ...server.options, ...JSON_RPC_V1, only, signal: stop.signal });
  const listed = await fetch(`${server.url}/tasks`, { headers: { ...server.options.headers, "a2a-version": "1.0" } });
  const states = (await listed.json()).tasks.map(({ status }) => status.state);
  await server.close();
  expect(states).toContain("TASK_STATE_CANCELED");
  expect(states.filter((state) => /WORKING|REQUIRED/.test(state))).toEqual([]);
  expect(report.exitCode).toBe(ending === "ends" ? 0 : 2);
});

describe("a misbehaving server gives failed checks", () => {
  async function* endless(event) {
    for (;;) yield event;
  }
  const sse = (events) => () => ({ headers: { "content-type": "text/event-stream" }, events });
  const answers = {
    hangs: [never, /no end within/],
    "floods with events": [sse(endless({ result: { statusUpdate: {} } })), /more than 50000 events/],
    "floods with bytes": [sse(endless({ result: { padding: "x".repeat(1e6) } })), /more than \d+ bytes/],
    "sends HTML": [() => ({ text: "<h1>Hello</h1>" }), /<h1>/],
    "sends bytes that are not text": [() => ({ text: Buffer.of(0xff, 0xfe, 0) }), /not valid/],
    "sends JSON that is not a response": [() => ({ json: [null] }), /\[null\]/],
    "sends JSON of endless depth": [() => ({ text: `{"result":${"[".repeat(1e6)}${"]".repeat(1e6)}}` }), /\[\[\[/],
    "drops the connection": [() => Promise.reject(new Error()), /hang up/],
  };
  test.for(Object.keys(answers))("when it %s", async (name) => {
    const [answer, actual] = answers[name];
    const options = {
      ...JSON_RPC_V1,
      only: ["stream"],
      tiers: ["prompted"],
      timeoutMs: name === "hangs" ? 3000 : 25_000,
    };
    const report = await runAgainst(around("SendStreamingMessage", answer), options);
    expect(checksWith(report, "fail")).toEqual(["stream.opens"]);
    expect(withStatus(report, "fail")[0].failure.actual).toMatch(actual);
    expect(report.exitCode).toBe(1);
  });

  test("when its answers have the wrong types throughout", async () => {
    const report = await runAgainst(
      sentTask((task) => Object.assign(task, { artifacts: 7, history: [null] })),
      { ...JSON_RPC_V1, tiers: ["prompted"] },
    );
    expect(checksWith(report, "fail")).toContain("wire.schema");
  });

  test("and is given up on when it keeps hanging", async () => {
    let calls = 0;
    const fault = around("*", (call, next) => (calls++ === 0 ? next(call) : never()));
    const report = await runAgainst(fault, {
      ...JSON_RPC_V1,
      only: ["jsonrpc", "version"],
      timeoutMs: 2000,
      concurrency: 10,
    });
    expect(calls).toBeLessThan(25);
    expect(withStatus(report, "could-not-test").map(({ reason }) => reason)).toContain(
      "the interface keeps hanging or flooding",
    );
  });
});

describe("a run that could not test is no pass", () => {
  test("when there is no card", async () => {
    const { url, close } = await listen(async (_, response) => void response.end("Welcome"));
    const report = await runConformance(url).finally(close);
    expect(report.exitCode).toBe(2);
    expect(report.obstacles[0]).toContain(`${url}/.well-known/agent-card.json: not an agent card`);
  });

  test("when the agent wants credentials that the run lacks", async () => {
    const report = await runOn(referenceAgent, { headers: undefined, otherHeaders: undefined });
    expect(report).toMatchObject({ exitCode: 2, messagesSent: 0 });
    expect(report.obstacles[0]).toBe(
      "jsonrpc/1.0 was not tested: the agent wants credentials (--bearer, --api-key or --basic)",
    );
  });

  test("when none of the chosen checks applies", async () => {
    expect((await runOn(referenceAgent, { only: ["tls"] })).exitCode).toBe(2);
    expect((await runOn(referenceAgent, { only: ["signature"] })).exitCode).toBe(2);
  });

  test("and a filter that matches nothing is refused", () =>
    expect(runConformance("http://127.0.0.1:0", { only: ["sned"] })).rejects.toThrow('No check matches "sned"'));
});

describe("credentials", () => {
  test("do not go to another origin that the card names", async () => {
    let calls = 0;
    const elsewhere = await listen(async (_, response) => void response.end(String(++calls)));
    const card = (json) =>
      Object.assign(json, { supportedInterfaces: [{ ...json.supportedInterfaces[0], url: elsewhere.url }] });
    const report = await runAgainst({ card }, JSON_RPC_V1).finally(elsewhere.close);
    expect([calls, report.exitCode]).toEqual([0, 2]);
    expect(report.obstacles[0]).toContain(`--trust ${elsewhere.url}`);
  });

  test("do not follow a redirect of the card", async () => {
    const seen = [];
    const elsewhere = await listen(
      async ({ headers }, response) => void response.writeHead(401).end(String(seen.push(headers.authorization))),
    );
    await runAgainst({ cardCall: () => ({ status: 302, headers: { location: elsewhere.url } }) }, {}).finally(
      elsewhere.close,
    );
    expect([...new Set(seen)]).toEqual([undefined]);
  });

  test("are used for a card that asks for them", async () => {
    const cardCall = (call, next) => (call.headers.authorization ? next(call) : { status: 401 });
    expect((await runAgainst({ cardCall }, { only: ["card.schema"] })).exitCode).toBe(0);
  });

  test("are not in a report, even when the server repeats them", async () => {
    const server = await brokenServer(
      error("*", (each, call) => Object.assign(each, { code: 1, message: call.headers.authorization })),
    );
    const report = await runConformance(server.url, { ...server.options, ...JSON_RPC_V1, tiers: ["passive"] }).finally(
      server.close,
    );
    expect(JSON.stringify(report)).toContain("A2A_AUTHORIZATION");
    expect(JSON.stringify(report)).not.toContain(server.options.headers.authorization.slice("Bearer ".length));
  });
});

test("the tenant that a card names is called, and one that the user names replaces it", async () => {
  const tenants = new Set();
  const fault = {
    ...reply("GetTask", (_, call) => tenants.add(call.json.params.tenant)),
    serve: { tenants: { a: referenceAgent, b: referenceAgent } },
  };
  const server = await brokenServer(fault);
  const options = { ...server.options, versions: ["1.0"], only: ["get", "across.get"] };
  const reports = [
    await runConformance(`${server.url}/a`, options),
    await runConformance(`${server.url}/a`, { ...options, tenant: "b" }),
  ];
  await server.close();
  expect([...tenants]).toEqual(["a", "b"]);
  expect(reports.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
});

test("coverage leaves out the rules of a version or binding that the agent lacks", async () => {
  const applying = async (card) => {
    const { tested, untested, notApplicable } = (await runAgainst({ card }, { only: ["card.schema"] })).coverage;
    return tested + untested + notApplicable;
  };
  const onlyV03 = (json) => delete json.supportedInterfaces;
  expect(await applying(onlyV03)).toBeLessThan(await applying(undefined));
});

test("an agent that is not on this machine is given no loopback webhook", () => {
  expect(listener({ settings: {}, link: { url: "https://agent.example/" } })?.status).toBe("could-not-test");
});

test("every transport is tested over TLS, with the certificate that the user trusts", async () => {
  const options = { only: ["tls.encrypted", "tls.modern", "get"], production: true };
  const trusting = await runOn(referenceAgent, { ...options, tls: { ca: certificate().cert } }, { tls: certificate() });
  expect([shortfallsOf(trusting), trusting.interfaces.length]).toEqual([[], 6]);
  const doubting = await runOn(referenceAgent, options, { tls: certificate() });
  expect(doubting).toMatchObject({ exitCode: 2, obstacles: [expect.stringMatching(/self.signed/)] });
});

describe("the verdict", () => {
  const faulty = (options) =>
    runAgainst(ignores("GetTask", "historyLength"), { ...JSON_RPC_V1, only: ["get.history-*"], ...options });
  const baseline = ["get.history-zero", "get.history-negative jsonrpc/1.0"];

  test("fails on a MUST, unless the baseline has it; and on a SHOULD only when strict", async () => {
    expect((await faulty({})).exitCode).toBe(1);
    expect((await faulty({ baseline })).exitCode).toBe(0);
    expect((await faulty({ baseline, strict: true })).exitCode).toBe(1);
  });

  test("fails on a baseline entry that passes or is unknown, but not on one that was left out", async () => {
    const report = await faulty({ baseline: [...baseline, "get.history-one jsonrpc/1.0", "get.gone", "list.order"] });
    expect(report).toMatchObject({ exitCode: 1, staleBaseline: ["get.history-one jsonrpc/1.0", "get.gone"] });
  });
});
