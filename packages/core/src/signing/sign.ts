import type { AgentCardSignature } from "@a2a-es/types";
import { calculateJwkThumbprint, FlattenedSign, importJWK, type JWK } from "jose";
import { asCard, payloadsOf } from "./payloads.js";

/** A private key. Its `kid` defaults to its thumbprint, and its `alg` to the usual one for its type. */
export type SigningKey = JWK & {
  /** Where the public keys are published. It is a hint for verifiers, and no ground for trust. */
  jku?: string;
};

const ALGORITHMS: Record<string, string> = {
  "P-256": "ES256",
  "P-384": "ES384",
  "P-521": "ES512",
  Ed25519: "EdDSA",
  RSA: "RS256",
};

/**
 * The card with signatures by each key in place of any that it had (section 8.4.2). A key signs more than once where
 * verifiers differ on the bytes: for a card with empty REQUIRED fields, or with fields that 1.0 does not have.
 */
export async function signCard<Card extends object>(
  card: Card,
  keys: SigningKey | readonly SigningKey[],
): Promise<Card & { signatures: AgentCardSignature[] }> {
  const document = JSON.parse(JSON.stringify({ ...card, signatures: undefined }));
  const known = asCard(document);
  const texts = new Set([...(known ? payloadsOf({ ...known }).texts : []), ...payloadsOf(document).texts]);
  const signatures = [keys].flat().flatMap((key) => [...texts].map((text) => sign(text, key)));
  return { ...card, signatures: await Promise.all(signatures) };
}

async function sign(text: string, { jku, ...key }: SigningKey): Promise<AgentCardSignature> {
  const alg = key.alg ?? ALGORITHMS[key.crv ?? key.kty ?? ""];
  if (!alg || !key.d) throw new TypeError("A card is signed with a private EC, Ed25519 or RSA key, as a JWK");
  const header = { alg, typ: "JOSE", kid: key.kid ?? (await calculateJwkThumbprint(key)), jku };
  const signed = await new FlattenedSign(new TextEncoder().encode(text))
    .setProtectedHeader(header)
    .sign(await importJWK(key, alg));
  return { protected: signed.protected as string, signature: signed.signature };
}
