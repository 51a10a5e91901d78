// One server under test, in a process of its own. It reports its URL, and then its CPU time and memory on request.
import type { ServerSpec, Usage } from "./server.js";

const spec: ServerSpec = JSON.parse(process.argv[2] ?? "");

async function listen(): Promise<string> {
  if (spec.side === "peer") return (await (await import("../peers/sdk-server.js")).serveSdk()).url;
  const { referenceAgent } = await import("@a2a-es/conformance/reference-agent");
  const { serve } = await import("@a2a-es/node");
  const { memoryStore } = await import("@a2a-es/server");
  return (await serve(referenceAgent, { store: memoryStore() })).url;
}

process.on("message", (request: "cpu" | "memory") => {
  if (request === "memory") globalThis.gc?.();
  const { user, system } = process.cpuUsage();
  process.send?.({ cpu: user + system, rss: process.memoryUsage.rss() } satisfies Usage);
});
process.on("disconnect", () => process.exit());
process.send?.(await listen());
