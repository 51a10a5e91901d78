// A real OpenID provider on loopback, and a user who says yes to it.
import { once } from "node:events";
import http from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { onTestFinished } from "vitest";

export const AUDIENCE = "https://agent.example";
export const REDIRECT_URI = "http://127.0.0.1/callback";
export const SERVICE = { clientId: "service", clientSecret: "a secret of the service" };
/** A public client, for the device and authorization code grants. A native one may use any loopback port. */
export const APP = { clientId: "app" };

const key = exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);

/** Its access tokens are JWTs for AUDIENCE. `grants` lists the grant of each token that it has issued. */
export async function startProvider({ tokenSeconds = 600 } = {}) {
  const server = http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    jwks: { keys: [await key] },
    cookies: { keys: ["a key for cookies"] },
    clients: [
      {
        client_id: SERVICE.clientId,
        client_secret: SERVICE.clientSecret,
        grant_types: ["client_credentials"],
        redirect_uris: [],
        response_types: [],
      },
      {
        client_id: APP.clientId,
        application_type: "native",
        token_endpoint_auth_method: "none",
        redirect_uris: [REDIRECT_URI],
        grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
      },
    ],
    features: {
      clientCredentials: { enabled: true },
      deviceFlow: { enabled: true },
      resourceIndicators: {
        defaultResource: () => AUDIENCE,
        useGrantedResource: () => true,
        getResourceServerInfo: () => ({ scope: "read write", audience: AUDIENCE, accessTokenFormat: "jwt" }),
      },
    },
    issueRefreshToken: () => true,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      AccessToken: tokenSeconds,
      ClientCredentials: tokenSeconds,
      ...Object.fromEntries(
        ["DeviceCode", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"].map((name) => [name, 600]),
      ),
    },
  });
  const grants = [];
  provider.on("grant.success", (context) => grants.push(context.oidc.params.grant_type.split(":").at(-1)));
  server.on("request", provider.callback());
  return { issuer, grants };
}

/** Signs in as `ada` and submits every form, until sent away from the provider or shown no form. Gives the last URL. */
export async function consent(start) {
  const cookies = new Map();
  let url = new URL(start);
  let body: URLSearchParams | undefined;
  while (url.origin === new URL(start).origin) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const [pair] of response.headers.getSetCookie().map((cookie) => cookie.split(";")))
      cookies.set(pair.split("=")[0], pair);
    const page = await response.text();
    const action = /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
    const next = response.headers.get("location") ?? action;
    if (!next) break;
    const hidden = [...page.matchAll(/type="hidden" name="([^"]+)" value="([^"]*)"/g)].map(([, name, value]) => [
      name,
      value,
    ]);
    body = action ? new URLSearchParams([...hidden, ["login", "ada"], ["password", "any"]]) : undefined;
    url = new URL(next, url);
  }
  return url;
}
