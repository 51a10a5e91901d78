// Which authorization server to talk to. A card may name any, so only one that the user trusts gets a secret.
import * as oidc from "openid-client";
import { untrusted } from "../access.js";
import { isLoopback } from "../loopback.js";
import type { OAuthFlow, TokenContext } from "./oauth.js";

/** What the card says of the server. */
export interface OAuthEndpoints {
  metadataUrl?: string;
  tokenUrl?: string;
  authorizationUrl?: string;
  deviceAuthorizationUrl?: string;
}

export async function oauthConfiguration(
  { options, endpoints }: OAuthFlow,
  { trusts }: TokenContext,
): Promise<oidc.Configuration> {
  const { clientId, clientSecret, issuer } = options;
  const { metadataUrl, tokenUrl, authorizationUrl, deviceAuthorizationUrl } = endpoints;
  // A trusted server's own metadata may send us on to other origins; the card alone may not.
  const named = metadataUrl ? [metadataUrl] : [tokenUrl, authorizationUrl, deviceAuthorizationUrl];
  for (const { origin } of named.flatMap((url) => (url ? new URL(url) : []))) {
    if (issuer ? origin !== new URL(issuer).origin : !trusts(origin)) throw untrusted(origin);
  }
  const start = new URL(metadataUrl ?? tokenUrl ?? (issuer as string));
  const execute = isLoopback(start.hostname) ? [oidc.allowInsecureRequests] : [];
  // RFC 6749, section 2.3.1: every server supports Basic.
  const authentication = clientSecret ? oidc.ClientSecretBasic(clientSecret) : oidc.None();
  if (metadataUrl || !tokenUrl) return oidc.discovery(start, clientId, undefined, authentication, { execute });

  const server = {
    issuer: issuer ?? start.origin,
    token_endpoint: tokenUrl,
    authorization_endpoint: authorizationUrl,
    device_authorization_endpoint: deviceAuthorizationUrl,
  };
  const configuration = new oidc.Configuration(server, clientId, undefined, authentication);
  for (const step of execute) step(configuration);
  return configuration;
}
