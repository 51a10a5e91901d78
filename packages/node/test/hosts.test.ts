// The agent inside users' apps. scripts/checks/hosts.check.ts runs the whole conformance suite on the same apps.
import { connect, textOf } from "@a2a-es/client";
import { fastifyPlugin } from "@a2a-es/node/fastify";
import { agent, createServer, memoryStore } from "@a2a-es/server";
import { operations } from "@a2a-es/types";
import { operations as operationsV03 } from "@a2a-es/types/v03";
import express from "express";
import fastify from "fastify";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { collect, gate, post, recordingLogger, rpc, userMessage } from "./harness.js";
import { APPS, expressApp, fastifyApp, startApp } from "./host-apps.js";
import { headers, testStreamsAndDisconnects } from "./host-checks.js";
import { hostSubject } from "./host-subject.js";

async function start(appOf, options = {}) {
  const app = await startApp(appOf, options);
  onTestFinished(app.close);
  return app;
}

describe.each(Object.entries(APPS))("%s", async (_, appOf) => {
  const { origin, url, close } = await startApp(appOf);
  afterAll(close);

  testStreamsAndDisconnects(() => url);

  test.each(["1.0", "0.3"])("a large message in %s comes back whole, on both bindings", async (version) => {
    const text = "é😀".repeat(300_000);
    for (const transport of ["JSONRPC", "HTTP+JSON"]) {
      const client = await connect(url, { headers, transport, version, cache: false });
      expect(textOf(await client.send(text)) === text).toBe(true);
    }
  });

  test.each([
    ["broken JSON", "{", -32700],
    ["no body", "", -32700],
    ["JSON that is no object", "7", -32600],
    ["JSON too deep to print", `{"a":${"[".repeat(200_000)}${"]".repeat(200_000)}}`, -32602],
  ])("%s gets the protocol's error", async (_, body, code) => {
    expect(await (await post(url, body, headers)).json()).toMatchObject({ error: { code } });
  });

  test("the app keeps its own routes", async () => {
    expect(await (await post(`${origin}/tasks`, { mine: true })).text()).toBe("the app's");
    expect((await fetch(`${url}/no/such/path/here`)).status).toBe(404);
  });
});

test.each(["Express", "Fastify"])("%s serves under another path than the public one", async (name) => {
  // This public path is also how 0.3's routes begin.
  const { url } = await start(APPS[name], { publicPath: "/v1" });
  const message = { messageId: "m", role: "ROLE_USER", content: [{ text: "reply" }] };
  const response = await post(`${url}/v1/message:send`, { message }, { ...headers, "a2a-version": "0.3" });
  expect(await response.json()).toMatchObject({ message: { role: "ROLE_AGENT" } });
});

test("a server that has only tenants is hosted too", async () => {
  const tenants = { acme: agent({ name: "Acme", description: "A tenant" }, ({ tenant }) => tenant) };
  const { url } = await start((server) =>
    APPS.Express(createServer(undefined, { store: memoryStore(), publicUrl: server.publicUrl, tenants })),
  );
  expect(textOf(await (await connect(`${url}/acme`)).send("hi"))).toBe("acme");
});

describe("Express", () => {
  const send = (text) => ({ message: userMessage(text) });

  test("the parser's own limit is named", async () => {
    const { url } = await start(expressApp(express.json()));
    const { error } = await rpc(url, "SendMessage", send("x".repeat(200_000)), headers);
    expect(error.message).toBe("The message is larger than the app's body parser allows: 102400 bytes");
  });

  test("the agent's limit holds after a parser with a higher one", async () => {
    const { url } = await start(expressApp(express.json()), { maxMessageBytes: 1000 });
    expect((await post(`${url}/message:send`, send("x".repeat(2000)), headers)).status).toBe(413);
  });

  test("a number too large for the parser is refused, and does not become null", async () => {
    const { url } = await start(expressApp(express.json()));
    const body = '{"message":{"messageId":"m","role":"ROLE_USER","parts":[{"data":{"n":1e400}}]}}';
    const response = await post(`${url}/message:send`, body, { ...headers, "content-type": "application/json" });
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("got Infinity")]);
  });

  test("raw bytes that the app kept are preferred", async () => {
    const keep = (request, _response, bytes) => Object.assign(request, { rawBody: bytes });
    const { url } = await start(expressApp(express.json({ verify: keep })));
    const response = await post(url, '{"jsonrpc":"2.0","id":9007199254740993,"method":"None"}', headers);
    expect(await response.text()).toContain('"id":9007199254740993');
  });

  test("a parser's error, which skips the app's later middleware, runs no operation", async () => {
    const guard = (_request, response) => response.sendStatus(403);
    const { url } = await start(expressApp(express.json(), guard));
    const tables = { "1.0": operations, 0.3: operationsV03 };
    for (const [version, table] of Object.entries(tables)) {
      const paths = Object.values(table).flatMap(({ http, streaming }) =>
        http.filter(({ verb }) => verb === "POST" || streaming).map(({ path }) => path),
      );
      for (const path of ["", ...paths]) {
        const target = url + path.replace(/\{\w+=([^}]+)\}/g, "$1").replace(/\*|\{\w+\}/g, "second");
        const own = { ...headers, "a2a-version": version, "content-type": "application/json; charset=latin1" };
        const response = await post(target, send("hi"), own);
        expect([path, response.status, await response.text()]).toEqual([path, 415, expect.stringMatching(/LATIN1/)]);
      }
    }
    const config = `${url}/tasks/t/pushNotificationConfigs/c`;
    const own = { ...headers, "a2a-version": "1.0", "content-type": "application/json" };
    const deleted = await fetch(config, { method: "DELETE", headers: own, body: "{" });
    expect([deleted.status, deleted.headers.get("content-type")]).toEqual([400, expect.stringMatching(/html/)]);
  });

  test("a body that was read and dropped is the operator's to fix", async () => {
    const logger = recordingLogger();
    const { url } = await start(
      expressApp((request, _response, next) => request.resume().on("end", next)),
      { logger },
    );
    expect((await rpc(url, "SendMessage", send("hi"), headers)).error.code).toBe(-32603);
    expect(logger.lines[0].error.message).toMatch("read the request's body before the agent");
  });

  test("a caller that left during the app's middleware gets no stream", async () => {
    const [arrived, left] = [gate(), gate()];
    const slow = (request, response, next) => {
      if (!request.url.includes(":subscribe")) return next();
      arrived.open();
      response.on("close", () => left.open(next()));
    };
    const { url } = await start(expressApp(slow), { keepAliveMs: 600_000 });
    const { id } = (await (await connect(url, { headers })).send("ask")).task;
    const hangUp = new AbortController();
    fetch(`${url}/tasks/${id}:subscribe?a2a-version=1.0`, { headers, signal: hangUp.signal }).catch(() => {});
    await arrived.opened;
    hangUp.abort();
    await left.opened;
    const probe = await connect(url, { headers, tenant: "probe" });
    await vi.waitFor(async () => expect((await probe.send(id)).message.parts[0].data.watching).toBe(0));
  });
});

describe("Fastify", () => {
  test("the app's hooks run first, and their headers are kept", async () => {
    const hook = async (request, reply) => {
      reply.header("x-app", "yes");
      if (request.headers["x-blocked"]) return reply.code(403).send();
    };
    const { url } = await start((server) => fastifyApp(server, (app) => app.addHook("preHandler", hook)));
    const card = (own = {}) => fetch(`${url}/.well-known/agent-card.json`, { headers: own });
    expect((await card()).headers.get("x-app")).toBe("yes");
    expect((await card({ "x-blocked": "1" })).status).toBe(403);
  });

  test("at the root it leaves preflights to a plugin that has taken them, as @fastify/cors does", async () => {
    const app = fastify().options("*", async () => "the app's");
    await app.register(fastifyPlugin(hostSubject("http://127.0.0.1")));
    onTestFinished(() => app.close());
    expect((await app.inject({ method: "OPTIONS", url: "/tasks" })).body).toBe("the app's");
    expect((await app.inject("/.well-known/agent-card.json")).statusCode).toBe(200);
  });

  test("a prefix that ends in a slash, under which JSON-RPC would be lost, is refused", async () => {
    const app = fastify().register(fastifyPlugin(hostSubject("http://127.0.0.1/a2a")), { prefix: "/a2a/" });
    await expect(app.ready()).rejects.toThrow("The prefix /a2a/ must not end in a slash");
  });

  test("it serves at the root too, and closing the app ends open streams", async () => {
    const app = fastify();
    await app.register(fastifyPlugin(hostSubject("http://127.0.0.1")));
    const url = await app.listen({ host: "127.0.0.1", port: 0 });
    const { result } = await rpc(url, "SendMessage", { message: userMessage("ask") }, headers);
    const stream = await post(`${url}/tasks/${result.task.id}:subscribe`, {}, headers);
    const [chunks] = await Promise.all([collect(stream.body), app.close()]);
    expect(Buffer.concat(chunks).toString()).toContain("shutting down");
  });
});
