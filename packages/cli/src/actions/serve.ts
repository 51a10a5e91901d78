import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { serve } from "@a2a-es/node";
import { type Agent, bearer, memoryStore, type TaskStore } from "@a2a-es/server";

export interface ServeFlags {
  port: number;
  host: string;
  publicUrl?: string;
  store: string;
  bearer?: string[];
  tenant?: string[];
}

export async function serveAgent(module: string | undefined, flags: ServeFlags): Promise<void> {
  const agent = await loadAgent(module);
  const server = await serve(agent, {
    port: flags.port,
    host: flags.host,
    publicUrl: flags.publicUrl,
    store: openStore(flags.store),
    auth: flags.bearer && [bearer(Object.fromEntries(flags.bearer.map(nameAndToken)))],
    tenants: Object.fromEntries((flags.tenant ?? []).map((name) => [name, agent])),
  });
  console.log(`listening on ${server.url}`);
  // A second signal finds no handler, and ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => server.close().then(() => process.exit()));
}

async function loadAgent(module: string | undefined): Promise<Agent> {
  if (!module) return (await import("@a2a-es/conformance/reference-agent")).referenceAgent;
  const { default: agent } = await import(pathToFileURL(resolve(module)).href);
  if (typeof agent?.handler !== "function")
    throw new Error(`${module} must have an agent as its default export: export default agent(…)`);
  return agent;
}

function openStore(name: string): TaskStore {
  if (name !== "memory") throw new Error("--store must be memory");
  return memoryStore();
}

function nameAndToken(flag: string): [string, string] {
  const [, name, token] = /^([^=]+)=(\S+)$/.exec(flag) ?? [];
  if (!name || !token) throw new Error("--bearer must be NAME=TOKEN");
  return [name, token];
}
