import { signedBy } from "@a2a-es/core/signing";
import { type AgentOptions, type GatewayOptions, nameProblem, serveGateway } from "@a2a-es/gateway";
import { type Auth, apiKey, bearer, jwt, managedTokens } from "@a2a-es/server";
import { CliError } from "../errors.js";
import { openStore } from "../open-store.js";
import { nameAndToken, runUntilStopped } from "../serving/process.js";
import { type AuthConfig, type GatewayConfig, readGatewayConfig } from "./gateway-config.js";

export interface GatewayFlags {
  agent?: string[];
  config?: string;
  port?: number;
  host?: string;
  publicUrl?: string;
  store?: string;
  retainDays?: number;
  bearer?: string[];
  tokens?: boolean;
  allowAgent?: string[];
  allowWebhook?: string[];
}

export async function runGateway(flags: GatewayFlags): Promise<void> {
  const { agent, config: file, bearer, tokens, allowAgent, allowWebhook, ...plain } = flags;
  const config = { port: 3000, store: "sqlite:a2a-es.sqlite", ...(file && readGatewayConfig(file)), ...plain };
  if ((tokens || config.auth?.tokens || config.registry?.auth?.tokens) && config.store === "memory")
    throw new CliError("USAGE", "Managed tokens need a durable store");
  const options = optionsOf(config, flags);
  const store = await openStore(config);
  await runUntilStopped(serveGateway({ ...options, store }), store);
}

function optionsOf(config: GatewayConfig, flags: GatewayFlags): Omit<GatewayOptions, "store"> {
  const { auth = {}, registry: { signedBy: keys, ...registry } = {}, push = {}, agents = {} } = config;
  const ofFile = Object.entries(agents).map(([name, each]): [string, AgentOptions] => {
    const { headers, trustedOrigins, transport, timeoutMs, ...rest } = each;
    return [name, { ...rest, client: { headers, trustedOrigins, transport, timeoutMs } }];
  });
  const tokens = flags.bearer ? { ...auth.bearer, ...Object.fromEntries(flags.bearer.map(nameAndToken)) } : auth.bearer;
  return {
    ...config,
    agents: Object.fromEntries([...ofFile, ...agentsIn(flags.agent ?? [])]),
    auth: authOf({ ...auth, bearer: tokens, tokens: flags.tokens ?? auth.tokens }),
    push: push && { allow: [...(push.allow ?? []), ...(flags.allowWebhook ?? [])] },
    registry: {
      ...registry,
      auth: registry.auth && authOf(registry.auth),
      allow: [...(registry.allow ?? []), ...(flags.allowAgent ?? [])],
      verify: keys && signedBy(...keys),
    },
  };
}

function authOf(config: AuthConfig): Auth {
  return [
    config.bearer && bearer(config.bearer),
    config.apiKey && apiKey(config.apiKey),
    config.jwt && jwt(config.jwt),
    config.tokens ? managedTokens({ name: "token" }) : undefined,
  ].filter((scheme) => scheme !== undefined);
}

function agentsIn(flags: string[]): Map<string, AgentOptions> {
  const agents = new Map<string, AgentOptions>();
  for (const flag of flags) {
    const [, name, url = ""] = /^([^=]+)=(https?:\/\/.+)$/i.exec(flag) ?? [];
    if (!name || !URL.canParse(url))
      throw new CliError("USAGE", "--agent must be NAME=URL, such as billing=http://10.0.0.5:3000");
    const problem = agents.has(name) ? "it is given twice" : nameProblem(name);
    if (problem) throw new CliError("USAGE", `--agent ${name}: ${problem}`);
    agents.set(name, { url });
  }
  return agents;
}
