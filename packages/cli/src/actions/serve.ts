import { serve } from "@a2a-es/node";
import { type Agent, bearer, managedTokens } from "@a2a-es/server";
import { CliError } from "../errors.js";
import { openStore } from "../open-store.js";

export interface ServeFlags {
  port: number;
  host: string;
  publicUrl?: string;
  store: string;
  retainDays?: number;
  allowWebhook?: string[];
  bearer?: string[];
  tokens?: boolean;
  tenant?: string[];
  exec?: string;
  name?: string;
  description?: string;
}

export async function serveAgent(module: string | undefined, flags: ServeFlags): Promise<void> {
  const agent = await agentToServe(module, flags);
  if (flags.tokens && flags.store === "memory") throw new CliError("USAGE", "--tokens needs a durable store");
  const auth = [
    ...(flags.bearer ? [bearer(Object.fromEntries(flags.bearer.map(nameAndToken)))] : []),
    ...(flags.tokens ? [managedTokens({ name: "token" })] : []),
  ];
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
    if (error.code !== "EADDRINUSE") throw error;
    throw new CliError("INTERNAL", `Port ${flags.port} is in use`, "Choose another with --port; 0 picks a free one");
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

async function agentToServe(module: string | undefined, { exec, name, description }: ServeFlags): Promise<Agent> {
  if (exec !== undefined) {
    if (module || !exec.trim())
      throw new CliError("USAGE", "--exec takes a whole command line in quotes, and no module");
    return (await import("../serving/exec-agent.js")).execAgent({ command: exec, name, description });
  }
  if (name || description) throw new CliError("USAGE", "--name and --description go with --exec");
  if (module) return (await import("../serving/load-agent.js")).loadAgent(module);
  return (await import("@a2a-es/conformance/reference-agent")).referenceAgent;
}

function nameAndToken(flag: string): [string, string] {
  const [, name, token] = /^([^=]+)=(\S+)$/.exec(flag) ?? [];
  if (!name || !token) throw new CliError("USAGE", "--bearer must be NAME=TOKEN");
  return [name, token];
}
