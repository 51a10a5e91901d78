import { statSync } from "node:fs";
import { decodeJwt } from "jose";
import { generate } from "selfsigned";
import { expect, test } from "vitest";
import { cardAt } from "../../client/test/mock-agent.js";
import { APP, consent, SERVICE, startProvider } from "../../client/test/oidc-provider.js";
import { start } from "../../node/test/harness.js";
import { facing, field, handMadeAgent, REPLY, workspace } from "./run.js";

const securedBy = (scheme, list = []) => ({
  securitySchemes: { main: scheme },
  securityRequirements: [{ schemes: { main: { list } } }],
});

test("credentials go where the card says, and into no log, even when the agent echoes them", async () => {
  const agent = await handMadeAgent(
    securedBy({ apiKeySecurityScheme: { location: "query", name: "key" } }),
    (_, request) => ({
      error: { http: 401, code: -32000, message: `Refused ${request.url} ${request.headers["x-session"]}` },
    }),
  );
  const env = { A2ACLI_API_KEY: "hush hush/1" };
  const { err, code } = await facing(agent).run(["send", "hi", "--debug", "--svc-param", "X-Session: hush-2"], { env });
  expect(agent.requests.map(({ url }) => url)).toEqual(["/.well-known/agent-card.json", "/?key=hush+hush%2F1"]);
  expect(code).toBe(4);
  expect(err).toContain("error: Refused /?key=[redacted] [redacted]");
  expect(err).not.toContain("hush");
});

test("a card cannot send credentials to another origin", async () => {
  const elsewhere = await handMadeAgent({}, () => REPLY);
  const cli = facing(await handMadeAgent({ supportedInterfaces: cardAt(elsewhere.url).supportedInterfaces }));
  const { error } = await cli.json(["send", "hi", "--bearer", "token"]);
  expect([error.hint, elsewhere.requests]).toEqual([`If you trust it, add --trust ${elsewhere.url}`, []]);
  expect(await cli.json(["send", "hi", "--bearer", "token", "--trust", elsewhere.url])).toEqual(REPLY);
});

test("a certificate is checked unless --insecure, which warns", async () => {
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
  const { private: key, cert } = await generate(undefined, { keyType: "ec", algorithm: "sha256", extensions });
  const cli = facing(await start(undefined, { tls: { key, cert } }), { "ca.pem": cert });
  const flags = [[], ["--ca-cert", "ca.pem"], ["--insecure", "--transport", "grpc"]];
  const results = await Promise.all(flags.map((each) => cli.run(["send", "hi", ...each])));
  expect(results.map(({ code, err }) => [code, err])).toEqual([
    [3, expect.stringContaining("--ca-cert")],
    [0, ""],
    [0, expect.stringContaining("NOT checked")],
  ]);
});

test("settings come from a flag, the environment, the nearest .env and the global one, in that order", async () => {
  const cli = workspace({
    ".env": "\uFEFFA2ACLI_TENANT=local\r\n  \r\nA2ACLI_TIMEOUT=1m30s\r\nA2ACLI_ASYNC=true\r\nA2ACLI_STREAM=true\r\n",
    "deep/.env/python": "",
    "home/.config/a2a-cli/.env": "A2ACLI_TIMEOUT=1s\nA2ACLI_BEARER=hush\nA2ACLI_OUTPUT=json",
  });
  const env = { A2ACLI_TENANT: "variable", A2ACLI_TRANSPORT: "grpc" };
  const { out } = await cli.run(["--transport", "rest", "config", "show"], { env, cwd: "deep" });
  const set = JSON.parse(out).settings.filter(({ source }) => source !== "default");
  expect(
    Object.fromEntries(
      set.map(({ name, value, source }) => [name, `${value} ${source.replace(/.*a2a-es-cli-\w+/, "")}`]),
    ),
  ).toEqual({
    transport: "HTTP+JSON flag",
    tenant: "variable environment",
    timeout: "90000ms /.env",
    async: "true /.env",
    bearer: "[redacted] /home/.config/a2a-cli/.env",
    output: "json /home/.config/a2a-cli/.env",
  });
});

test("a file that names an agent keeps its credentials for that agent", async () => {
  const [mine, other] = [await handMadeAgent({}, () => REPLY), await handMadeAgent({}, () => REPLY)];
  const cli = workspace({ ".env": `A2ACLI_AGENT_CARD=${mine.url}\nA2ACLI_BEARER=token` });
  await Promise.all([cli.run(["send", "hi"]), cli.run(["send", "hi", "-a", other.url])]);
  expect([mine, other].map(({ requests }) => requests[1].headers.authorization)).toEqual(["Bearer token", undefined]);
});

async function oauthAgent(options?) {
  const { issuer, grants } = await startProvider(options);
  const openIdConnectUrl = `${issuer}/.well-known/openid-configuration`;
  const agent = await handMadeAgent(
    securedBy({ openIdConnectSecurityScheme: { openIdConnectUrl } }, ["read"]),
    (_, { headers }) =>
      headers.authorization ? REPLY : { error: { http: 401, code: -32000, message: "Who are you?" } },
  );
  const cli = facing(agent);
  const caller = async () => {
    expect(await cli.json(["send", "hi", "-a", agent.url.replace("http://", "")])).toEqual(REPLY);
    return decodeJwt(agent.requests.at(-1).headers.authorization.slice("Bearer ".length));
  };
  return { cli, issuer, grants, caller };
}

test("client credentials: only to a trusted server, kept privately, renewed, and forgotten", async () => {
  const { cli, issuer, grants, caller } = await oauthAgent({ tokenSeconds: 20 });
  const login = (...flags) =>
    cli.run(["auth", "login", "--client-id", SERVICE.clientId, ...flags], {
      env: { A2ACLI_CLIENT_SECRET: SERVICE.clientSecret },
    });
  expect(await login()).toMatchObject({ code: 4, err: expect.stringContaining(`--trust ${issuer}`) });
  expect(statSync(field((await login("--trust", issuer)).out, "File")).mode & 0o777).toBe(0o600);
  expect(await caller()).toMatchObject({ sub: SERVICE.clientId, scope: "read" });
  expect(grants).toEqual(["client_credentials", "client_credentials"]);
  await cli.run(["auth", "logout"]);
  expect((await cli.json(["send", "hi"])).error.hint).toContain("a2a-es auth login -a ");
});

test.for(["device-code", "authorization-code"])("a user signs in by %s", async (flow) => {
  const { cli, issuer, caller } = await oauthAgent();
  const login = cli.launch(["auth", "login", "--client-id", APP.clientId, "--flow", flow, "--trust", issuer]);
  const last = await consent(await login.printed(/open (\S+)\s/));
  if (flow === "authorization-code") await fetch(last);
  expect(await login.done).toMatchObject({ code: 0 });
  expect(await caller()).toMatchObject({ sub: "ada" });
});
