import {
  base64url,
  calculateJwkThumbprint,
  createLocalJWKSet,
  createRemoteJWKSet,
  type FlattenedJWSInput,
  flattenedVerify,
  type JSONWebKeySet,
  type JWK,
} from "jose";
import { isObject } from "../binding/json.js";
import { A2AError } from "../errors.js";
import { type Payloads, payloadsOf } from "./payloads.js";

/** A public key, a set of them, or the URL of a set. */
export type TrustedKey = JWK | JSONWebKeySet | URL;

export type Verification =
  | { state: "valid"; kid: string }
  /** `untrusted`: no signature names a trusted key. `invalid`: one does and does not match, or none could match. */
  | { state: "unsigned" | "untrusted" | "invalid"; reason: string };

type KeySet = Parameters<typeof flattenedVerify>[1];

/** More than a rotation needs, and few enough that a card cannot keep its verifier busy. */
const MAX_SIGNATURES = 32;

/**
 * Checks a card's JSON, as it was published, against keys that you trust (section 8.4.3). A key that the card itself
 * names (`jku`, `jwk`) is never used.
 */
export async function verifyCard(
  document: unknown,
  trusted: TrustedKey | readonly TrustedKey[],
): Promise<Verification> {
  const signatures =
    isObject(document) && Array.isArray(document.signatures) ? document.signatures.filter(isObject) : [];
  if (!isObject(document) || signatures.length === 0) return { state: "unsigned", reason: "the card has no signature" };
  const sets = await Promise.all([trusted].flat().map(keySetOf));
  let payloads: Payloads;
  try {
    payloads = payloadsOf(document);
  } catch (error) {
    // RFC 8785, section 3.2.2: half of a surrogate pair and a number past a double's range have no canonical form.
    return { state: "invalid", reason: `the card has no canonical form: ${(error as Error).message}` };
  }
  const { texts, uncovered } = payloads;
  let outcome: Verification = { state: "untrusted", reason: "no signature is by a trusted key" };
  for (const signature of signatures.slice(0, MAX_SIGNATURES)) {
    for (const [set, text] of sets.flatMap((each) => texts.map((form) => [each, form] as const))) {
      try {
        const jws = { protected: signature.protected, signature: signature.signature, payload: base64url.encode(text) };
        const { protectedHeader } = await flattenedVerify(jws as FlattenedJWSInput, set);
        if (protectedHeader?.kid) return { state: "valid", kid: protectedHeader.kid };
      } catch (error) {
        const { code, message } = error as { code?: string; message: string };
        if (code === "ERR_JWS_SIGNATURE_VERIFICATION_FAILED") {
          const hint = uncovered ? `, or does not cover its field ${JSON.stringify(uncovered)}` : "";
          outcome = { state: "invalid", reason: `the signature does not match the card${hint}` };
        } else if (code !== "ERR_JWKS_NO_MATCHING_KEY" && outcome.state === "untrusted") {
          outcome = { state: "untrusted", reason: `a signature could not be checked: ${message}` };
        }
      }
    }
  }
  return outcome;
}

async function keySetOf(trusted: TrustedKey): Promise<KeySet> {
  if (trusted instanceof URL) return createRemoteJWKSet(trusted);
  const keys = ("keys" in trusted ? trusted.keys : [trusted]).map(async ({ d, p, q, dp, dq, qi, key_ops, ...key }) => ({
    ...key,
    kid: key.kid ?? (await calculateJwkThumbprint(key)),
  }));
  return createLocalJWKSet({ keys: await Promise.all(keys) });
}

/**
 * For a client's `verify` option: refuses a card that none of these keys has signed.
 *
 * ```ts
 * const remote = await connect(url, { verify: signedBy(publicKey) });
 * ```
 */
export function signedBy(...trusted: TrustedKey[]): (document: unknown) => Promise<void> {
  return async (document) => {
    const result = await verifyCard(document, trusted);
    if (result.state !== "valid")
      throw new A2AError("INVALID_AGENT_RESPONSE", `The agent's card is not to be trusted: ${result.reason}`);
  };
}
