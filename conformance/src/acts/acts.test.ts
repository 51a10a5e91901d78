import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { around } from "../../test/broken/kinds.js";
import { JSON_RPC_V1, runAgainst } from "../../test/run.js";
import { mismatchIn } from "./assertions.js";
import { loadActs } from "./load.js";

const NAMED_WEBHOOK = "http://127.0.0.1:0/named-by-the-test";

async function load(text, name = "") {
  const folder = await mkdtemp(join(tmpdir(), "a2a-acts-"));
  await writeFile(join(folder, "own.acts.yaml"), text);
  return loadActs(join(folder, name)).finally(() => rm(folder, { recursive: true }));
}

async function run(steps, { fault = {}, ...fields } = {}) {
  const tests = [
    {
      id: "T-1",
      name: "A test",
      level: "must",
      steps: steps.map((step, index) => ({ id: `s${index}`, ...step })),
      ...fields,
    },
  ];
  const yaml = stringify({
    acts_version: "1.0",
    spec_version: "1.0",
    variables: { word: "echo", place: "{{baseUrl}}", hook: { url: NAMED_WEBHOOK } },
    suites: [{ id: "own", tests }],
  });
  const checks = await load(`\ufeff${yaml.replaceAll("\n", "\r\n")}`);
  const { results } = await runAgainst(fault, { ...JSON_RPC_V1, checks });
  return results.find(({ check }) => check === "own.T-1");
}

const say = (text, more = {}) => ({
  operation: "send_message",
  params: { message: { role: "ROLE_USER", parts: [{ text }] }, ...more },
});
const made = { ...say("{{word}} this"), capture: { id: "task.id" } };
const streamed = (expect_stream) => ({ ...say("chunks 2"), operation: "send_streaming_message", expect_stream });
const missing = (expect_error) => ({ operation: "get_task", params: { id: "{{$uuid}}" }, expect_error });
const parts = (quantifier, source = "{{s0.response}}") => ({
  assertion: {
    source,
    [quantifier]: { path: "task.artifacts[*].parts[*]", match: { text: "echo this" } },
  },
});
const polled = (until) => [
  { ...say("sleep 50", { configuration: { returnImmediately: true } }), capture: { id: "task.id" } },
  {
    operation: "get_task",
    params: { id: "{{s0.id}}" },
    repeat: { until, delay_ms: 40, max_attempts: until.includes("FAILED") ? 2 : 200 },
  },
];
const raw = (code) => ({
  raw: { method: "POST", path: "/", headers: { "Content-Type": "application/json" }, body_raw: "{" },
  expect: { body: { error: { code } } },
});

test.for([
  [
    "a captured value",
    [made, { operation: "get_task", params: { id: "{{s0.id}}" }, expect: { body: { id: "{{s0.id}}" } } }],
    [made, { operation: "get_task", params: { id: "{{s0.id}}" }, expect: { body: { id: "other" } } }],
  ],
  ["an error", [missing({ error_type: "TaskNotFoundError" })], [missing({ error_type: "InvalidParamsError" })]],
  ["a collection", [made, parts("any"), parts("all")], [made, parts("none")]],
  ["a source without braces", [made, parts("any", "s0.response")], [made, parts("none", "s0.response")]],
  [
    "a variable that names another",
    [{ assertion: { source: "{{place}}", match: { starts_with: "http" } } }],
    [{ assertion: { source: "{{place}}", match: { contains: "baseUrl" } } }],
  ],
  ["a count of events", [streamed({ min_count: 3, ordering: "monotonic_state" })], [streamed({ max_count: 2 })]],
  [
    "an event",
    [streamed({ events: [{ match: "any_position", artifact_update: { append: true } }] })],
    [streamed({ events: [{ index: 0, artifact_update: { exists: true } }] })],
  ],
  [
    "polling",
    polled("status.state == TASK_STATE_COMPLETED"),
    polled("status.state in [TASK_STATE_FAILED, TASK_STATE_REJECTED]"),
  ],
  ["a raw step", [raw(-32700)], [raw(-32600)]],
])("%s passes when it holds, and fails when it does not", async ([, holding, broken]) => {
  expect(await run(holding)).toMatchObject({ status: "pass" });
  expect(await run(broken)).toMatchObject({ status: "fail" });
});

test.for([
  ["client_response", [{ client_response: {}, expect_parsed: {} }], {}],
  ["runner_requirements", [made], { runner_requirements: ["concurrent_streams"] }],
  ["teleport", [{ operation: "teleport" }], {}],
  ["expect_headers", [{ ...made, expect_headers: {} }], {}],
  ["in quotes", [{ ...made, expect: { status: "200" } }], {}],
  ["matches", [made, { assertion: { source: "{{s0.response}}", none: { path: "task", matches: {} } } }], {}],
  ["nowhere", [say("{{nowhere}}")], {}],
])("%s is reported, not passed", async ([name, steps, fields]) => {
  expect(await run(steps, fields)).toMatchObject({ status: "could-not-test", reason: expect.stringContaining(name) });
});

test("an unmet precondition makes a test not applicable", async () => {
  expect((await run([made], { preconditions: { capabilities: { streaming: false } } })).status).toBe("not-applicable");
});

test.for([{ url: NAMED_WEBHOOK }, "{{hook}}"])("the webhook %j is replaced by the suite's listener", async (config) => {
  const urls = [];
  const fault = around(
    "CreateTaskPushNotificationConfig",
    (call, next) => urls.push(call.json.params.url) && next(call),
  );
  const create = {
    operation: "create_push_config",
    params: { taskId: "{{s0.id}}", pushNotificationConfig: config },
    expect: { body: { url: NAMED_WEBHOOK } },
  };
  expect((await run([made, create], { fault })).status).toBe("pass");
  expect(urls).toEqual([expect.stringMatching(/^http:\/\/127\.0\.0\.1:[1-9]\d*\/[\da-f-]{36}$/)]);
});

const FILE = `spec_version: "1.0"
suites:
  - id: own
    tests:
      - { id: X, name: café, level: must, transport: rest, steps: [{ id: a, operation: get_agent_card }] }
`;

test.for(["\n", "\r\n", "\r"])("a file named by itself, with the line end %j", async (end) => {
  const [check] = await load(FILE.replaceAll("\n", end), "own.acts.yaml");
  expect(check.title).toBe("café");
  expect(["jsonrpc", "rest"].filter((binding) => check.on({ binding }))).toEqual(["rest"]);
});

test.for([
  ["own.acts.yaml: ", "suites: ["],
  ['the test "X" needs an id, a level and steps', FILE.replace("level: must, ", "")],
  ['the suite "own" needs an id and tests', FILE.replace("tests", "test")],
  ['names the transport "REST"', FILE.replace("rest", "REST")],
  ["utf-8", Buffer.from(FILE, "latin1")],
])("a bad file is refused with %j", async ([cause, text]) => {
  await expect(load(text)).rejects.toThrow(cause);
});

test("stopping the run ends a step's delay", async () => {
  const checks = await load(FILE.replace("id: a,", "id: a, delay_ms: 3600000,"));
  const stop = new AbortController();
  const [{ run: steps }] = checks;
  checks[0].run = (t) => Promise.all([steps(t), stop.abort()]);
  expect((await runAgainst({}, { checks, signal: stop.signal })).verdict).toBe("could-not-run");
});

test.for([
  [{ type: "array" }, [], {}],
  [{ exists: true }, null, undefined],
  [{ absent: true }, undefined, ""],
  [{ contains: "b" }, "abc", "ac"],
  [{ matches: "^a.c$" }, "abc", "abcd"],
  [{ starts_with: "a", ends_with: "c" }, "abc", "abd"],
  [{ gt: 1, lte: 2 }, 2, 1],
  [{ gte: 1, lt: 2 }, 1, 2],
  [{ count: 1 }, [0], []],
  [{ count_gte: 1, count_lte: 1 }, [0], [0, 0]],
  [{ one_of: [1, "a"] }, "a", "1"],
  [{ all_of: [{ type: "string" }, { not: "a" }] }, "b", "a"],
  [{ items: { id: { exists: true } } }, [{ id: 1 }], [{ id: 1 }, {}]],
  [{ type: { type: "string" } }, { type: "a field of that name" }, {}],
  [[{ a: 1 }], [{ a: 1 }, {}], [{}, { a: 1 }]],
])("the assertion %j", ([assertion, good, bad]) => {
  expect(mismatchIn(good, assertion)).toBeUndefined();
  expect(mismatchIn(bad, assertion)).toBeDefined();
});
