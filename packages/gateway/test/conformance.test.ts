import { runConformance } from "@a2a-es/conformance";
import { expect, test } from "vitest";
import { start } from "../../node/test/harness.js";
import { as, LOOPBACK, startGateway } from "./harness.js";

test("a fronted reference agent passes the conformance suite on all six interfaces", { timeout: 120_000 }, async () => {
  const upstream = await start(undefined, { push: { ...LOOPBACK, retryMs: 100 } });
  const gateway = await startGateway({ agents: { first: upstream.url, second: upstream.url }, push: LOOPBACK });
  const { supportedInterfaces } = (await gateway.client("first")).card;
  expect(supportedInterfaces).toHaveLength(6);

  const report = await runConformance(`${gateway.url}/agents/first`, {
    headers: as("ada"),
    otherHeaders: as("bob"),
    otherTenant: "second",
    trust: [`http://${supportedInterfaces.at(-1).url}`],
    webhook: { required: true },
    timeoutMs: 30_000,
    concurrency: 48,
  });
  const failed = report.results.filter(({ status }) => status === "fail");
  expect(failed.map((each) => `${each.check} ${each.interface}: ${each.failure.actual}`)).toEqual([]);
  expect(report).toMatchObject({ verdict: "pass", obstacles: [] });
  expect(report.counts.pass).toBeGreaterThan(500);
});
