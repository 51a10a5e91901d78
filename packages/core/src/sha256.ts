// SHA-256 on the web platform, in base64. Node.js gets node/sha256.ts instead, through the package's `imports`.
import { toBase64 } from "#base64";

const utf8 = new TextEncoder();

export async function sha256(input: string | Uint8Array): Promise<string> {
  const bytes = typeof input === "string" ? utf8.encode(input) : (input as BufferSource);
  return toBase64(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

export async function hmacSha256(secret: string, text: string): Promise<string> {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", utf8.encode(secret), algorithm, false, ["sign"]);
  return toBase64(new Uint8Array(await crypto.subtle.sign(algorithm, key, utf8.encode(text))));
}
