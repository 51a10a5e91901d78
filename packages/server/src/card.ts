// An agent's card: its own words, plus what the server really serves and enforces.
import type { AgentCard, AgentInterface } from "@a2a-es/core";
import { ReadError, readAgentCard } from "@a2a-es/types";
import type { AgentProfile } from "./agent.js";
import type { AuthScheme } from "./auth.js";

const ANY_MEDIA = ["text/plain", "*/*"];

/** What the server contributes to each card. */
export interface Hosting {
  interfaces: AgentInterface[];
  auth: readonly AuthScheme[];
  push: boolean;
}

export function cardOf(profile: AgentProfile, hosting: Hosting, tenant: string | undefined): AgentCard {
  const { name, description, version = "1.0.0", provider, documentationUrl, iconUrl, extensions } = profile;
  const skills = profile.skills ?? [{ id: "default", name, description }];
  const card = {
    name,
    description,
    version,
    provider,
    documentationUrl,
    iconUrl,
    defaultInputModes: profile.inputModes ?? ANY_MEDIA,
    defaultOutputModes: profile.outputModes ?? ANY_MEDIA,
    // Section 5.7 wants at least one skill, and one tag on each.
    skills: skills.map((skill) => ({
      name: skill.id,
      description: skill.name ?? skill.id,
      tags: [skill.id],
      ...skill,
    })),
    capabilities: {
      streaming: profile.streaming !== false,
      pushNotifications: hosting.push,
      extensions,
      extendedAgentCard: profile.extendedCard !== undefined && hosting.auth.length > 0,
    },
  };
  return hostedCard(card, hosting, tenant);
}

/** A card with this server's interfaces and authentication in place of any that it had. */
export function hostedCard(card: object, { interfaces, auth }: Hosting, tenant: string | undefined): AgentCard {
  try {
    return readAgentCard({
      ...card,
      supportedInterfaces: interfaces
        // A 0.3 request has no field for a tenant.
        .filter(({ protocolVersion }) => !tenant || protocolVersion !== "0.3")
        .map((each) => ({ ...each, tenant })),
      securitySchemes: Object.fromEntries(auth.map(({ name, declaration }) => [name, declaration])),
      securityRequirements: auth.map(({ name }) => ({ schemes: { [name]: {} } })),
      signatures: undefined,
    });
  } catch (error) {
    throw error instanceof ReadError ? new TypeError(`The agent's card would be invalid: ${error.message}`) : error;
  }
}
