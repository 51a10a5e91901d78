// A 1.0 card for 0.3 readers.
import type { AgentCard, SecurityRequirement, SecurityScheme } from "@a2a-es/core";
import type * as v03 from "@a2a-es/types/v03/jsonrpc";
import { SCHEME_MEMBERS } from "./scheme-types.js";

function mapValues<From, To>(
  record: Record<string, From> | undefined,
  convert: (value: From) => To,
): Record<string, To> | undefined {
  return record && Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
}

/** The device-code flow and `pkceRequired` stay in, as members that a 0.3 reader ignores. */
function writeScheme(scheme: SecurityScheme): v03.SecurityScheme {
  const [type, member] = Object.entries(SCHEME_MEMBERS).find(([, name]) => scheme[name]) ?? [];
  const { location, ...fields } = scheme[member as keyof SecurityScheme] as { location?: string };
  return { type, in: location, ...fields } as v03.SecurityScheme;
}

function writeSecurity(requirements: SecurityRequirement[] | undefined): v03.SecurityRequirement[] | undefined {
  return requirements?.map(({ schemes }) => mapValues(schemes, ({ list = [] }) => list) ?? {});
}

/** Where 0.3 says what 1.0 says elsewhere. Undefined when the card offers no 0.3 interface. */
function oldFields({ supportedInterfaces, capabilities }: AgentCard): Partial<v03.AgentCard> | undefined {
  const interfaces = supportedInterfaces
    .filter(({ protocolVersion }) => protocolVersion === "0.3")
    .map(({ url, protocolBinding }) => ({ url, transport: protocolBinding }));
  const [first] = interfaces;
  return (
    first && {
      protocolVersion: "0.3.0",
      url: first.url,
      preferredTransport: first.transport,
      additionalInterfaces: interfaces,
      supportsAuthenticatedExtendedCard: capabilities.extendedAgentCard,
    }
  );
}

/** One document that 1.0 and 0.3 clients both read, as each ignores the other's fields. */
export function cardForBoth(card: AgentCard): AgentCard & Partial<v03.AgentCard> {
  const old = oldFields(card);
  if (!old) return card as AgentCard & Partial<v03.AgentCard>;
  return {
    ...card,
    ...old,
    securitySchemes: mapValues(card.securitySchemes, (scheme) => ({ ...scheme, ...writeScheme(scheme) })),
    security: writeSecurity(card.securityRequirements),
    skills: card.skills.map((skill) => ({ ...skill, security: writeSecurity(skill.securityRequirements) })),
  } as AgentCard & v03.AgentCard;
}

/** The card with 0.3's fields alone. A signature covers the 1.0 form, so it is left out. */
function oldCard(card: AgentCard, security: (requirements: SecurityRequirement[] | undefined) => unknown): object {
  const { supportedInterfaces, securityRequirements, signatures, capabilities, skills, ...shared } = card;
  const { extendedAgentCard, ...oldCapabilities } = capabilities;
  return {
    ...shared,
    ...oldFields(card),
    capabilities: oldCapabilities,
    security: security(securityRequirements),
    skills: skills.map(({ securityRequirements: own, ...skill }) => ({ ...skill, security: security(own) })),
  };
}

export function writeJsonCard(card: AgentCard): v03.AgentCard {
  return {
    ...oldCard(card, writeSecurity),
    securitySchemes: mapValues(card.securitySchemes, writeScheme),
  } as v03.AgentCard;
}

/** 0.3's protobuf has no device-code flow, so such a scheme keeps its name and metadata URL but lists no flow. */
export function writeProtoCard(card: AgentCard): object {
  const securitySchemes = mapValues(card.securitySchemes, (scheme) =>
    scheme.oauth2SecurityScheme?.flows.deviceCode
      ? { oauth2SecurityScheme: { ...scheme.oauth2SecurityScheme, flows: undefined } }
      : scheme,
  );
  return { ...oldCard(card, (requirements) => requirements), securitySchemes };
}
