// Keys as people keep them: a JWK, a set of them, or PEM.
import { createPrivateKey, createPublicKey } from "node:crypto";
import type { SigningKey, TrustedKey } from "@a2a-es/core/signing";
import { CliError, messageOf } from "../errors.js";
import { readText } from "../files.js";

function readKey(path: string, kind: string, parse: (text: string) => object): object {
  const text = readText(path).trim().replace(/\r\n?/g, "\n");
  try {
    return parse(text);
  } catch (error) {
    // The parser's message may quote the key.
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error);
    throw new CliError("USAGE", `${path} is not ${kind}: ${cause}`, "Give it in PEM without a passphrase, or as a JWK");
  }
}

export function readPrivateKey(path: string): SigningKey {
  return readKey(path, "a private key", (text) => {
    if (!text.startsWith("{")) return createPrivateKey(text).export({ format: "jwk" });
    const jwk = JSON.parse(text);
    return { ...jwk, ...createPrivateKey({ key: jwk, format: "jwk" }).export({ format: "jwk" }) };
  });
}

export function readPublicKeys(source: string): TrustedKey {
  if (/^https?:\/\//.test(source)) return new URL(source);
  return readKey(source, "a public key", (text) => {
    if (!text.startsWith("{")) return createPublicKey(text).export({ format: "jwk" });
    const json = JSON.parse(text);
    if (json.kty || Array.isArray(json.keys)) return json;
    throw new Error("it holds neither a JWK nor a set of them");
  });
}

export function publicHalf(key: SigningKey): object {
  return createPublicKey({ key: { ...key }, format: "jwk" }).export({ format: "jwk" });
}
