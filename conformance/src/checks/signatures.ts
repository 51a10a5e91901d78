// Signed cards (section 8.4).
import { AgentCardSchema } from "@a2a-es/proto";
import type { DescField, DescMessage } from "@bufbuild/protobuf";
import canonicalize from "canonicalize";
import { createLocalJWKSet, errors, flattenedVerify, type JSONWebKeySet } from "jose";
import { requiredFields } from "../dialects/v1.js";
import { type Fields, fieldsOf, isFields, listOf, parseJson } from "../json.js";
import { cannotTest, demand, demandEqual, messageOf, notApplicable } from "../outcomes.js";
import { isLoopback } from "../run/credentials.js";
import { type CardTester, cardCheck } from "./check.js";

/** Each may send the suite to fetch keys. */
const MAX_SIGNATURES = 10;

interface Signature {
  jws: { protected: string; signature: string };
  header: Fields;
}

function signaturesOf({ card }: CardTester): Signature[] {
  const signatures = listOf(card.json.signatures).slice(0, MAX_SIGNATURES);
  if (signatures.length === 0) notApplicable("the card is not signed");
  return signatures.map((each) => ({
    jws: { protected: String(each.protected), signature: String(each.signature) },
    header: fieldsOf(parseJson(Buffer.from(String(each.protected), "base64url").toString())),
  }));
}

function isEmpty(value: unknown): boolean {
  return value === "" || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

/**
 * Section 8.4.1: a default is left out, unless its field is required or tracks presence. The official SDKs leave out an
 * empty required field too, which loses nothing. Any other value that they leave out is one that nobody has signed.
 */
function withoutDefaults(json: unknown, type: DescMessage | undefined, keepRequired: boolean): unknown {
  if (!type || !isFields(json) || type.typeName.startsWith("google.protobuf.")) return json;
  const required = requiredFields(type.name);
  const members = Object.entries(json).flatMap(([name, value]) => {
    const field = type.fields.find(({ jsonName }) => jsonName === name);
    if (!field) return [[name, value]];
    const tracksPresence = field.proto.proto3Optional || field.fieldKind === "message";
    const keepsDefault = required.includes(name) ? keepRequired : tracksPresence;
    const inner = within(value, field, keepRequired);
    return value === null || (!keepsDefault && (isEmpty(inner) || !inner)) ? [] : [[name, inner]];
  });
  return Object.fromEntries(members);
}

function within(value: unknown, { fieldKind, message }: DescField, keepRequired: boolean): unknown {
  const trimmed = (item: unknown): unknown => withoutDefaults(item, message, keepRequired);
  if (Array.isArray(value)) return value.map(trimmed);
  if (fieldKind !== "map") return trimmed(value);
  return Object.fromEntries(Object.entries(fieldsOf(value)).map(([key, item]) => [key, trimmed(item)]));
}

async function keysFor({ header }: Signature, { settings, get }: CardTester): Promise<JSONWebKeySet> {
  if (settings.jwks) return settings.jwks;
  if (!/^https?:/.test(String(header.jku))) cannotTest("a signature names no jku, so it needs its keys (--jwks)");
  const keys = parseJson((await get(String(header.jku))).response?.body ?? "");
  demand(Array.isArray(fieldsOf(keys).keys), "a JSON Web Key Set at the signature's jku", keys);
  return keys as JSONWebKeySet;
}

async function verify(signature: Signature, t: CardTester): Promise<void> {
  const keys = createLocalJWKSet(await keysFor(signature, t));
  const { signatures: _, ...content } = t.card.json;
  const attempts = [true, false].map(async (keepRequired) => {
    const form = withoutDefaults(content, AgentCardSchema, keepRequired);
    const payload = Buffer.from(canonicalize(form) ?? "").toString("base64url");
    return flattenedVerify({ ...signature.jws, payload }, keys);
  });
  const error = await Promise.any(attempts).then(
    () => undefined,
    (all: AggregateError) => all.errors[0],
  );
  if (error instanceof errors.JWKSNoMatchingKey && t.settings.jwks)
    cannotTest(`--jwks has no key ${signature.header.kid}`);
  demand(!error, "a signature that verifies", messageOf(error), t.card.exchange);
}

export const signatureChecks = [
  cardCheck("signature.header", "Each signature's protected header has alg and kid", {
    rule: "signature-header",
    run(t) {
      for (const { header } of signaturesOf(t)) {
        const complete = typeof header.alg === "string" && header.alg !== "none" && typeof header.kid === "string";
        demand(complete, "a protected header with an algorithm and a key id", header);
      }
    },
  }),
  cardCheck("signature.base64url", "Each signature and its header are in base64url", {
    rule: "signature-header",
    run(t) {
      for (const text of signaturesOf(t).flatMap(({ jws }) => Object.values(jws))) {
        demand(/^[\w-]+$/.test(text), "base64url without padding", text);
      }
    },
  }),
  cardCheck("signature.type", "Each signature's type is JOSE", {
    rule: "signature-type",
    run(t) {
      for (const { header } of signaturesOf(t)) demandEqual(header.typ, "JOSE", "typ");
    },
  }),
  cardCheck("signature.keys-secure", "Each signature's keys are at an https URL", {
    rule: "signature-keys",
    run(t) {
      const urls = signaturesOf(t).flatMap(({ header }) => (header.jku === undefined ? [] : String(header.jku)));
      if (urls.length === 0) notApplicable("no signature names a jku");
      for (const url of urls) {
        demand(url.startsWith("https:") || (URL.canParse(url) && isLoopback(new URL(url))), "an https URL", url);
      }
    },
  }),
  cardCheck("signature.verifies", "Each key has a signature that verifies over the canonical card", {
    rule: "signature-payload",
    async run(t) {
      const all = signaturesOf(t);
      for (const kid of new Set(all.map(({ header }) => header.kid))) {
        // A signer may sign several forms of the card, to satisfy verifiers that disagree.
        const attempts = all.filter(({ header }) => header.kid === kid).map((signature) => verify(signature, t));
        await Promise.any(attempts).catch(({ errors: [first] }) => Promise.reject(first));
      }
    },
  }),
];
