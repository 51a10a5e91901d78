// Each scheme, with the client's credentials chosen from the card, on each transport and version.
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@a2a-es/client";
import { credentials } from "@a2a-es/client/auth";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { signedBy } from "@a2a-es/core/signing";
import {
  agent,
  apiKey,
  basic,
  bearer,
  createToken,
  hmac,
  jwt,
  listTokens,
  managedTokens,
  memoryStore,
  mutualTls,
  revokeToken,
  skillOf,
} from "@a2a-es/server";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { generate } from "selfsigned";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { json } from "../../client/test/mock-agent.js";
import { collect, MATRIX, mock, post, rpc, start, TRANSPORTS, userMessage } from "./harness.js";

const whoami = async (remote) => (await remote.send("whoami")).task.artifacts[0].parts[0].data;
const using = (given) => ({ interceptors: [credentials(given)], retries: 0 });
const REFUSED = { code: "UNAUTHENTICATED", challenge: expect.stringContaining('realm="a2a"') };

const claims = { issuer: "https://login.example", audience: "agent" };
const SECRET = "a shared secret of thirty-two bytes or more";
const pairs = { RS256: await generateKeyPair("RS256"), ES256: await generateKeyPair("ES256") };
const keys = { keys: await Promise.all(Object.values(pairs).map(({ publicKey }) => exportJWK(publicKey))) };

function token(alg, overrides = {}, key = pairs[alg]?.privateKey ?? Buffer.from(SECRET)) {
  const payload = { iss: claims.issuer, aud: claims.audience, sub: "ada", exp: Date.now() / 1000 + 600, ...overrides };
  return new SignJWT(payload).setProtectedHeader({ alg }).sign(key);
}

const own = {
  name: "session",
  declaration: { apiKeySecurityScheme: { location: "header", name: "X-Session" } },
  challenge: 'Session realm="a2a"',
  authenticate: async (request) => (request.header("x-session") === "s" ? { id: "ada" } : undefined),
};

const SCHEMES = [
  ["a key in a header", apiKey({ ada: "k" }), { apiKey: "k" }, { apiKey: "x" }],
  ["a key in the query", apiKey({ ada: "k&+" }, { in: "query", parameter: "key" }), { apiKey: "k&+" }, { apiKey: "k" }],
  ["a key in a cookie", apiKey({ ada: "k;+" }, { in: "cookie", parameter: "key" }), { apiKey: "k;+" }, { apiKey: "k" }],
  ["a bearer token", bearer({ ada: "t" }), { bearer: "t" }, { bearer: "constructor" }],
  [
    "basic",
    basic({ ada: "pä:ss" }),
    { basic: { username: "ada", password: "pä:ss" } },
    { basic: { username: "ada", password: "" } },
  ],
  ["HMAC", hmac({ ada: "s" }), { hmac: { key: "ada", secret: "s" } }, { hmac: { key: "ada", secret: "x" } }],
  [
    "a JWT by HS256",
    jwt({ ...claims, secret: SECRET }),
    { bearer: () => token("HS256") },
    { bearer: () => token("RS256") },
  ],
  ["a JWT by RS256", jwt({ ...claims, keys }), { bearer: () => token("RS256") }, { bearer: () => token("HS256") }],
  ["a JWT by ES256", jwt({ ...claims, keys }), { bearer: () => token("ES256") }, { bearer: "a.b.c" }],
  ["a function of the user's", own, { apiKey: "s" }, { apiKey: "x" }],
];

describe.each(MATRIX)("$transport $version", (pin) => {
  test.each(SCHEMES)("%s", async (_, scheme, right, wrong) => {
    const server = await start(undefined, { auth: [scheme] });
    expect(server.card.securitySchemes).toEqual({ [scheme.name]: scheme.declaration });
    const remote = await server.client({ ...pin, ...using(right) });
    expect((await whoami(remote)).principal).toMatch(/^(https:\/\/login\.example#)?ada$/);
    const { id } = (await remote.stream("hi").result()).task;
    expect((await remote.getTask({ id, historyLength: 1 })).id).toBe(id);
    await expect(whoami(await server.client({ ...pin, ...using(wrong) }))).rejects.toMatchObject(REFUSED);
    await expect((await server.client(pin)).stream("hi").result()).rejects.toMatchObject(REFUSED);
  });
});

test.each(["", "/message:send", "/lf.a2a.v1.A2AService/SendMessage"])(
  "at %j a caller is refused before its body is read",
  async (path) => {
    const { url } = await start(undefined, { auth: [bearer({ ada: "t" }), apiKey({ bob: "k" })] });
    const endless = new ReadableStream({ start: (controller) => controller.enqueue(Buffer.alloc(2 ** 20, " ")) });
    const response = await fetch(url + path, {
      method: "POST",
      body: endless,
      duplex: "half",
      headers: { authorization: "Bearer old", "content-type": "application/json" },
    });
    expect([response.status, response.headers.get("www-authenticate")]).toEqual([
      401,
      'Bearer realm="a2a", error="invalid_token", ApiKey realm="a2a", in="header", name="X-API-Key"',
    ]);
  },
);

test("a mistake that would leave a server open is an error at the start", () => {
  expect(() => bearer({ ada: undefined })).toThrow("missing or empty");
  expect(() => bearer({ ada: "t", bob: "t" })).toThrow("same secret");
  expect(() => jwt({ ...claims, secret: undefined })).toThrow("32 bytes");
  expect(() => jwt({ issuer: claims.issuer, keys })).toThrow("audience");
});

test.each(["token\n", "token\r\n", " token", "\ufefftoken", "tökén"])(
  "the secret %j, which no header carries, is too",
  (ada) => {
    for (const scheme of [bearer, apiKey])
      expect(() => scheme({ ada })).toThrow("The secret of ada could never be presented");
    expect(() => apiKey({ ada }, { in: "query" })).not.toThrow();
  },
);

test("a key may have a space within it, and a bearer token may not", () => {
  expect(() => apiKey({ ada: "two words" })).not.toThrow();
  expect(() => bearer({ ada: "two words" })).toThrow("white space");
});

describe("JWTs", () => {
  const statusFor = async ({ url }, bearerToken) =>
    (
      await post(
        `${url}/message:send`,
        { message: userMessage("hi") },
        { authorization: `Bearer ${await bearerToken}` },
      )
    ).status;

  test.each([
    { iss: "other" },
    { iss: undefined },
    { aud: "other" },
    { aud: undefined },
    { exp: 1 },
    { exp: undefined },
    { sub: undefined },
    { nbf: 4e9 },
    { org: undefined },
    { org: "" },
  ])("one with %o is refused", async (overrides) => {
    const server = await start(undefined, {
      auth: [jwt({ ...claims, keys, tenantClaim: "org" })],
      tenants: { acme: referenceAgent },
    });
    expect(await statusFor(server, token("ES256", { org: "acme" }))).toBe(200);
    expect(await statusFor(server, token("ES256", { org: "acme", ...overrides }))).toBe(401);
  });

  test("one that has passed is refused from its expiry on, and soon after its key is withdrawn", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    let published = keys;
    const { url } = await mock((_, response) => json(response, published));
    const server = await start(undefined, { auth: [jwt({ ...claims, keys: new URL(url) })] });
    const statusAfter = (seconds, bearerToken) => {
      vi.setSystemTime(Date.now() + seconds * 1000);
      return statusFor(server, bearerToken);
    };
    // The tolerance leaves it three seconds.
    const brief = token("ES256", { exp: Date.now() / 1000 - 27 });
    expect([await statusAfter(0, brief), await statusAfter(1, brief), await statusAfter(3, brief)]).toEqual([
      200, 200, 401,
    ]);

    const lasting = token("ES256", { exp: 4e9 });
    expect(await statusAfter(0, lasting)).toBe(200);
    published = { keys: [] };
    // jose keeps a key set for ten minutes.
    expect(await statusAfter(601, lasting)).toBe(401);
  });

  test("one issuer's outage does not lock out another's callers", async () => {
    const down = new URL((await mock((_, response) => json(response, {}, 500))).url);
    const server = await start(undefined, {
      auth: [jwt({ ...claims, issuer: "other", keys: down }), jwt({ ...claims, keys })],
    });
    expect(await statusFor(server, token("ES256"))).toBe(200);
  });

  test("an unsigned one is refused, and keys that are out of reach are no fault of the caller's", async () => {
    let up = false;
    const { url } = await mock((_, response) => json(response, keys, up ? 200 : 500));
    const server = await start(undefined, { auth: [jwt({ ...claims, keys: new URL(url) })] });
    expect(await statusFor(server, token("RS256"))).toBe(503);
    up = true;
    expect(await statusFor(server, token("RS256"))).toBe(200);
    expect(
      await statusFor(server, new UnsecuredJWT({ iss: claims.issuer, aud: "agent", sub: "ada", exp: 4e9 }).encode()),
    ).toBe(401);
  });
});

test("a signed request is good once, for its own body and path, and on any instance", async () => {
  const options = { auth: [hmac({ ada: "s" }, { windowMs: 60_000 })], store: memoryStore() };
  const [one, two] = [await start(undefined, options), await start(undefined, options)];
  /** A signed request that was never sent: the transport throws it back instead. */
  async function signed() {
    const wrapHttp = () => (call) => Promise.reject(call);
    const remote = await connect(one.card, { ...using({ hmac: { key: "ada", secret: "s" } }), wrapHttp });
    return remote.send("hi").catch((call) => call);
  }
  const statusOf = async (url, init) => (await fetch(url, init)).status;
  const request = await signed();
  expect([
    await statusOf(one.url, request),
    await statusOf(one.url, request),
    await statusOf(two.url, request),
  ]).toEqual([200, 401, 401]);
  const other = await signed();
  expect(await statusOf(one.url, { ...other, body: other.body.replace("hi", "ho") })).toBe(401);
  expect(await statusOf(`${one.url}/message:send`, await signed())).toBe(401);
  const stale = await start(undefined, { auth: [hmac({ ada: "s" }, { windowMs: 1 })] });
  expect(await statusOf(stale.url, await sleep(5, await signed()))).toBe(401);
});

describe("mutual TLS", () => {
  const certificate = (name, options = {}) =>
    generate([{ name: "commonName", value: name }], { keyType: "ec", algorithm: "sha256", ...options });

  test.each(TRANSPORTS)(
    "over %s it takes only certificates of its own authority, and can be joined with a token",
    async (transport) => {
      const authority = await certificate("authority", { extensions: [{ name: "basicConstraints", cA: true }] });
      const ca = { key: authority.private, cert: authority.cert };
      const host = await certificate("host", {
        ca,
        extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }],
      });
      const tls = { key: host.private, cert: host.cert, ca: ca.cert };
      const as = ({ private: key, cert }, given = {}) => ({
        transport,
        tls: { ca: ca.cert, key, cert },
        ...using(given),
      });
      const [billing, stranger] = [await certificate("billing", { ca }), await certificate("billing")];

      const alone = await start(undefined, { tls, auth: [mutualTls()] });
      const remote = await alone.client(as(billing));
      for (const _ of [1, 2]) expect((await whoami(remote)).principal).toBe("CN=billing");
      await expect(whoami(await alone.client(as(stranger)))).rejects.toMatchObject(REFUSED);

      const both = await start(undefined, { tls, auth: [[mutualTls(), bearer({ ada: "t" })]] });
      expect((await whoami(await both.client(as(billing, { bearer: "t" })))).principal).toBe("ada");
      await expect(whoami(await both.client(as({}, { bearer: "t" })))).rejects.toMatchObject(REFUSED);
      await expect(start(undefined, { auth: [mutualTls()] })).rejects.toThrow("tls.ca");
    },
  );
});

test("a managed token is stored as a hash, and revoking it reaches other instances and open streams", async () => {
  const store = memoryStore();
  const [one, two] = await Promise.all(
    [1, 2].map(() => start(undefined, { store, auth: [managedTokens()], tenants: { acme: referenceAgent } })),
  );
  const { token: secret, prefix } = await createToken(store, { name: "billing", tenant: "acme" });
  const remotes = await Promise.all(
    TRANSPORTS.map((transport) => two.client({ transport, ...using({ bearer: secret }) })),
  );
  expect(await whoami(remotes[0])).toEqual({ principal: "billing", tenant: "acme" });
  await expect(whoami(await one.client(using({ bearer: `${prefix}_${"0".repeat(64)}` })))).rejects.toMatchObject(
    REFUSED,
  );
  expect(await listTokens(store)).toEqual([
    { prefix, name: "billing", tenant: "acme", createdAt: expect.any(String), lastUsedAt: expect.any(String) },
  ]);
  expect(JSON.stringify(await store.records("a2a.tokens").list())).not.toContain(secret.slice(-20));

  const { id } = (await remotes[0].send("ask")).task;
  const streams = remotes.map((remote) => remote.subscribeToTask({ id })[Symbol.asyncIterator]());
  await Promise.all(streams.map((stream) => stream.next()));
  expect([await revokeToken(store, prefix), await revokeToken(store, prefix)]).toEqual([true, false]);
  await expect(whoami(await one.client(using({ bearer: secret })))).rejects.toMatchObject(REFUSED);
  await Promise.all(streams.map((stream) => expect(stream.next()).rejects.toThrow("revoked")));
});

describe.each(MATRIX)("scopes over $transport $version", (pin) => {
  const profile = {
    name: "Bank",
    description: "",
    scopes: { sendMessage: ["write"], "*": ["read"] },
    skills: [{ id: "balance" }, { id: "transfer", scopes: ["pay"] }],
  };
  const bank = agent(profile, (turn) => skillOf(turn) ?? "any");
  const auth = [
    bearer({
      viewer: { secret: "v", scopes: ["read"] },
      clerk: { secret: "c", scopes: ["write"] },
      payer: { secret: "p", scopes: ["write", "pay"] },
    }),
  ];

  test("an operation and a skill each need theirs, and naming no skill needs all", async () => {
    const server = await start(bank, { auth });
    const [viewer, clerk, payer] = await Promise.all(
      ["v", "c", "p"].map((each) => server.client({ ...pin, ...using({ bearer: each }) })),
    );
    const ask = (remote, skillId?) =>
      remote
        .stream({ parts: [{ text: "" }], metadata: { skillId } })
        .result()
        .then(
          ({ message }) => message.parts[0].text,
          ({ code }) => code,
        );
    expect(
      await Promise.all([
        ask(viewer, "balance"),
        ask(clerk, "balance"),
        ask(clerk, "transfer"),
        ask(clerk),
        ask(clerk, 7),
        ask(clerk, "other"),
        ask(payer, "transfer"),
        ask(payer),
      ]),
    ).toEqual([
      "PERMISSION_DENIED",
      "balance",
      "PERMISSION_DENIED",
      "PERMISSION_DENIED",
      "PERMISSION_DENIED",
      "INVALID_PARAMS",
      "transfer",
      "any",
    ]);
    await expect(collect(clerk.subscribeToTask({ id: "x" }))).rejects.toMatchObject({
      challenge: expect.stringContaining('error="insufficient_scope", scope="read"'),
    });
    await expect(viewer.getTask({ id: "x" })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    expect(server.card.skills[1].securityRequirements).toEqual([{ schemes: { bearer: { list: ["write", "pay"] } } }]);
    await expect(start(bank)).rejects.toThrow("needs auth");
  });
});

test("every card is signed by each key, and the extended one can differ by caller", async () => {
  const signingKeys = await Promise.all(
    ["ES256", "RS256"].map(async (alg) => exportJWK((await generateKeyPair(alg, { extractable: true })).privateKey)),
  );
  const personal = agent(
    {
      name: "Own",
      description: "",
      extendedCard: ({ id }) => (id === "ada" ? { description: `For ${id}` } : undefined),
    },
    () => "hi",
  );
  const server = await start(personal, {
    signingKeys,
    auth: [bearer({ ada: "a", bob: "b" })],
    tenants: { acme: personal },
  });
  for (const key of signingKeys) {
    for (const [path, version] of [[""], ["", "0.3"], ["/acme"]])
      await connect(server.url + path, { version, verify: signedBy(key), cache: false });
  }
  await expect(server.client({ verify: signedBy(keys) })).rejects.toThrow("no signature is by a trusted key");
  const extended = await (await server.client(using({ bearer: "a" }))).getExtendedAgentCard({});
  expect(extended.description).toBe("For ada");
  await signedBy(signingKeys[0])(extended);
  expect((await rpc(server.url, "GetExtendedAgentCard", {}, { authorization: "Bearer b" })).error.code).toBe(-32007);
});
