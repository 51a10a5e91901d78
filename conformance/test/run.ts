import { runConformance } from "../src/run/run-conformance.js";
import { serveSubject } from "../src/self-test.js";
import { brokenServer } from "./broken/proxy.js";

export const JSON_RPC_V1 = { bindings: ["jsonrpc"], versions: ["1.0"] };

/** Runs the suite on the reference agent with a fault, or with none. */
export async function runAgainst(fault, options) {
  const server = await brokenServer(fault);
  return runConformance(server.url, { ...server.options, ...options }).finally(server.close);
}

/** Runs it on any agent, with no proxy between. */
export async function runOn(subject, options = {}, overrides = {}) {
  const { server, options: own } = await serveSubject(subject, overrides);
  return runConformance(server.url, { ...own, ...options }).finally(() => server.close({ graceMs: 0 }));
}

export const withStatus = (report, status) => report.results.filter((result) => result.status === status);

export const checksWith = (report, status) => [...new Set(withStatus(report, status).map(({ check }) => check))];

/** What failed or went untested. On a busy machine, a task of one second can end before a subscriber reaches it. */
export const shortfallsOf = (report) =>
  report.results.filter(
    ({ status, reason }) =>
      status === "fail" || (status === "could-not-test" && !reason.includes("before the suite could subscribe")),
  );
