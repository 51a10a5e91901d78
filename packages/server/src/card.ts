// An agent's card: its own words, plus what the server really serves and enforces.
import type { AgentCard, AgentInterface, SecurityRequirement } from "@a2a-es/core";
import { ReadError, readAgentCard } from "@a2a-es/types";
import type { AgentProfile } from "./agent.js";
import type { Alternatives } from "./auth/scheme.js";
import { operationScopes } from "./auth/scopes.js";

export const ANY_MEDIA = ["text/plain", "*/*"];

/** What the server contributes to each card. */
export interface Hosting {
  /** The agent's public URL, with no slash at its end. */
  base: string;
  grpcAddress: string | undefined;
  tenantGrpcAddress?(tenant: string): string | undefined;
  versions: readonly string[];
  auth: Alternatives;
  push: boolean;
  /** With tenants, a caller that its credential routes learns its own agent's card as the extended one. */
  hasTenants: boolean;
  /** Adds the server's signatures, if it has keys. */
  sign<Card extends object>(card: Card): Promise<Card>;
}

export function cardOf(profile: AgentProfile, hosting: Hosting, tenant: string | undefined): AgentCard {
  const { name, description, version = "1.0.0", provider, documentationUrl, iconUrl, extensions } = profile;
  const { auth } = hosting;
  const skills = profile.skills ?? [{ id: "default", name, description }];
  const toSend = operationScopes(profile.scopes, "sendMessage");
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
      securityRequirements: skill.scopes?.length ? requirementsOf(auth, [...toSend, ...skill.scopes]) : undefined,
    })),
    capabilities: {
      streaming: profile.streaming !== false,
      pushNotifications: hosting.push,
      extensions,
      extendedAgentCard: auth.length > 0 && (profile.extendedCard !== undefined || hosting.hasTenants),
    },
  };
  // Enough to send a message and follow its task.
  return hostedCard(card, hosting, tenant, [...toSend, ...operationScopes(profile.scopes, "getTask")]);
}

/** A card with this server's interfaces and authentication in place of any that it had. */
export function hostedCard(
  card: object,
  hosting: Hosting,
  tenant: string | undefined,
  scopes: string[] = [],
): AgentCard {
  try {
    return readAgentCard({
      ...card,
      supportedInterfaces: interfacesOf(hosting, tenant),
      securitySchemes: Object.fromEntries(hosting.auth.flat().map(({ name, declaration }) => [name, declaration])),
      securityRequirements: requirementsOf(hosting.auth, scopes),
      signatures: undefined,
    });
  } catch (error) {
    throw error instanceof ReadError ? new TypeError(`The agent's card would be invalid: ${error.message}`) : error;
  }
}

function requirementsOf(auth: Alternatives, scopes: string[]): SecurityRequirement[] {
  const list = [...new Set(scopes)];
  const requirements = auth.map((schemes) => ({
    schemes: Object.fromEntries(schemes.map(({ name }, index) => [name, index === schemes.length - 1 ? { list } : {}])),
  }));
  // Two sources of bearer tokens are one scheme to a caller.
  return [...new Map(requirements.map((each) => [JSON.stringify(each), each])).values()];
}

function interfacesOf(hosting: Hosting, tenant: string | undefined): AgentInterface[] {
  const { base, versions } = hosting;
  return versions.flatMap((protocolVersion) => {
    // A 0.3 request has no field for a tenant, so it goes in the URL; and a gRPC address has no path to put it in.
    const inPath = tenant !== undefined && protocolVersion === "0.3";
    const url = inPath ? `${base}/${encodeURIComponent(tenant)}` : base;
    const grpcAddress = inPath ? hosting.tenantGrpcAddress?.(tenant) : hosting.grpcAddress;
    const addresses = Object.entries({
      JSONRPC: url,
      "HTTP+JSON": url,
      ...(grpcAddress && { GRPC: grpcAddress }),
    });
    return addresses.map(([protocolBinding, url]) => ({
      url,
      protocolBinding,
      protocolVersion,
      tenant: inPath ? undefined : tenant,
    }));
  });
}
