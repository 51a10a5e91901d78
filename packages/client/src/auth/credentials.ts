// Chooses, from what the user has, the credentials that the agent's card asks for (section 7.3).
import { A2AError, type AgentCard, type SecurityScheme } from "@a2a-es/core";
import { HMAC_SCHEME, hmacSign, remote, sha256, toBase64 } from "@a2a-es/core/binding";
import type { InterceptedCall, Interceptor } from "../options.js";
import { unlessAborted } from "../timing.js";
import { type OAuthOptions, OAuthSession, oauthFlowFor } from "./oauth.js";

export interface Credentials {
  apiKey?: string;
  /** A token that you already have. It also serves a card that asks for OAuth or OpenID Connect. */
  bearer?: string | (() => string | Promise<string>);
  basic?: { username: string; password: string };
  hmac?: { key: string; secret: string };
  oauth?: OAuthOptions;
}

/** Adds one scheme's credential to a call. */
interface Presenter {
  present(call: InterceptedCall): void | Promise<void>;
  /** Gives up the credential that a refused call carried. True when another may be had. */
  discard?(call: InterceptedCall): boolean;
}

/**
 * An interceptor that authenticates each call by the first of the card's requirements that these credentials meet. For
 * mutual TLS, give `connect` a `tls` certificate.
 *
 * ```ts
 * const remote = await connect(url, { interceptors: [credentials({ apiKey })] });
 * ```
 */
export function credentials(given: Credentials): Interceptor {
  const chosen = new WeakMap<AgentCard, Presenter[]>();
  return async (call, next) => {
    const presenters = chosen.get(call.card) ?? choose(call, given);
    chosen.set(call.card, presenters);
    const attempt = async (): Promise<unknown> => {
      for (const presenter of presenters) await unlessAborted(presenter.present(call), call.signal);
      return next();
    };
    try {
      return await attempt();
    } catch (error) {
      // A call that was refused for its credentials has had no effect, so even a send can be repeated.
      const refused = error instanceof A2AError && error.code === "UNAUTHENTICATED";
      if (!refused || !presenters.some((presenter) => presenter.discard?.(call))) throw error;
      return attempt();
    }
  };
}

function choose({ card, hasCertificate }: InterceptedCall, given: Credentials): Presenter[] {
  const schemes = card.securitySchemes ?? {};
  // A card that names schemes but no requirement leaves the choice open.
  const requirements =
    card.securityRequirements?.map((each) => each.schemes ?? {}) ??
    Object.keys(schemes).map((name) => ({ [name]: {} }));
  for (const requirement of requirements) {
    const presenters = Object.entries<{ list?: string[] }>(requirement).map(([name, { list = [] }]) => {
      const scheme = Object.hasOwn(schemes, name) ? schemes[name] : undefined;
      if (scheme?.mtlsSecurityScheme) return hasCertificate ? { present() {} } : undefined;
      return scheme && presenterFor(scheme, list, given);
    });
    if (presenters.length > 0 && presenters.every(Boolean)) return presenters as Presenter[];
  }
  // Many agents want a token without saying so.
  if (given.bearer) return [bearerToken(given.bearer)];
  if (requirements.length === 0 || requirements.some((each) => Object.keys(each).length === 0)) return [];
  const wanted = requirements.map((each) => Object.keys(each).join(" with ")).join(", or ");
  throw remote(
    new A2AError("UNAUTHENTICATED", `None of the credentials given meets the agent's card, which asks for ${wanted}`),
  );
}

function presenterFor(scheme: SecurityScheme, scopes: string[], given: Credentials): Presenter | undefined {
  if (scheme.apiKeySecurityScheme) return given.apiKey ? apiKey(scheme.apiKeySecurityScheme, given.apiKey) : undefined;
  const http = scheme.httpAuthSecurityScheme?.scheme.toLowerCase();
  if (http === "basic") return given.basic && basic(given.basic);
  if (http === HMAC_SCHEME.toLowerCase()) return given.hmac && hmac(given.hmac);
  if (http !== undefined && http !== "bearer") return undefined;
  const flow = given.oauth && oauthFlowFor(scheme, scopes, given.oauth);
  if (flow) return oauth(new OAuthSession(flow));
  return given.bearer ? bearerToken(given.bearer) : undefined;
}

function apiKey({ location, name }: { location: string; name: string }, key: string): Presenter {
  return {
    present(call) {
      if (location === "cookie")
        call.headers.cookie = [call.headers.cookie, `${name}=${encodeURIComponent(key)}`].filter(Boolean).join("; ");
      // gRPC has no query, so there the key is metadata of the same name.
      else if (location !== "query" || call.interface.protocolBinding === "GRPC") call.headers[name] = key;
      else call.finishers.push(({ url }) => url.searchParams.set(name, key));
    },
  };
}

function bearerToken(token: NonNullable<Credentials["bearer"]>): Presenter {
  return {
    async present({ headers }) {
      headers.authorization = `Bearer ${typeof token === "string" ? token : await token()}`;
    },
  };
}

function basic({ username, password }: NonNullable<Credentials["basic"]>): Presenter {
  const authorization = `Basic ${toBase64(new TextEncoder().encode(`${username}:${password}`))}`;
  return { present: ({ headers }) => void Object.assign(headers, { authorization }) };
}

function hmac({ key, secret }: NonNullable<Credentials["hmac"]>): Presenter {
  return {
    present(call) {
      call.finishers.push(async ({ method, url, headers, body }) => {
        const time = String(Math.floor(Date.now() / 1000));
        const parameters = { key, time, nonce: crypto.randomUUID(), digest: await sha256(body) };
        const request = {
          method,
          path: url.pathname,
          query: url.search.slice(1),
          header: (name: string) => headers[name],
        };
        const fields = Object.entries({ ...parameters, signature: await hmacSign(secret, request, parameters) });
        headers.authorization = `${HMAC_SCHEME} ${fields.map(([name, value]) => `${name}="${value}"`).join(", ")}`;
      });
    },
  };
}

function oauth(session: OAuthSession): Presenter {
  return {
    async present(call) {
      // Other calls may be waiting for the same token, so this one's signal does not end the request for it.
      call.headers.authorization = `Bearer ${await session.accessToken({ trusts: call.trusts })}`;
    },
    discard: ({ headers }) => session.discard(headers.authorization?.slice("Bearer ".length)),
  };
}
