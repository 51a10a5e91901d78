import { isObject } from "@a2a-es/core/binding";

/** The outcomes of section 10.1 of the A2A CLI specification, with a forgery told apart from an unknown key. */
export interface SignatureState {
  state: "verified" | "unverifiable" | "invalid" | "absent";
  detail?: string;
}

/** `jwks` is a file or a URL. A key that the card itself names proves nothing, so none is fetched unasked. */
export async function signatureOf(document: unknown, jwks: string | undefined): Promise<SignatureState> {
  if (!isObject(document) || !Array.isArray(document.signatures) || document.signatures.length === 0)
    return { state: "absent" };
  if (!jwks) return { state: "unverifiable", detail: "no key is trusted; name the signer's with --jwks" };
  const [{ verifyCard }, { readPublicKeys }] = await Promise.all([import("@a2a-es/core/signing"), import("./keys.js")]);
  const result = await verifyCard(document, readPublicKeys(jwks));
  if (result.state === "valid") return { state: "verified", detail: `key ${result.kid}` };
  return { state: result.state === "invalid" ? "invalid" : "unverifiable", detail: result.reason };
}
