import { serve } from "@a2a-es/node";
import { type Agent, bearer, managedTokens } from "@a2a-es/server";
import { CliError } from "../errors.js";
import { openStore } from "../open-store.js";
import { nameAndToken, runUntilStopped } from "../serving/process.js";

export interface ServeFlags {
  port: number;
  host: string;
  publicUrl?: string;
  store: string;
  retainDays?: number;
  allowWebhook?: string[];
  cors?: string[];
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
  const starting = serve(agent, {
    port: flags.port,
    host: flags.host,
    publicUrl: flags.publicUrl,
    store,
    push: { allow: flags.allowWebhook },
    cors: flags.cors && { origins: flags.cors },
    auth,
    tenants: Object.fromEntries((flags.tenant ?? []).map((name) => [name, agent])),
  });
  await runUntilStopped(starting, store);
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
