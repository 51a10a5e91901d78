// JSON Web Tokens, verified by jose.
import { A2AError, type JsonObject, type OAuthFlows, type Principal, type SecurityScheme } from "@a2a-es/core";
import type { JSONWebKeySet, JWTPayload, JWTVerifyGetKey } from "jose";
import type { AuthScheme } from "./scheme.js";
import { bearerScheme, type Named } from "./simple-schemes.js";

export interface JwtOptions extends Named {
  /** The `iss` that a token must have. With neither `secret` nor `keys`, its keys are found by OpenID Connect discovery. */
  issuer: string;
  /** The `aud` that a token must have. */
  audience: string | string[];
  /** For HS256. At least 32 bytes. */
  secret?: string;
  /** For RS256, PS256, ES256 and EdDSA: a key set, or its URL. */
  keys?: JSONWebKeySet | URL;
  /** The claim that names the one tenant that a token is good for. A token without it is refused. */
  tenantClaim?: string;
  /** Tells callers, through the card, how to get a token. */
  flows?: OAuthFlows;
  /** Replaces the default principal, whose id is `ISSUER#SUBJECT` and whose scopes are the claim `scope` or `scp`. */
  principal?(claims: JsonObject): Principal | undefined;
}

const CLOCK_TOLERANCE_S = 30;
const ASYMMETRIC = [
  "RS256",
  "RS384",
  "RS512",
  "PS256",
  "PS384",
  "PS512",
  "ES256",
  "ES384",
  "ES512",
  "EdDSA",
  "Ed25519",
];
/** jose's codes for a key set that could not be had, which is no fault of the token's. */
const KEYS_UNAVAILABLE = /^(ERR_JOSE_GENERIC|ERR_JWKS_TIMEOUT|ERR_JWKS_INVALID)$/;
const REDISCOVER_AFTER_MS = 1000;
/** A caller sends one token with many calls, so its signature is checked only this often. */
const TRUSTED_MS = 10_000;
const MAX_TRUSTED = 10_000;

/**
 * Bearer tokens that are JWTs. Each must have the issuer, the audience, a subject and an expiry.
 *
 * ```ts
 * jwt({ issuer: "https://login.example", audience: "https://agent.example" });
 * ```
 */
export function jwt(options: JwtOptions): AuthScheme {
  const { name = "jwt", issuer, audience, secret } = options;
  if (!issuer || !audience?.length) throw new TypeError("jwt needs an issuer and an audience");
  if ("secret" in options && new TextEncoder().encode(secret).length < 32)
    throw new TypeError("A JWT secret needs at least 32 bytes");
  // Tying the algorithms to the kind of key stops a public key from being used as an HMAC secret.
  const checks = {
    issuer,
    audience,
    requiredClaims: ["exp", "sub"],
    clockTolerance: CLOCK_TOLERANCE_S,
    algorithms: secret ? ["HS256"] : ASYMMETRIC,
  };
  const trustedUntil = new Map<string, number>();
  let keys: Promise<JWTVerifyGetKey> | undefined;

  const getKey: JWTVerifyGetKey = async (...token) => {
    keys ??= keysOf(options).catch((error) => {
      setTimeout(() => {
        keys = undefined;
      }, REDISCOVER_AFTER_MS);
      throw error;
    });
    return (await keys)(...token);
  };

  async function claimsOf(token: string): Promise<JWTPayload | undefined> {
    const { decodeJwt, jwtVerify, errors } = await loadJose();
    try {
      const claims = decodeJwt(token);
      // Another issuer's token must not wait for, or fail with, this one's keys.
      if (claims.iss !== issuer) return undefined;
      if (Date.now() < (trustedUntil.get(token) ?? 0)) return claims;
      await jwtVerify(token, getKey, checks);
      if (trustedUntil.size >= MAX_TRUSTED) trustedUntil.clear();
      trustedUntil.set(token, Math.min(Date.now() + TRUSTED_MS, expiryOf(claims)));
      return claims;
    } catch (cause) {
      if (cause instanceof errors.JOSEError && !KEYS_UNAVAILABLE.test(cause.code)) return undefined;
      throw new A2AError("UNAVAILABLE", "The token cannot be checked now: its issuer's keys are out of reach", {
        cause,
        retryAfterMs: 1000,
      });
    }
  }

  const scheme = bearerScheme(name, async (token) => {
    const claims = await claimsOf(token);
    const principal = claims && principalOf(claims, options);
    return principal && Object.assign({}, principal, { isStillValid: () => Date.now() < expiryOf(claims) });
  });
  return { ...scheme, declaration: declarationOf(options) };
}

function expiryOf({ exp = 0 }: JWTPayload): number {
  return (exp + CLOCK_TOLERANCE_S) * 1000;
}

let jose: Promise<typeof import("jose")> | undefined;

/** Loaded on first use, so that a server without JWTs starts without it. */
function loadJose(): Promise<typeof import("jose")> {
  jose ??= import("jose");
  return jose;
}

function discoveryUrl(issuer: string): string {
  return `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
}

function declarationOf({ issuer, secret, keys, flows }: JwtOptions): SecurityScheme {
  const discovered = secret || keys ? undefined : discoveryUrl(issuer);
  if (flows) return { oauth2SecurityScheme: { flows, oauth2MetadataUrl: discovered } };
  if (discovered) return { openIdConnectSecurityScheme: { openIdConnectUrl: discovered } };
  return { httpAuthSecurityScheme: { scheme: "Bearer", bearerFormat: "JWT" } };
}

async function keysOf({ issuer, secret, keys }: JwtOptions): Promise<JWTVerifyGetKey> {
  const { createLocalJWKSet, createRemoteJWKSet } = await loadJose();
  if (secret) {
    const key = await crypto.subtle.importKey(
      "raw",
      new TextEncoder().encode(secret),
      { name: "HMAC", hash: "SHA-256" },
      false,
      ["verify"],
    );
    return () => key;
  }
  if (keys) return keys instanceof URL ? createRemoteJWKSet(keys) : createLocalJWKSet(keys);
  const response = await fetch(discoveryUrl(issuer), { signal: AbortSignal.timeout(5000) });
  const metadata = await response.json();
  // OpenID Connect Discovery, section 4.3.
  if (metadata.issuer !== issuer) throw new Error(`The metadata of ${issuer} names another issuer: ${metadata.issuer}`);
  return createRemoteJWKSet(new URL(metadata.jwks_uri));
}

function principalOf(payload: JWTPayload, { issuer, tenantClaim, principal }: JwtOptions): Principal | undefined {
  const claims = payload as JsonObject;
  const tenant = tenantClaim && claims[tenantClaim];
  if (typeof claims.sub !== "string" || (tenantClaim && (typeof tenant !== "string" || tenant === "")))
    return undefined;
  const granted = claims.scope ?? claims.scp ?? [];
  const scopes = Array.isArray(granted) ? granted.map(String) : String(granted).split(" ");
  // With the issuer in it, a subject that its owner may choose cannot be taken for another scheme's principal.
  const own = principal ? principal(claims) : { id: `${issuer}#${claims.sub}`, scopes, claims };
  return own && tenant ? { ...own, tenant: tenant as string } : own;
}
