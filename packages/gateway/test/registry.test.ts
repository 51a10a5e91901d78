import { textOf } from "@a2a-es/client";
import { signCard, signedBy } from "@a2a-es/core/signing";
import { keepRegistered, registryClient } from "@a2a-es/gateway";
import { bearer, memoryStore } from "@a2a-es/server";
import { exportJWK, generateKeyPair } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { mock, post, recordingLogger, start } from "../../node/test/harness.js";
import { ENGINES, newDatabase } from "../../store-sql/test/databases.js";
import { as, cardAt, failure, startGateway, startNamed } from "./harness.js";

const names = async (registry, search?) => (await registry.list(search)).agents.map(({ name }) => name);
const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 20 });
const unchecked = { health: { check: false } };
/** For cards that are only listed, at gateways that check no health. */
const NOWHERE = "http://127.0.0.1:9";

test("finds agents by words, tags, skills, capabilities and media types, a page at a time", async () => {
  const gateway = await startGateway(unchecked);
  const registry = gateway.registry();
  const skill = (id, tags, more = {}) => [{ id, name: id, description: "", tags, ...more }];
  const cards = [
    { name: "WeatherBot", description: "Prévisions météo", skills: skill("forecast", ["Weather", "public"]) },
    {
      name: "Translator",
      description: "翻译文本",
      capabilities: { streaming: true },
      skills: skill("translate", ["public"]),
    },
    { name: "Painter", defaultOutputModes: ["image/png"], skills: skill("draw", ["art"], { inputModes: ["image/*"] }) },
  ];
  for (const card of cards) await registry.register({ card: cardAt(NOWHERE, card) });
  const expected = [
    [{}, ["painter", "translator", "weatherbot"]],
    [{ q: "METEO bot" }, ["weatherbot"]],
    [{ q: "transl" }, ["translator"]],
    [{ q: "翻译" }, ["translator"]],
    [{ q: "weather draw" }, []],
    [{ q: "?" }, []],
    [{ tag: "public" }, ["translator", "weatherbot"]],
    [{ tag: ["public", "weather"] }, ["weatherbot"]],
    [{ skill: "draw" }, ["painter"]],
    [{ capability: "streaming" }, ["translator"]],
    [{ inputMode: "image/jpeg" }, ["painter"]],
    [{ outputMode: "image/*" }, ["painter"]],
    [{ outputMode: "image/gif" }, []],
  ];
  for (const [search, found] of expected) expect([search, await names(registry, search)]).toEqual([search, found]);

  const { nextPageToken: pageToken } = await registry.list({ pageSize: 2 });
  await registry.remove("translator");
  expect(await registry.list({ pageToken })).toMatchObject({ agents: [{ name: "weatherbot" }], nextPageToken: "" });
  expect((await failure(registry.list({ tags: "art" }))).message).toContain("tags");
  expect((await failure(registry.list({ pageSize: 0 }))).message).toMatch(/^pageSize: /);
  expect(await (await fetch(`${gateway.url}/health`)).json()).toEqual({ status: "ok" });
});

test.each([
  [{}, /either url or card/],
  [{ url: "file:///card.json" }, /^url: expected an http/],
  [{ card: "./card.json" }, /^card: /],
  [{ card: { hello: 1 } }, /^card: .*Agent Card/],
  [{ card: cardAt(NOWHERE), name: "a/b" }, /^name: expected/],
  [{ card: cardAt(NOWHERE), name: "tasks" }, /^name: "tasks" is taken/],
  [{ card: cardAt(NOWHERE), reader: ["bob"] }, /"reader"/],
  [{ card: cardAt(NOWHERE, { description: "x".repeat(300_000) }) }, /at most 262144 bytes/],
])("refuses a bad registration with its cause: %#", async (registration, cause) => {
  const error = await failure((await startGateway(unchecked)).registry().register(registration));
  expect(error).toMatchObject({ code: "INVALID_PARAMS", message: expect.stringMatching(cause) });
});

describe("access", () => {
  test("writing needs a credential, even where calling does not", async () => {
    const card = cardAt(NOWHERE);
    const open = await startGateway({ auth: [], ...unchecked });
    expect((await post(`${open.url}/registry/register`, { card })).status).toBe(401);
    const gateway = await startGateway({ auth: [], registry: { auth: [bearer({ ada: "ada-token" })] }, ...unchecked });
    expect((await post(`${gateway.url}/registry/register`, { card }, as("bob"))).status).toBe(401);
    expect((await post(`${gateway.url}/registry/register`, { card }, as("ada"))).status).toBe(201);
    await gateway.registry().register({ name: "secret", card, readers: [] });
    expect(await names(gateway.registry(null))).toEqual(["listed"]);
    expect(await names(gateway.registry())).toEqual(["listed", "secret"]);
    expect((await failure((await startGateway()).registry(null).list())).code).toBe("UNAUTHENTICATED");
  });

  test("only the owner changes an entry or sees its address, and its successor inherits no tasks", async () => {
    const { url } = await start();
    const gateway = await startGateway({ agents: { fixed: url }, registry: { maxAgentsPerOwner: 1 } });
    const [ada, bob] = [gateway.registry(), gateway.registry("bob")];
    await ada.register({ name: "mine", url });
    for (const name of ["mine", "fixed"]) {
      const attempts = [bob.register({ name, url }), bob.heartbeat(name), bob.remove(name)];
      for (const error of await Promise.all(attempts.map(failure))) expect(error.code).toBe("PERMISSION_DENIED");
    }
    expect((await failure(ada.register({ name: "more", url }))).code).toBe("RESOURCE_EXHAUSTED");
    expect((await ada.get("mine")).registration.url).toContain(url);
    expect(JSON.stringify(await bob.list())).not.toContain(new URL(url).host);

    const eve = await gateway.client("mine", "eve");
    const { task } = await eve.send("ask");
    await ada.remove("mine");
    expect((await failure(eve.send("hi"))).code).toBe("INVALID_PARAMS");
    await bob.register({ name: "mine", url });
    expect((await failure(eve.send("the answer", { taskId: task.id }))).code).toBe("UNAVAILABLE");
  });

  test("an agent with readers does not exist for anyone else", async () => {
    const { url } = await start();
    const auth = [
      bearer({
        ada: "ada-token",
        bob: "bob-token",
        eve: "eve-token",
        bound: { secret: "bound-token", tenant: "open" },
      }),
    ];
    const gateway = await startGateway({ auth, agents: { open: url, other: url } });
    await gateway.registry().register({ name: "hidden", url, readers: ["bob"] });
    expect(textOf(await (await gateway.client("hidden", "bob")).send("hi"))).toBe("hi");
    expect(await names(gateway.registry("bob"))).toEqual(["hidden", "open", "other"]);
    expect(await names(gateway.registry("eve"))).toEqual(["open", "other"]);
    expect(await names(gateway.registry("bound"))).toEqual(["open"]);

    const asEve = async (name) => {
      const get = (path) => fetch(gateway.url + path, { headers: { ...as("eve"), "a2a-version": "1.0" } });
      const paths = [
        `/registry/agents/${name}`,
        `/agents/${name}/.well-known/agent-card.json`,
        `/agents/${name}/tasks`,
      ];
      const responses = await Promise.all(paths.map(get));
      return Promise.all(responses.map(async (each) => [each.status, (await each.text()).replaceAll(name, "")]));
    };
    expect(await asEve("hidden")).toEqual(await asEve("absent"));
    const card = await fetch(`${gateway.url}/agents/hidden/.well-known/agent-card.json`, { headers: as("bob") });
    expect(card.headers.get("cache-control")).toMatch(/^private/);
  });

  test("connect by default chooses no stranger's agent", async () => {
    const gateway = await startGateway({ agents: { c: (await startNamed("c")).url } });
    await gateway.registry("eve").register({ url: (await startNamed("a")).url });
    await gateway.registry("bob").register({ url: (await startNamed("b")).url });
    const chosen = async (who, owners?) =>
      textOf(await (await gateway.registry(who).connect({ skill: "default", owners })).send("hi"));
    expect([await chosen("ada"), await chosen("bob"), await chosen("ada", ["eve"])]).toEqual(["c", "b", "a"]);
  });

  test("the limit on a caller's agents holds for registrations that come together", async () => {
    const store = memoryStore();
    const records = store.records.bind(store);
    const slow = (value) => new Promise((resolve) => setTimeout(resolve, 50, value));
    store.records = (...given) => {
      const real = records(...given);
      const changes = real.changes.bind(real);
      return Object.assign(real, { changes: (query) => changes(query).then(slow) });
    };
    const registry = (await startGateway({ store, registry: { maxAgentsPerOwner: 2 }, ...unchecked })).registry();
    await Promise.allSettled([..."abcdef"].map((name) => registry.register({ name, card: cardAt(NOWHERE) })));
    expect(await names(registry)).toHaveLength(2);
  });

  test("signed cards can be required", async () => {
    const key = await exportJWK((await generateKeyPair("ES256", { extractable: true })).privateKey);
    const registry = (await startGateway({ registry: { verify: signedBy(key) }, ...unchecked })).registry();
    const signed = await signCard(cardAt(NOWHERE), [key]);
    expect((await failure(registry.register({ card: cardAt(NOWHERE) }))).message).toContain("no signature");
    expect((await failure(registry.register({ card: { ...signed, name: "Forged" } }))).message).toContain(
      "does not match",
    );
    await registry.register({ card: signed });
    await registry.register({ name: "served", url: (await start(undefined, { signingKeys: [key] })).url });
    expect(await names(registry)).toEqual(["listed", "served"]);
  });
});

test.each([
  { skills: [] },
  { skills: [{ id: "bare" }] },
  { description: "", version: undefined, defaultInputModes: [], capabilities: undefined },
  { provider: { organization: "Only a name" }, capabilities: { extensions: [{}] } },
])("a sparse card is served, and spoils no list: %j", async (fields) => {
  const gateway = await startGateway({ routers: { any: { owners: ["ada"] } }, ...unchecked });
  await gateway.registry().register({ card: cardAt(NOWHERE, fields) });
  expect(await names(gateway.registry("bob"))).toEqual(["listed"]);
  await gateway.client("any");
});

describe("rate quotas", () => {
  const scarce = { rate: 0.001, burst: 2 };

  test("hold each caller's requests, but no search can use up a heartbeat", async () => {
    const gateway = await startGateway({ quotas: { principal: scarce }, ...unchecked });
    const ada = gateway.registry();
    const card = cardAt(NOWHERE);
    await ada.register({ card });
    await ada.list();
    for (const _ of [1, 2]) await ada.heartbeat("listed");
    const more = [ada.list(), ada.get("listed"), ada.register({ card }), ada.remove("listed")];
    for (const error of await Promise.all([...more, ada.heartbeat("listed"), ada.heartbeat("other")].map(failure)))
      expect(error).toMatchObject({ code: "RESOURCE_EXHAUSTED", retryAfterMs: expect.any(Number) });
    expect(await names(gateway.registry("bob"))).toEqual(["listed"]);
  });

  test("hold anonymous readers together, as at a tenant", async () => {
    const registry = (await startGateway({ auth: [], quotas: { tenant: scarce } })).registry(null);
    for (const _ of [1, 2]) await registry.list();
    expect((await failure(registry.list())).code).toBe("RESOURCE_EXHAUSTED");
  });

  test("are waited out by keepRegistered", async () => {
    const gateway = await startGateway({ quotas: { principal: { rate: 2, burst: 1 } }, ...unchecked });
    const keep = (name) =>
      keepRegistered(gateway.registry(), { name, card: cardAt(NOWHERE) }, { logger: recordingLogger() });
    for (const kept of await Promise.all([keep("a"), keep("b")])) onTestFinished(() => kept.stop());
    await soon(async () => expect(await names(gateway.registry("bob"))).toEqual(["a", "b"]));
  });
});

describe("the outbound guard", () => {
  test("refuses a private URL, a card that names one, and a redirect to one", async () => {
    const inner = await mock((_, response) => response.end());
    const outer = await mock((request, response) =>
      request.url === "/moved.json"
        ? response.writeHead(302, { location: `${inner.url}/card.json` }).end()
        : response.end(JSON.stringify(cardAt(inner.url))),
    );
    const gateway = await startGateway({ registry: { allow: [new URL(outer.url).host] } });
    const grpc = { url: new URL(inner.url).host, protocolBinding: "GRPC", protocolVersion: "1.0" };
    const withGrpc = cardAt(outer.url, { supportedInterfaces: [...cardAt(outer.url).supportedInterfaces, grpc] });
    for (const each of [{ url: inner.url }, { url: outer.url }, { url: `${outer.url}/moved.json` }, { card: withGrpc }])
      expect((await failure(gateway.registry().register(each))).message).toContain("not a public address");
    expect(inner.requests).toEqual([]);
  });

  test.each(["JSONRPC", "GRPC"])(
    "checks the address of each later %s call and health check",
    async (protocolBinding) => {
      let calls = 0;
      const observers = [{ call: (_, next) => ++calls && next() }];
      const upstream = await start(undefined, { observers });
      const address = `agent.test:${upstream.port}`;
      const url = protocolBinding === "GRPC" ? `http://${address}` : `http://${address}/`;
      const card = cardAt(url, { supportedInterfaces: [{ url, protocolBinding, protocolVersion: "1.0" }] });

      /** The name has no address when it is registered, and a private one afterwards. */
      async function rebound(allow, intervalMs) {
        let addresses = [];
        const gateway = await startGateway({
          registry: { allow, resolve: async () => addresses },
          health: { intervalMs },
        });
        await gateway.registry().register({ name: "a", card });
        addresses = ["127.0.0.1"];
        return gateway;
      }
      expect((await failure((await (await rebound([], 60_000)).client("a")).send("hi"))).code).toBe("UNAVAILABLE");
      const checked = await rebound([], 20);
      await soon(async () => expect(await names(checked.registry())).toEqual([]));
      expect(calls).toBe(0);
      expect(textOf(await (await (await rebound(["127.0.0.1"], 60_000)).client("a")).send("hi"))).toBe("hi");
    },
  );
});

describe("health", () => {
  test("an agent that misses its heartbeats leaves search and routing, until the next", async () => {
    const { url } = await startNamed("a");
    const gateway = await startGateway({ routers: { any: { owners: ["ada"] } }, ...unchecked });
    const registry = gateway.registry();
    await registry.register({ url });
    const clients = [await gateway.client("a"), await gateway.client("any")];
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31_000 });
    onTestFinished(() => vi.useRealTimers());
    expect(await names(registry)).toEqual([]);
    expect((await registry.list({ all: true })).agents).toMatchObject([{ name: "a", healthy: false }]);
    for (const client of clients) expect((await failure(client.send("hi"))).code).toBe("UNAVAILABLE");
    await registry.heartbeat("a");
    expect(await names(registry)).toEqual(["a"]);
    for (const client of clients) expect(textOf(await client.send("hi"))).toBe("a");
  });

  test.each(["card", "ping", async (client) => textOf(await client.send("reply")) !== ""])(
    "an agent that fails its checks leaves, and returns when it recovers: %#",
    async (check) => {
      const upstream = await start();
      const gateway = await startGateway({ agents: { own: upstream.url }, health: { check, intervalMs: 20 } });
      const registry = gateway.registry();
      await registry.register({ name: "registered", url: upstream.url, heartbeats: false });
      await upstream.close({ graceMs: 0 });
      await soon(async () => expect(await names(registry)).toEqual([]));
      await start(undefined, { port: upstream.port });
      await soon(async () => expect(await names(registry)).toEqual(["own", "registered"]));
    },
  );

  test("keepRegistered outlasts a registry that is not up yet, and one that restarts empty", async () => {
    const { url } = await startNamed("a");
    const options = { registry: { heartbeatTimeoutMs: 900 } };
    const first = await startGateway(options);
    const registry = registryClient(first.url, { headers: as("ada") });
    expect((await failure(keepRegistered(first.registry("nobody"), { url }))).code).toBe("UNAUTHENTICATED");
    await first.close();
    const kept = await keepRegistered(registry, { url }, { logger: recordingLogger() });
    for (const isLast of [false, true]) {
      const gateway = await startGateway({ ...options, port: first.port, store: memoryStore() });
      await soon(async () => expect(await names(registry)).toEqual(["a"]));
      if (!isLast) await gateway.close();
    }
    await kept.stop({ remove: true });
    expect(await names(registry, { all: true })).toEqual([]);
  });
});

test.for(ENGINES)(
  "instances on %s share entries, tasks and contexts, also after a restart",
  async (engine, context) => {
    const database = await newDatabase(engine, context);
    const instance = async () =>
      startGateway({
        store: await database.open(),
        routers: { any: { among: { names: ["a", "b"] }, owners: ["ada"] } },
        ...unchecked,
      });
    const [first, second] = [await instance(), await instance()];
    for (const name of ["a", "b"]) await first.registry().register({ url: (await startNamed(name)).url });
    expect(await names(second.registry("bob"))).toEqual(["a", "b"]);
    const rivals = [first.registry(), second.registry("bob")].map((each) =>
      each.register({ name: "z", card: cardAt(NOWHERE), readers: [] }),
    );
    expect((await Promise.allSettled(rivals)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);

    const client = await first.client("any");
    await client.send("hi");
    const { task } = await client.send("ask");
    await first.close();
    const restarted = await (await instance()).client("any");
    expect(textOf(await restarted.send("go on", { taskId: task.id }))).toBe("b");
    expect(textOf(await (await second.client("any")).send("more", { contextId: task.contextId }))).toBe("b");
    expect((await restarted.listTasks({ contextId: task.contextId })).totalSize).toBe(2);
    expect((await failure((await second.client("any", "bob")).getTask({ id: task.id }))).code).toBe("TASK_NOT_FOUND");
  },
);
