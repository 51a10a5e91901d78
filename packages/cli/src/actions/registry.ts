import { type AgentPage, type Filter, type RegistryClient, registryClient } from "@a2a-es/gateway/registry";
import type { AgentFlags, ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { secrets as ownSecrets, say } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";
import type { Secrets } from "../output/secrets.js";
import { explainRefusal, warnIfInsecure } from "../remote/command.js";
import { connectOptionsOf } from "../remote/connect-options.js";
import { pages } from "../remote/pages.js";
import { urlOf } from "../remote/reference.js";

interface RegistryFlags extends AgentFlags, Omit<Filter, "q"> {
  query?: string;
  unhealthy?: boolean;
  pageToken?: string;
  all?: boolean;
}

/** A registry has no card to say where credentials go, so each is sent in its usual header. */
export async function registryAt(flags: ConnectionFlags, secrets: Secrets = ownSecrets): Promise<RegistryClient> {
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

export async function listAgents(ref: string | undefined, given: RegistryFlags): Promise<void> {
  const flags = { ...given, agentCard: ref ?? given.agentCard };
  const { query: q, tag, skill, capability, inputMode, outputMode, unhealthy: all } = flags;
  warnIfInsecure(flags);
  const registry = await registryAt(flags);
  const getPage = (pageToken?: string): Promise<AgentPage> =>
    registry.list({ q, tag, skill, capability, inputMode, outputMode, all, pageToken }).catch((error) => {
      throw explainRefusal(error, flags);
    });
  const whole: AgentPage = { agents: [], nextPageToken: "" };
  for await (const { agents, nextPageToken } of pages(getPage, flags.pageToken)) {
    whole.agents.push(...agents);
    whole.nextPageToken = nextPageToken;
    if (!flags.all) break;
  }

  const out = new Printer(flags);
  out.result(whole, () => {
    for (const [index, { name, url, healthy, card }] of whole.agents.entries()) {
      if (index > 0) out.gap();
      out.field("Name", name);
      out.field("URL", url);
      out.field("Description", card.description);
      out.field("Skills", card.skills.map(({ id }) => id).join(", "));
      if (!healthy) out.field("Healthy", "no");
    }
    if (whole.agents.length === 0) say("note", "No agent was found");
    if (whole.nextPageToken) say("note", "There are more agents: add --all to list them");
  });
}
