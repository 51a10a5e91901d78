// Web Crypto hands each digest to another thread, which costs as much as a whole call. node:crypto is loaded on first
// use, so that a client which hashes nothing starts without it.

export async function sha256(input: string | Uint8Array): Promise<string> {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(input).digest("base64");
}

export async function hmacSha256(secret: string, text: string): Promise<string> {
  return process.getBuiltinModule("node:crypto").createHmac("sha256", secret).update(text).digest("base64");
}
