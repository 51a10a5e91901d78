import { HMAC_SCHEME, hmacSign, sha256 } from "@a2a-es/core/binding";
import { type AuthScheme, REALM } from "./scheme.js";
import { equalInConstantTime, holdersOf, type Secrets } from "./secrets.js";
import type { Named } from "./simple-schemes.js";

export interface HmacOptions extends Named {
  /** How far a request's time may be from the server's, either way. Default 5 minutes. */
  windowMs?: number;
}

/**
 * Requests signed with a shared secret, which never travels. A principal's id is its key's name. Each request is good
 * once, on all instances together, as the nonces are kept in the store.
 */
export function hmac(keys: Secrets, { name = "hmac", windowMs = 300_000 }: HmacOptions = {}): AuthScheme {
  const holders = holdersOf(keys);
  return {
    name,
    declaration: { httpAuthSecurityScheme: { scheme: HMAC_SCHEME } },
    challenge: `${HMAC_SCHEME} ${REALM}`,
    async authenticate(request, { path, records }) {
      const header = request.header("authorization") ?? "";
      if (!header.toUpperCase().startsWith(`${HMAC_SCHEME} `)) return undefined;
      const fields = [...header.matchAll(/[ ,](key|time|nonce|digest|signature)="([^"]{1,200})"/g)].map((match) =>
        match.slice(1),
      );
      const { key = "", time = "", nonce = "", digest = "", signature = "" } = Object.fromEntries(fields);
      const holder = holders.get(key);
      const fresh = Math.abs(Number(time) * 1000 - Date.now()) <= windowMs;
      const signed = {
        method: request.method,
        path,
        query: request.query,
        header: (each: string) => request.header(each),
      };
      if (!holder || !fresh || !nonce) return undefined;
      const expected = await hmacSign(holder.secret, signed, { key, time, nonce, digest });
      if (!equalInConstantTime(signature, expected)) return undefined;
      // A request dated at the far edge of the window stays fresh for twice its length.
      const first = await records("a2a.nonces").create(JSON.stringify([key, nonce]), true, { ttlMs: 2 * windowMs });
      const coversBody = async (body: Uint8Array): Promise<boolean> => (await sha256(body)) === digest;
      return first ? { coversBody, ...holder.principal } : undefined;
    },
  };
}
