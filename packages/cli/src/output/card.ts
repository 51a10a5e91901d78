import type { AgentCard } from "@a2a-es/core";
import { requirementSummary, schemeSummary } from "../words.js";
import type { Printer } from "./printer.js";

export function printCard(out: Printer, card: AgentCard): void {
  const { capabilities, provider } = card;
  const yesOrNo = (flag: boolean | undefined): string => (flag ? "yes" : "no");
  out.field("Name", card.name);
  out.field("Description", card.description);
  out.field("Version", card.version);
  out.field("Provider", provider && `${provider.organization} ${provider.url}`.trim());
  out.field("Documentation", card.documentationUrl);
  out.field("Streaming", yesOrNo(capabilities.streaming));
  out.field("Push notifications", yesOrNo(capabilities.pushNotifications));
  out.field("Extended card", yesOrNo(capabilities.extendedAgentCard));
  for (const { uri, required } of capabilities.extensions ?? [])
    out.field("Extension", required ? `${uri} (required)` : uri);
  for (const { protocolBinding, protocolVersion, url, tenant } of card.supportedInterfaces)
    out.field("Interface", `${protocolBinding} ${protocolVersion} ${url}${tenant ? ` (tenant ${tenant})` : ""}`);
  for (const [name, scheme] of Object.entries(card.securitySchemes ?? {}))
    out.field("Security scheme", `${name}: ${schemeSummary(scheme)}`);
  out.field("Security required", requirementSummary(card));
  out.field("Input modes", card.defaultInputModes.join(", "));
  out.field("Output modes", card.defaultOutputModes.join(", "));
  for (const skill of card.skills) {
    out.field("Skill", `${skill.name} (${skill.id}): ${skill.description}`);
    out.detail("Tags", skill.tags.join(", "));
    for (const example of skill.examples ?? []) out.detail("Example", example);
  }
}
