// HMAC-signed requests, as docs/security.md defines them. Client and server sign the same text here.
import { fromBase64, toBase64 } from "#base64";

export const HMAC_SCHEME = "A2A-HMAC";

/** The headers that change what a call means. */
const COVERED_HEADERS = ["a2a-version", "a2a-extensions", "x-a2a-extensions", "idempotency-key", "last-event-id"];
const ALGORITHM = { name: "HMAC", hash: "SHA-256" };
const utf8 = new TextEncoder();

export interface SignedRequest {
  method: string;
  path: string;
  query: string;
  header(name: string): string | undefined;
}

/** The parameters of the Authorization header, other than the signature. */
export interface HmacParameters {
  key: string;
  /** Seconds since 1970. */
  time: string;
  nonce: string;
  /** Of the body, or in gRPC of the message. */
  digest: string;
}

export async function bodyDigest(body: Uint8Array): Promise<string> {
  return toBase64(new Uint8Array(await crypto.subtle.digest("SHA-256", body as BufferSource)));
}

function signedText(request: SignedRequest, { key, time, nonce, digest }: HmacParameters): BufferSource {
  const path = request.path.replace(/\/+$/, "");
  const headers = COVERED_HEADERS.map((name) => request.header(name) ?? "");
  return utf8.encode(
    [HMAC_SCHEME, key, time, nonce, request.method, path, request.query, ...headers, digest].join("\n"),
  );
}

function keyFrom(secret: string): Promise<CryptoKey> {
  return crypto.subtle.importKey("raw", utf8.encode(secret), ALGORITHM, false, ["sign", "verify"]);
}

export async function hmacSign(secret: string, request: SignedRequest, parameters: HmacParameters): Promise<string> {
  return toBase64(
    new Uint8Array(await crypto.subtle.sign(ALGORITHM, await keyFrom(secret), signedText(request, parameters))),
  );
}

export async function hmacVerify(
  secret: string,
  request: SignedRequest,
  parameters: HmacParameters & { signature: string },
): Promise<boolean> {
  if (!/^[A-Za-z0-9+/]{43}=$/.test(parameters.signature)) return false;
  const signature = fromBase64(parameters.signature) as BufferSource;
  return crypto.subtle.verify(ALGORITHM, await keyFrom(secret), signature, signedText(request, parameters));
}
