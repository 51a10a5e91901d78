import { runConformance } from "../src/run/run-conformance.js";
import { brokenServer } from "./broken/proxy.js";

export const JSON_RPC_V1 = { bindings: ["jsonrpc"], versions: ["1.0"] };

/** Runs the suite on the reference agent with a fault, or with none. */
export async function runAgainst(fault, options) {
  const server = await brokenServer(fault);
  return runConformance(server.url, { ...server.options, ...options }).finally(server.close);
}

export const withStatus = (report, status) => report.results.filter((result) => result.status === status);

export const checksWith = (report, status) => [...new Set(withStatus(report, status).map(({ check }) => check))];
