// HMAC-signed requests, as docs/security.md defines them. Client and server sign the same text here.
import { hmacSha256 } from "#sha256";

export const HMAC_SCHEME = "A2A-HMAC";

/** The headers that change what a call means. */
const COVERED_HEADERS = ["a2a-version", "a2a-extensions", "x-a2a-extensions", "idempotency-key", "last-event-id"];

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

export function hmacSign(
  secret: string,
  request: SignedRequest,
  { key, time, nonce, digest }: HmacParameters,
): Promise<string> {
  const path = request.path.replace(/\/+$/, "");
  const headers = COVERED_HEADERS.map((name) => request.header(name) ?? "");
  const lines = [HMAC_SCHEME, key, time, nonce, request.method, path, request.query, ...headers, digest];
  return hmacSha256(secret, lines.join("\n"));
}
