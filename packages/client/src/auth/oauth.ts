// Keeps an OAuth access token fresh.
import { A2AError, type AgentCard, type SecurityScheme } from "@a2a-es/core";
import { remote } from "@a2a-es/core/binding";
import type { OAuthEndpoints } from "./oauth-configuration.js";
import type { TokenResponse } from "./oauth-grants.js";

export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** Milliseconds since 1970. */
  expiresAt?: number;
}

/** The grant follows from what is given: `authorize`, else `onDeviceCode`, else `clientSecret`. */
export interface OAuthOptions {
  clientId: string;
  clientSecret?: string;
  /**
   * The authorization server that you trust. Without it, the server that the card names is used only if its origin is
   * the agent's or in `trustedOrigins`.
   */
  issuer?: string;
  /** Default: those of the card's requirement. */
  scopes?: readonly string[];
  /** More parameters for the server, such as `resource` or `audience`. */
  parameters?: Record<string, string>;
  /** For the authorization code grant: takes the user to `url`, and gives the URL that they were sent back to. */
  authorize?: { redirectUri: string; visit(url: URL): Promise<URL> };
  /** For the device grant: shows the user where to go and what to type. */
  onDeviceCode?(prompt: { userCode: string; verificationUri: string; verificationUriComplete?: string }): unknown;
  /** Tokens from an earlier run. */
  tokens?: Tokens;
  /** Told of each new set, to keep it. */
  onTokens?(tokens: Tokens): unknown;
}

export interface OAuthFlow {
  options: OAuthOptions;
  endpoints: OAuthEndpoints;
  scopes: readonly string[];
}

/** What a token request needs to know of the call that it is for. */
export interface TokenContext {
  trusts(origin: string): boolean;
  signal?: AbortSignal;
}

/** A token is renewed this long before it expires, or half way through a shorter life. */
const EARLY_MS = 30_000;

/** Undefined when the scheme does not offer the grant that the options are for. */
export function oauthFlowFor(scheme: SecurityScheme, required: string[], options: OAuthOptions): OAuthFlow | undefined {
  const scopes = options.scopes ?? required;
  const metadataUrl =
    scheme.openIdConnectSecurityScheme?.openIdConnectUrl ?? scheme.oauth2SecurityScheme?.oauth2MetadataUrl;
  const flows = scheme.oauth2SecurityScheme?.flows;
  if (!flows) return metadataUrl || options.issuer ? { options, scopes, endpoints: { metadataUrl } } : undefined;
  const { authorizationCode, deviceCode, clientCredentials } = flows;
  const flow =
    (options.authorize && authorizationCode) ||
    (options.onDeviceCode && deviceCode) ||
    (options.clientSecret && clientCredentials) ||
    (options.tokens && (authorizationCode ?? deviceCode ?? clientCredentials));
  return flow ? { options, scopes, endpoints: { ...flow, metadataUrl } } : undefined;
}

/** Signs in at the first of a card's OAuth schemes that offers the grant, and gives the tokens. */
export async function login(card: AgentCard, options: OAuthOptions, context: TokenContext): Promise<Tokens> {
  for (const [name, scheme] of Object.entries(card.securitySchemes ?? {})) {
    const required = card.securityRequirements?.find(({ schemes }) => schemes?.[name])?.schemes?.[name]?.list ?? [];
    const flow =
      scheme.oauth2SecurityScheme || scheme.openIdConnectSecurityScheme
        ? oauthFlowFor(scheme, required, options)
        : undefined;
    if (flow) return new OAuthSession(flow).renew(context);
  }
  throw new A2AError("UNSUPPORTED_OPERATION", "The agent's card has no OAuth or OpenID Connect scheme with that grant");
}

export class OAuthSession {
  #tokens: Tokens | undefined;
  #renewAt: number;
  /** Calls that need a token at the same time share one request, as a refresh token may be good only once. */
  #renewing: Promise<Tokens> | undefined;

  constructor(private readonly flow: OAuthFlow) {
    this.#tokens = flow.options.tokens;
    this.#renewAt = (this.#tokens?.expiresAt ?? Number.POSITIVE_INFINITY) - EARLY_MS;
  }

  async accessToken(context: TokenContext): Promise<string> {
    if (this.#tokens && Date.now() < this.#renewAt) return this.#tokens.accessToken;
    return (await this.renew(context)).accessToken;
  }

  /** The agent has refused this token. False when the call carried none. */
  discard(accessToken: string | undefined): boolean {
    if (accessToken === this.#tokens?.accessToken) this.#renewAt = 0;
    return accessToken !== undefined;
  }

  renew(context: TokenContext): Promise<Tokens> {
    this.#renewing ??= this.#obtain(context).finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  async #obtain(context: TokenContext): Promise<Tokens> {
    const refreshToken = this.#tokens?.refreshToken;
    let response: TokenResponse;
    try {
      // Loaded only now, so that a client with a plain key or token starts without it.
      response = await (await import("./oauth-grants.js")).requestTokens(this.flow, refreshToken, context);
    } catch (cause) {
      if (cause instanceof A2AError) throw cause;
      const { error, error_description: description, message } = cause as Record<string, string | undefined>;
      const problem = `No access token could be had: ${error ? `${error} ${description ?? ""}` : message}`;
      throw remote(new A2AError("UNAUTHENTICATED", problem.trim(), { cause }));
    }
    const life = response.expires_in === undefined ? Number.POSITIVE_INFINITY : response.expires_in * 1000;
    const expiresAt = Number.isFinite(life) ? Date.now() + life : undefined;
    this.#tokens = { accessToken: response.access_token, refreshToken: response.refresh_token, expiresAt };
    this.#renewAt = Date.now() + life - Math.min(EARLY_MS, life / 2);
    await this.flow.options.onTokens?.(this.#tokens);
    return this.#tokens;
  }
}
