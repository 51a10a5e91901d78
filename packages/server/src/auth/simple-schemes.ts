// The schemes that only compare a credential with what the server knows.
import type { PeerCertificate, RequestHead } from "@a2a-es/core";
import { fromBase64 } from "@a2a-es/core/binding";
import { type AuthScheme, bearerToken, REALM } from "./scheme.js";
import { bySecret, equalInConstantTime, holdersOf, type Lookup, type Secrets } from "./secrets.js";

export interface Named {
  /** The scheme's name in the card. */
  name?: string;
}

/**
 * Bearer tokens.
 *
 * ```ts
 * bearer({ alice: aliceToken, billing: { secret: billingToken, tenant: "acme", scopes: ["read"] } });
 * ```
 */
export function bearer(tokens: Secrets | Lookup<[token: string]>, { name = "bearer" }: Named = {}): AuthScheme {
  const lookup = bySecret(tokens, /^[!-~]+$/);
  return bearerScheme(name, (token) => lookup(token));
}

/** A scheme whose credential is a bearer token. */
export function bearerScheme(
  name: string,
  check: (token: string, ...rest: Parameters<AuthScheme["authenticate"]>) => ReturnType<AuthScheme["authenticate"]>,
): AuthScheme {
  return {
    name,
    declaration: { httpAuthSecurityScheme: { scheme: "Bearer" } },
    challenge: `Bearer ${REALM}`,
    authenticate(request, context) {
      const token = bearerToken(request);
      return token === undefined ? undefined : check(token, request, context);
    },
  };
}

export interface ApiKeyOptions extends Named {
  /** Default `header`. gRPC has no query, so there a query's key is read from metadata of the same name. */
  in?: "header" | "query" | "cookie";
  /** The name of the header, parameter or cookie. Default `X-API-Key`. */
  parameter?: string;
}

export function apiKey(keys: Secrets | Lookup<[key: string]>, options: ApiKeyOptions = {}): AuthScheme {
  const { name = "apiKey", in: location = "header", parameter = "X-API-Key" } = options;
  const lookup = bySecret(keys, location === "query" ? undefined : /^[!-~]([ -~]*[!-~])?$/);
  const header = parameter.toLowerCase();

  function keyOf(request: RequestHead): string | null | undefined {
    if (location === "header") return request.header(header);
    if (location === "query") return new URLSearchParams(request.query).get(parameter) ?? request.header(header);
    // Cookies are pairs like a query's, apart from their separator and their literal + and &.
    const pairs = request.header("cookie")?.replace(/[+&]/g, encodeURIComponent).replace(/; */g, "&");
    return new URLSearchParams(pairs).get(parameter);
  }

  return {
    name,
    declaration: { apiKeySecurityScheme: { location, name: parameter } },
    challenge: `ApiKey ${REALM}, in="${location}", name="${parameter}"`,
    authenticate(request) {
      const key = keyOf(request);
      return key ? lookup(key) : undefined;
    },
  };
}

/** HTTP Basic (RFC 7617). A user's name is the principal's id. */
export function basic(
  passwords: Secrets | Lookup<[username: string, password: string]>,
  { name = "basic" }: Named = {},
): AuthScheme {
  const lookup = typeof passwords === "function" ? passwords : byPassword(passwords);
  return {
    name,
    declaration: { httpAuthSecurityScheme: { scheme: "Basic" } },
    challenge: `Basic ${REALM}, charset="UTF-8"`,
    authenticate(request) {
      const [, encoded = ""] =
        /^Basic +((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)$/i.exec(
          request.header("authorization") ?? "",
        ) ?? [];
      const [, username, password = ""] = /^([^:]+):(.*)$/s.exec(new TextDecoder().decode(fromBase64(encoded))) ?? [];
      return username ? lookup(username, password) : undefined;
    },
  };
}

function byPassword(passwords: Secrets): Lookup<[username: string, password: string]> {
  const users = holdersOf(passwords);
  return (username, password) => {
    const user = users.get(username);
    return user && equalInConstantTime(password, user.secret) ? user.principal : undefined;
  };
}

/**
 * Client certificates that the server's `tls.ca` has issued. By default the principal's id is the certificate's subject,
 * or its alternative names if it has none.
 */
export function mutualTls(
  identify: Lookup<[certificate: PeerCertificate]> = ({ subject, subjectAltName }) => ({
    id: subject || (subjectAltName ?? ""),
  }),
  { name = "mutualTls" }: Named = {},
): AuthScheme {
  return {
    name,
    declaration: { mtlsSecurityScheme: {} },
    challenge: `ClientCertificate ${REALM}`,
    authenticate(request) {
      const certificate = request.peerCertificate?.();
      return certificate && identify(certificate);
    },
  };
}
