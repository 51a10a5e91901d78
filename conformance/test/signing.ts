// Signs cards without the suite's help, for the checks of signatures.
import canonicalize from "canonicalize";
import { exportJWK, FlattenedSign, generateKeyPair } from "jose";

const { privateKey, publicKey } = await generateKeyPair("ES256");

export const jwks = { keys: [{ ...(await exportJWK(publicKey)), kid: "key-1" }] };

export async function signatureOver(content, header = {}) {
  const payload = Buffer.from(typeof content === "string" ? content : canonicalize(content));
  const signer = new FlattenedSign(payload).setProtectedHeader({ alg: "ES256", typ: "JOSE", kid: "key-1", ...header });
  const { protected: encoded, signature } = await signer.sign(privateKey);
  return { protected: encoded, signature };
}

/** A server whose card is signed, and then edited by `after`. It publishes its keys at the signature's `jku`. */
export function signed(header = {}, after = (_card) => {}) {
  return {
    async card(card, _reply, _call, url) {
      card.signatures = [await signatureOver(card, { jku: `${url}/jwks.json`, ...header })];
      after(card);
    },
    call: (call, next) => (call.path === "/jwks.json" ? { json: jwks } : next(call)),
  };
}
