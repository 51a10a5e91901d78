// The client's OAuth grants and the server's OpenID Connect discovery, against a real provider.
import { setTimeout as sleep } from "node:timers/promises";
import { credentials, login } from "@a2a-es/client/auth";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { agent, jwt } from "@a2a-es/server";
import { expect, test } from "vitest";
import { start } from "../../node/test/harness.js";
import { APP, AUDIENCE, consent, REDIRECT_URI, SERVICE, startProvider } from "./oidc-provider.js";

const guarded = agent({ ...referenceAgent.profile, scopes: { "*": ["read"] } }, referenceAgent.handler);
const whoami = async (remote) => (await remote.send("whoami")).task.artifacts[0].parts[0].data.principal;

const GRANTS = {
  client_credentials: SERVICE,
  device_code: { ...APP, onDeviceCode: ({ verificationUriComplete }) => consent(verificationUriComplete) },
  authorization_code: { ...APP, authorize: { redirectUri: REDIRECT_URI, visit: consent } },
};

async function setUp(provider, flows?) {
  const { issuer, grants } = await startProvider(provider);
  const own = flows && { flows: flows(issuer), keys: new URL(`${issuer}/jwks`) };
  const server = await start(guarded, { auth: [jwt({ issuer, audience: AUDIENCE, ...own })] });
  return { issuer, grants, server, as: (oauth) => server.client({ interceptors: [credentials({ oauth })] }) };
}

test.each(Object.entries(GRANTS))(
  "%s: calls share one token, which is renewed before it expires",
  async (grant, options) => {
    const { issuer, grants, as } = await setUp({ tokenSeconds: 2 });
    const kept = [];
    const remote = await as({ ...options, issuer, onTokens: (tokens) => kept.push(tokens.accessToken) });
    const who = `${issuer}#${options === SERVICE ? "service" : "ada"}`;
    expect(await Promise.all([remote, remote, remote].map(whoami))).toEqual([who, who, who]);
    await sleep(1100);
    expect(await whoami(remote)).toBe(who);
    expect([grants, new Set(kept).size]).toEqual([[grant, options === SERVICE ? grant : "refresh_token"], 2]);
  },
);

test("a card's own flow is used without discovery", async () => {
  const { issuer, as } = await setUp({}, (base) => ({
    clientCredentials: { tokenUrl: `${base}/token`, scopes: { read: "" } },
  }));
  expect(await whoami(await as({ ...SERVICE, issuer }))).toBe(`${issuer}#service`);
  await expect(whoami(await as({ ...GRANTS.device_code, issuer }))).rejects.toThrow("None of the credentials given");
});

test("kept tokens are used, and refreshed when the agent refuses them", async () => {
  const { issuer, grants, server, as } = await setUp({});
  const tokens = await login(server.card, { ...GRANTS.authorization_code, issuer }, { trusts: () => false });
  expect(await whoami(await as({ ...APP, issuer, tokens }))).toBe(`${issuer}#ada`);
  expect(await whoami(await as({ ...APP, issuer, tokens: { ...tokens, accessToken: "stale" } }))).toBe(`${issuer}#ada`);
  expect(grants).toEqual(["authorization_code", "refresh_token"]);
  await expect(
    whoami(await as({ ...APP, issuer, tokens: { accessToken: "stale", refreshToken: "revoked" } })),
  ).rejects.toThrow("no way to sign in again");
});

test("a secret goes to no server that the card alone names, and a wrong one gets the provider's reason", async () => {
  const { issuer, grants, as } = await setUp({});
  for (const named of [undefined, "https://login.example"])
    await expect(whoami(await as({ ...SERVICE, issuer: named }))).rejects.toThrow(`points to ${issuer}`);
  await expect(whoami(await as({ ...SERVICE, issuer, clientSecret: "wrong" }))).rejects.toMatchObject({
    code: "UNAUTHENTICATED",
  });
  expect(grants).toEqual([]);
});
