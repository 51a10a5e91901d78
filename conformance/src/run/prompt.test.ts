import { A2AError, agent } from "@a2a-es/server";
import { expect, test } from "vitest";
import { rateLimited } from "../../test/broken/protocol-faults.js";
import { checksWith, JSON_RPC_V1, runAgainst, runOn, withStatus } from "../../test/run.js";

const profile = { name: "Forecaster", description: "Tells the weather" };
const NO_SCRIPTS = { tiers: ["passive", "prompted"], skip: ["isolation", "tenant"] };

const takesJson = agent({ ...profile, inputModes: ["application/json"] }, async function* () {
  yield "Sunny";
});

test("an agent that takes only JSON is given a JSON prompt as data", async () => {
  const report = await runOn(takesJson, { ...NO_SCRIPTS, prompt: '{"city":"Oslo"}' });
  expect([withStatus(report, "fail"), report.exitCode]).toEqual([[], 0]);
  expect(checksWith(report, "pass")).toContain("stream.agrees-with-get");
});

const picky = agent(profile, () => {
  throw new A2AError("INVALID_PARAMS", "Name a city");
});

test.for([
  ["give JSON as --prompt", takesJson],
  ["try another --prompt", picky],
])("a refused prompt is neither a failure nor a pass, and the run says: %s", async ([remedy, subject]) => {
  const report = await runOn(subject, NO_SCRIPTS);
  expect(withStatus(report, "fail")).toEqual([]);
  expect(report).toMatchObject({ exitCode: 2, obstacles: [expect.stringContaining(remedy)] });
  expect((await runOn(subject, { ...JSON_RPC_V1, tiers: ["passive"] })).exitCode).toBe(0);
});

test("a run that a rate limit cuts short is no pass, and blames nothing else", async () => {
  const report = await runAgainst(rateLimited({}), { ...JSON_RPC_V1, only: ["card", "not-found", "subscribe"] });
  const reasons = new Set(withStatus(report, "could-not-test").map(({ reason }) => reason));
  expect([report.exitCode, ...reasons]).toEqual([2, expect.stringContaining("limiting the rate")]);
});
