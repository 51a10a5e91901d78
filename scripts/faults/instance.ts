// One instance of the fault run, in a process of its own. The tenant "again" has an agent that may be run again.
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { serve } from "@a2a-es/node";
import { agent } from "@a2a-es/server";
import { postgresStore } from "@a2a-es/store-sql";

const [url = "", leaseMs] = process.argv.slice(2);
const quiet = (): void => {};
// Outages are expected here. Any other error is a finding.
const error = (message: string, fields?: Record<string, unknown>): void => {
  if (message !== "The store is out of reach") process.send?.({ error: `${message}: ${fields?.error}` });
};
const logger = { info: quiet, warn: quiet, error };

const store = await postgresStore(url, { leaseMs: Number(leaseMs), pollMs: 200, logger });
const server = await serve(referenceAgent, {
  store,
  logger,
  tenants: { again: agent({ ...referenceAgent.profile, rerun: true }, referenceAgent.handler) },
  push: { allow: ["127.0.0.1"], timeoutMs: 1000, retryMs: 50 },
});

process.on("SIGTERM", async () => {
  await server.close({ graceMs: 200 });
  await store.close();
  process.exit();
});
process.on("disconnect", () => process.exit());
process.send?.({ url: server.url });
