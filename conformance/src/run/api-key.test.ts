import { exec } from "node:child_process";
import { promisify } from "node:util";
import { apiKey, basic } from "@a2a-es/server";
import { expect, onTestFinished, test } from "vitest";
import { checksWith, runOn, shortfallsOf } from "../../test/run.js";
import { check } from "../checks/check.js";
import { lookUp } from "../checks/requests.js";
import { demand } from "../outcomes.js";
import { serveSubject } from "../self-test.js";
import { runConformance } from "./run-conformance.js";

const KEYS = { first: "first-key-0123456789", second: "second+key/0123456789=" };

const runBehind = (scheme, options) =>
  runOn(undefined, { headers: undefined, otherHeaders: undefined, ...options }, { auth: [scheme] });

const failsWith = (text) =>
  check("always.fails", "Calls, and fails", {
    rule: "send-answers",
    run: async (t) => demand(!(await lookUp(t)), "nothing", text),
  });

test.for(["header", "cookie", "query"])("an API key goes in the %s when the card says so", async (place) => {
  const report = await runBehind(apiKey(KEYS, { in: place, parameter: "Agent-Key" }), {
    apiKey: KEYS.first,
    otherApiKey: KEYS.second,
    only: ["auth", "isolation.get-task", "rest", "jsonrpc"],
  });
  expect([shortfallsOf(report), report.interfaces.length]).toEqual([[], 6]);
  expect(checksWith(report, "pass")).toEqual(expect.arrayContaining(["auth.forged", "isolation.get-task"]));
});

test("a key in the query is in no report, and the failure's command still sends it", async () => {
  const options = { apiKey: KEYS.first, checks: [failsWith("something")], bindings: ["rest"], versions: ["1.0"] };
  const { server } = await serveSubject(undefined, { auth: [apiKey(KEYS, { in: "query" })] });
  onTestFinished(() => server.close({ graceMs: 0 }));
  const report = await runConformance(server.url, options);
  expect(JSON.stringify(report)).not.toContain(KEYS.first);
  const [{ reproduce }] = report.results.at(-1).failure.evidence;
  const env = { ...process.env, A2A_API_KEY: KEYS.first, NO_PROXY: "*" };
  expect((await promisify(exec)(reproduce, { shell: "bash", env })).stdout).toContain("TASK_NOT_FOUND");
});

test("a key that the card has no place for stops the run", async () => {
  const report = await runBehind(basic(KEYS), { apiKey: KEYS.first });
  expect(report).toMatchObject({ exitCode: 2, obstacles: [expect.stringContaining("where an API key goes")] });
});

test.for([
  ["password", basic(KEYS), { authorization: `Basic ${btoa(`first:${KEYS.first}`)}` }],
  ["cookie's value", apiKey(KEYS, { in: "cookie", parameter: "sid" }), { cookie: `theme=dark; sid=${KEYS.first}` }],
])("a %s that is repeated on its own is in no report", async ([, scheme, headers]) => {
  const report = await runBehind(scheme, { headers, checks: [failsWith(`Bad: ${KEYS.first}`)], bindings: ["rest"] });
  expect(report.counts.fail).toBe(2);
  expect(JSON.stringify(report)).not.toContain(KEYS.first);
});
