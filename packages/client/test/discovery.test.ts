import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { connect, findCard, textOf } from "@a2a-es/client";
import { describe, expect, test } from "vitest";
import { mock, start } from "../../node/test/harness.js";
import { cardAt, json } from "./mock-agent.js";

const card = cardAt("https://agent.example");
const servingAt = (path, body = card, headers = {}) =>
  mock((request, response) =>
    request.url === path ? json(response, body, 200, headers) : response.writeHead(404).end("<html>"),
  );

describe("finding the card", () => {
  test.each([
    ["", "/.well-known/agent-card.json"],
    ["/", "/.well-known/agent.json"],
    ["/team/bot/", "/team/bot/.well-known/agent-card.json"],
    ["/team/bot", "/team/bot/.well-known/agent.json"],
    ["/team/bot", "/.well-known/agent-card.json"],
    ["/cards/7", "/cards/7"],
    ["/cards/bot.json?v=2", "/cards/bot.json?v=2"],
  ])("from %j, at %s", async (given, path) => {
    const { url } = await servingAt(path);
    expect((await findCard(url + given)).url).toBe(url + path);
  });

  test("from host:port, an object, and a file as Windows saves it", async () => {
    const path = join(await mkdtemp(join(tmpdir(), "card-")), "my card.json");
    await writeFile(path, `\ufeff${JSON.stringify(card, null, 2).replaceAll("\n", "\r\n")}`);
    const { url } = await servingAt("/.well-known/agent-card.json");
    for (const source of [url.replace("http://", ""), new URL(url), card, path, pathToFileURL(path)]) {
      expect((await findCard(source, { cache: false })).card.name).toBe("Mock");
    }
    await expect(findCard("missing.json")).rejects.toThrow(/The file missing.json .*no such file/);
  });

  test("what is not a card gets the cause for each URL tried", async () => {
    const { url } = await servingAt("/.well-known/agent.json", { name: "Other" });
    const error = await connect(url).catch((thrown) => thrown);
    expect(error.code).toBe("INVALID_AGENT_RESPONSE");
    expect(error.message).toContain(`${url}/.well-known/agent-card.json: HTTP 404`);
    expect(error.message).toContain(`${url}/.well-known/agent.json: it is not an Agent Card: it names no endpoint`);
  });

  test("an agent that is down is not mistaken for the one at its origin", async () => {
    const { url } = await mock((request, response) => json(response, card, request.url.startsWith("/bot") ? 503 : 200));
    await expect(connect(`${url}/bot`, { retries: 0 })).rejects.toMatchObject({ code: "UNAVAILABLE" });
  });

  test("a card behind a login is an authentication error, and a silent server a timeout", async () => {
    await expect(connect((await mock((_, response) => json(response, {}, 401))).url)).rejects.toMatchObject({
      code: "UNAUTHENTICATED",
    });
    await expect(connect((await mock(() => {})).url, { timeoutMs: 50 })).rejects.toMatchObject({
      code: "DEADLINE_EXCEEDED",
    });
  });
});

describe("caching", () => {
  test.each([
    ["max-age=60", [undefined]],
    ["no-cache", [undefined, '"1"', '"1"']],
    ["no-store", [undefined, undefined, undefined]],
  ])("%s", async (directive, conditions) => {
    const headers = { "cache-control": directive, etag: '"1"' };
    const { url, requests } = await mock((request, response) =>
      request.headers["if-none-match"] ? response.writeHead(304, headers).end() : json(response, card, 200, headers),
    );
    const own = `${url}/${directive}.json`;
    for (let count = 0; count < 3; count++) expect((await findCard(own)).card.name).toBe("Mock");
    expect(requests.map((request) => request.headers["if-none-match"])).toEqual(conditions);
  });

  test("one caller's card is not given to another", async () => {
    const { url } = await mock((request, response) =>
      json(response, { ...card, name: request.headers.authorization }, 200, { "cache-control": "max-age=60" }),
    );
    for (const authorization of ["alice", "bob"])
      expect((await findCard(`${url}/own.json`, { headers: { authorization } })).card.name).toBe(authorization);
  });
});

describe("choosing an interface", () => {
  const url = "https://agent.example";
  const offer = cardAt(
    { url, protocolVersion: "0.3" },
    { url, protocolBinding: "urn:custom" },
    { url, protocolBinding: "HTTP+JSON" },
    { url },
  );

  test.each([
    [{}, "HTTP+JSON", "1.0"],
    [{ version: "0.3" }, "JSONRPC", "0.3"],
    [{ transport: ["GRPC", "JSONRPC", "HTTP+JSON"] }, "JSONRPC", "1.0"],
  ])("%j", async (options, protocolBinding, protocolVersion) => {
    expect((await connect(offer, options)).interface).toMatchObject({ protocolBinding, protocolVersion });
  });

  test("with none in common, the error says what the agent offers", async () => {
    await expect(connect(offer, { transport: "GRPC" })).rejects.toThrow("It offers JSONRPC 0.3 at");
    await expect(connect(cardAt(url), { version: "0.3" })).rejects.toMatchObject({ code: "VERSION_NOT_SUPPORTED" });
  });

  test.each(["JSONRPC", "GRPC"])(
    "a %s interface at 0.0.0.0 is on the host that served the card",
    async (protocolBinding) => {
      const { port } = await start();
      const address = `${protocolBinding === "GRPC" ? "" : "http://"}0.0.0.0:${port}`;
      const { url } = await servingAt("/card.json", cardAt({ url: address, protocolBinding }));
      // Credentials go only to a trusted origin, which shows where the call went.
      const remote = await connect(`${url}/card.json`, {
        headers: { "x-key": "k" },
        trustedOrigins: [`http://127.0.0.1:${port}`],
      });
      expect(textOf(await remote.send("hi"))).toBe("hi");
    },
  );

  test("an unreachable one falls back to the next, for a send too", async () => {
    const dead = await mock(() => {});
    dead.close();
    const live = await start();
    const remote = await connect(
      cardAt(dead.url, { url: dead.url, protocolBinding: "GRPC" }, { url: live.url, protocolBinding: "HTTP+JSON" }),
    );
    expect(textOf(await remote.stream("hi").result())).toBe("hi");
    expect(remote.interface.url).toBe(live.url);
  });
});

describe("credentials", () => {
  const headers = { "x-api-key": "secret" };
  const bystander = () => mock((_, response) => json(response, card));
  const secretsSeenBy = ({ requests }) => requests.map((request) => request.headers["x-api-key"]).filter(Boolean);

  test("they do not follow a card to another origin until it is trusted", async () => {
    const other = await bystander();
    const own = `${(await servingAt("/card.json", cardAt(other.url))).url}/card.json`;
    await expect(connect(own, { headers })).rejects.toThrow(`points to ${other.url}`);
    await expect((await connect(own)).send("hi", { headers })).rejects.toThrow("trustedOrigins");
    const adding = (call, next) => next(Object.assign(call.headers, headers));
    await expect((await connect(own, { interceptors: [adding] })).send("hi")).rejects.toThrow("trustedOrigins");
    expect(other.requests).toEqual([]);
    await expect((await connect(own, { headers, trustedOrigins: [other.url] })).send("hi")).rejects.toMatchObject({
      code: "INVALID_AGENT_RESPONSE",
    });
    expect(secretsSeenBy(other)).toEqual(["secret"]);
  });

  test("they do not follow a redirect, of the card or of a call", async () => {
    const other = await bystander();
    const { url } = await mock((_, response) => response.writeHead(307, { location: `${other.url}/card.json` }).end());
    expect((await findCard(url, { headers })).url).toBe(`${other.url}/card.json`);
    await expect((await connect(cardAt(url), { headers })).send("hi")).rejects.toThrow("a redirect to");
    expect([other.requests.length, secretsSeenBy(other)]).toEqual([1, []]);
  });

  test("an agent at 127.0.0.1 is the one that the user called localhost", async () => {
    const remote = await connect(`http://localhost:${(await start()).port}`, { headers, cache: false });
    expect(textOf(await remote.send("hi"))).toBe("hi");
  });

  test("a redirect within the origin is followed", async () => {
    const { url } = await mock((request, response) =>
      request.url === "/a2a"
        ? response.writeHead(307, { location: "/a2a/" }).end()
        : json(response, { id: 1, result: { id: request.headers["x-api-key"], status: {} } }),
    );
    expect((await (await connect(cardAt(`${url}/a2a`), { headers })).getTask({ id: "t" })).id).toBe("secret");
  });
});
