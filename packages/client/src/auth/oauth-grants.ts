// The OAuth grants, by openid-client.
import * as oidc from "openid-client";
import type { OAuthFlow, TokenContext } from "./oauth.js";
import { oauthConfiguration } from "./oauth-configuration.js";

export type TokenResponse = Pick<oidc.TokenEndpointResponse, "access_token" | "refresh_token" | "expires_in">;

export async function requestTokens(
  flow: OAuthFlow,
  refreshToken: string | undefined,
  context: TokenContext,
): Promise<TokenResponse> {
  const server = await oauthConfiguration(flow, context);
  const refreshed =
    refreshToken && (await oidc.refreshTokenGrant(server, refreshToken, flow.options.parameters).catch(unlessRevoked));
  return refreshed ? { refresh_token: refreshToken, ...refreshed } : grant(server, flow, context.signal);
}

/** A refresh token that is no longer good means signing in again. Any other failure must not cost the user that. */
function unlessRevoked(error: unknown): undefined {
  if (error instanceof oidc.ResponseBodyError && error.error === "invalid_grant") return undefined;
  throw error;
}

async function grant(
  server: oidc.Configuration,
  { options, scopes, endpoints }: OAuthFlow,
  signal?: AbortSignal,
): Promise<oidc.TokenEndpointResponse> {
  const parameters = { ...(scopes.length > 0 && { scope: scopes.join(" ") }), ...options.parameters };
  const offers = (url: string | undefined): boolean => !endpoints.tokenUrl || url !== undefined;
  if (options.authorize && offers(endpoints.authorizationUrl)) {
    const checks = { pkceCodeVerifier: oidc.randomPKCECodeVerifier(), expectedState: oidc.randomState() };
    const url = oidc.buildAuthorizationUrl(server, {
      ...parameters,
      redirect_uri: options.authorize.redirectUri,
      state: checks.expectedState,
      code_challenge: await oidc.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
      code_challenge_method: "S256",
    });
    return oidc.authorizationCodeGrant(server, await options.authorize.visit(url), checks, options.parameters);
  }
  if (options.onDeviceCode && offers(endpoints.deviceAuthorizationUrl)) {
    const device = await oidc.initiateDeviceAuthorization(server, parameters);
    const {
      user_code: userCode,
      verification_uri: verificationUri,
      verification_uri_complete: verificationUriComplete,
    } = device;
    await options.onDeviceCode({ userCode, verificationUri, verificationUriComplete });
    return oidc.pollDeviceAuthorizationGrant(server, device, options.parameters, { signal });
  }
  if (!options.clientSecret) throw new Error("the tokens have expired, and there is no way to sign in again");
  return oidc.clientCredentialsGrant(server, parameters);
}
