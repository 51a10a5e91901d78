import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { serve } from "@a2a-es/node";
import { type Agent, bearer } from "@a2a-es/server";
import { openStore } from "../open-store.js";

export interface ServeFlags {
  port: number;
  host: string;
  publicUrl?: string;
  store: string;
  retainDays?: number;
  allowWebhook?: string[];
  bearer?: string[];
  tenant?: string[];
}

export async function serveAgent(module: string | undefined, flags: ServeFlags): Promise<void> {
  const agent = await loadAgent(module);
  const auth = flags.bearer && [bearer(Object.fromEntries(flags.bearer.map(nameAndToken)))];
  const store = await openStore(flags);
  const server = await serve(agent, {
    port: flags.port,
    host: flags.host,
    publicUrl: flags.publicUrl,
    store,
    push: { allow: flags.allowWebhook },
    auth,
    tenants: Object.fromEntries((flags.tenant ?? []).map((name) => [name, agent])),
  }).catch(async (error) => {
    await store.close?.();
    throw error;
  });
  const drain = async (): Promise<void> => {
    await server.close();
    await store.close?.();
    process.exit();
  };
  // A second signal finds no handler, and ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, drain);
  console.log(`listening on ${server.url}`);
}

async function loadAgent(module: string | undefined): Promise<Agent> {
  if (!module) return (await import("@a2a-es/conformance/reference-agent")).referenceAgent;
  const { default: agent } = await import(pathToFileURL(resolve(module)).href);
  if (typeof agent?.handler !== "function")
    throw new Error(`${module} must have an agent as its default export: export default agent(…)`);
  return agent;
}

function nameAndToken(flag: string): [string, string] {
  const [, name, token] = /^([^=]+)=(\S+)$/.exec(flag) ?? [];
  if (!name || !token) throw new Error("--bearer must be NAME=TOKEN");
  return [name, token];
}
