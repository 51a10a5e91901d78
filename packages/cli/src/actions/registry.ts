import type { AgentPage, Filter } from "@a2a-es/gateway/registry";
import type { AgentFlags } from "../commands/shared.js";
import { say, secrets } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";
import { explainRefusal, warnIfInsecure } from "../remote/command.js";
import { pages } from "../remote/pages.js";
import { registryAt } from "../remote/registry.js";

interface RegistryFlags extends AgentFlags, Omit<Filter, "q"> {
  query?: string;
  unhealthy?: boolean;
  pageToken?: string;
  all?: boolean;
}

export async function listAgents(ref: string | undefined, given: RegistryFlags): Promise<void> {
  const flags = { ...given, agentCard: ref ?? given.agentCard };
  const { query: q, tag, skill, capability, inputMode, outputMode, unhealthy: all } = flags;
  warnIfInsecure(flags);
  const registry = await registryAt(flags, secrets);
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
