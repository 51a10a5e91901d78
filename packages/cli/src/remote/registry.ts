// A gateway's registry, from a command line's options.
import { type RegistryClient, registryClient, type Search } from "@a2a-es/gateway/registry";
import type { ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import type { Secrets } from "../output/secrets.js";
import { connectOptionsOf } from "./connect-options.js";
import { agentKey, urlOf } from "./reference.js";

export interface Listing {
  agents: { name: string; url: string; description: string; skills: string[] }[];
  more: boolean;
}

/** A registry has no card to say where credentials go, so each is sent in its usual header. */
export async function registryAt(flags: ConnectionFlags, secrets: Secrets): Promise<RegistryClient> {
  const url = urlOf(flags);
  if (!/^https?:/.test(url) || !URL.canParse(url)) throw new CliError("USAGE", "A gateway is named by its URL");
  const { headers: given, tls } = await connectOptionsOf(flags, secrets);
  const { bearer, apiKey, basic, timeout: timeoutMs } = flags;
  const headers = {
    ...given,
    ...(basic && { authorization: `Basic ${Buffer.from(basic).toString("base64")}` }),
    ...(bearer && { authorization: `Bearer ${bearer.trim()}` }),
    ...(apiKey && { "x-api-key": apiKey.trim() }),
  };
  return registryClient(url, { headers, tls, timeoutMs });
}

/** Agents to choose among. The credentials will go to them, so their URLs are under the one that the user named. */
export async function agentsAt(flags: ConnectionFlags, secrets: Secrets, search: Search): Promise<Listing> {
  const page = await (await registryAt(flags, secrets)).list(search);
  const agents = page.agents.map(({ name, card }) => ({
    name,
    url: `${agentKey(flags).replace(/\/registry$/, "")}/agents/${encodeURIComponent(name)}`,
    description: card.description,
    skills: card.skills.map(({ id }) => id),
  }));
  return { agents, more: Boolean(page.nextPageToken) };
}
