// JSON-RPC, REST and the card, as raw HTTP.
import { once } from "node:events";
import net from "node:net";
import { connect, textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { serve } from "@a2a-es/node";
import { agent, createServer, memoryStore } from "@a2a-es/server";
import { describe, expect, test } from "vitest";
import { post, rpc, start, userMessage } from "./harness.js";

const V1 = { "a2a-version": "1.0" };
const getTask = (id) => `{"jsonrpc":"2.0",${id},"method":"GetTask","params":{"id":"none"}}`;

describe("JSON-RPC", () => {
  test.each(['"a\\"b"', '""', "0", "-1", "1.50", "1e400", "12345678901234567890", "null"])(
    "the id %s is echoed as written",
    async (id) => {
      const { url } = await start();
      expect(await (await post(url, getTask(`"id":${id}`))).text()).toContain(`"id":${id},"error":{"code":-32001`);
    },
  );

  test.each([
    ["{", -32700, null],
    ["", -32700, null],
    [Buffer.from([0x22, 0xff, 0x22]), -32700, null],
    ["[]", -32600, null],
    [`[${getTask('"id":1')}]`, -32600, null],
    ["7", -32600, null],
    [getTask('"id":{}'), -32600, null],
    ['{"id":1,"method":"GetTask"}', -32600, 1],
    ['{"jsonrpc":"2.0","method":7}', -32600, null],
    ['{"jsonrpc":"2.0","id":1,"method":"constructor"}', -32601, 1],
    ['{"jsonrpc":"2.0","id":1,"method":"GetTask","params":["none"]}', -32602, 1],
    [`\ufeff${getTask('"id":1')}`, -32001, 1],
  ])("%s gets error %i", async (body, code, id) => {
    const response = await post((await start()).url, body);
    expect([response.status, await response.json()]).toMatchObject([200, { jsonrpc: "2.0", id, error: { code } }]);
  });

  test.each(["SendMessage", "SendStreamingMessage"])(
    "a %s notification is carried out and gets no body",
    async (method) => {
      const { url } = await start();
      const response = await post(url, {
        jsonrpc: "2.0",
        method,
        params: { message: userMessage("hi", { contextId: "c" }) },
      });
      expect([response.status, await response.text()]).toEqual([204, ""]);
      expect((await rpc(url, "ListTasks", { contextId: "c" })).result.totalSize).toBe(1);
      expect((await post(url, { jsonrpc: "2.0", method, params: {} })).status).toBe(400);
    },
  );

  test.each([101, 2_000_000])("data nested %i deep is refused", async (depth) => {
    const { url } = await start();
    const params = JSON.stringify({ message: userMessage("x") }).replace(
      '{"text":"x"}',
      `{"data":${"[".repeat(depth)}${"]".repeat(depth)}}`,
    );
    const { error } = await (
      await post(url, `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":${params}}`)
    ).json();
    expect(error).toMatchObject({ code: -32602, message: expect.stringMatching(/nested at most 100 deep/) });
  });

  test("brackets inside a long text are not nesting", async () => {
    const text = '[{\\"'.repeat(100_000);
    expect(textOf((await rpc((await start()).url, "SendMessage", { message: userMessage(text) })).result)).toBe(text);
  });

  test.each(["x", "é", "x😀"])("a long answer of %s arrives whole", async (piece) => {
    const text = piece.repeat(70_001);
    expect(textOf((await rpc((await start()).url, "SendMessage", { message: userMessage(text) })).result)).toBe(text);
  });

  test("a 0.3 role sent to 1.0 names the field and the right value", async () => {
    const { error } = await rpc((await start()).url, "SendMessage", { message: userMessage("hi", { role: "user" }) });
    expect(error.data[1].fieldViolations).toEqual([
      { field: "message.role", description: expect.stringContaining("ROLE_USER") },
    ]);
  });
});

describe("versions", () => {
  test.each([
    ["", "GetTask", /No A2A-Version.*send the header A2A-Version: 1\.0/],
    ["0.3", "GetTask", /"0\.3".*GetTask belongs to A2A 1\.0/],
    ["1.0", "tasks/get", /"1\.0".*tasks\/get belongs to A2A 0\.3/],
    ["2.0", "Anything", /"2\.0", and this agent speaks 1\.0 and 0\.3/],
  ])("%j with %s is refused", async (version, method, message) => {
    expect((await rpc((await start()).url, method, { id: "x" }, { "a2a-version": version })).error).toMatchObject({
      code: -32009,
      message: expect.stringMatching(message),
    });
  });

  test("a patch number and the query parameter are accepted", async () => {
    const { url } = await start();
    expect((await rpc(url, "GetTask", { id: "x" }, { "a2a-version": "1.0.1" })).error.code).toBe(-32001);
    expect((await rpc(url, "tasks/get", { id: "x" }, { "a2a-version": "0.3.0" })).error.code).toBe(-32001);
    expect((await fetch(`${url}/tasks?A2A-Version=1.0`)).status).toBe(200);
  });

  test("0.3 can be turned off", async () => {
    const { url, card } = await start(undefined, { v03: false });
    expect((await rpc(url, "tasks/get", { id: "x" }, { "a2a-version": "" })).error.code).toBe(-32009);
    expect(card.supportedInterfaces.map((each) => each.protocolVersion)).not.toContain("0.3");
    expect(await (await fetch(`${url}/.well-known/agent.json`)).json()).toEqual(card);
  });

  test("0.3 errors have 0.3's shapes and field names", async () => {
    const { url } = await start();
    const old = { "a2a-version": "" };
    const send = async (fields) =>
      (
        await rpc(
          url,
          "message/send",
          { message: { messageId: "m", role: "user", parts: [{ kind: "text", text: "" }], ...fields } },
          old,
        )
      ).error;
    expect(await send({ role: "ROLE_USER" })).toMatchObject({
      code: -32602,
      message: expect.stringMatching(/message\.role: expected one of user, agent/),
      data: { details: [{}, {}] },
    });
    expect((await send({ parts: [{ kind: "file", file: { bytes: "!" } }] })).message).toMatch(
      "message.parts[0].file.bytes: expected",
    );
    expect((await send({ parts: [{ kind: "video" }] })).message).toMatch("message.parts[0].kind: expected");
    const rest = await post(`${url}/v1/message:send`, { message: { messageId: "m", role: "ROLE_USER" } }, old);
    expect([rest.status, await rest.json()]).toMatchObject([
      400,
      { code: -32602, message: expect.stringMatching(/^message\.content: is required/) },
    ]);
  });
});

describe("REST", () => {
  test.each([
    ["GET", "/tasks/none", 404, "TASK_NOT_FOUND"],
    ["GET", "/tasks/tasks", 404, "TASK_NOT_FOUND"],
    ["GET", "/tasks/none:subscribe", 404, "TASK_NOT_FOUND"],
    ["POST", "/tasks/none:subscribe", 404, "TASK_NOT_FOUND"],
    ["GET", "/tasks/none:cancel", 405, "METHOD_NOT_FOUND"],
    ["GET", "/", 405, "METHOD_NOT_FOUND"],
    ["GET", "/nothing", 404, "METHOD_NOT_FOUND"],
    ["GET", "/tasks/%ff", 400, "INVALID_PARAMS"],
    ["GET", "/tasks?pageSize=many", 400, "INVALID_PARAMS"],
    ["GET", "/tasks?pageSize=1&page_size=2", 400, "INVALID_PARAMS"],
    ["GET", "/tasks?includeArtifacts=maybe", 400, "INVALID_PARAMS"],
    ["GET", "/tasks?status=working", 400, "INVALID_PARAMS"],
    ["GET", "/v1/tasks/x", 400, "VERSION_NOT_SUPPORTED"],
    ["GET", "/unknown/tasks", 400, "INVALID_PARAMS"],
    ["POST", "/message:send", 400, "INVALID_PARAMS"],
  ])("%s %s is a %i", async (method, path, code, reason) => {
    const response = await fetch((await start()).url + path, { method, headers: V1 });
    expect([response.status, response.headers.get("content-type")]).toEqual([code, "application/a2a+json"]);
    expect((await response.json()).error).toMatchObject({
      code,
      details: expect.arrayContaining([expect.objectContaining({ reason })]),
    });
  });

  test("the path and the body may not disagree", async () => {
    const { url } = await start(undefined, { tenants: { a: referenceAgent, b: referenceAgent } });
    expect(
      (await (await post(`${url}/a/message:send`, { tenant: "b", message: userMessage("hi") })).json()).error.message,
    ).toMatch(/^tenant: the path/);
    expect((await post(`${url}/a/message:send`, { tenant: "a", message: userMessage("hi") })).status).toBe(200);
  });

  test("a caller that uses plain JSON gets plain JSON", async () => {
    const response = await post(
      `${(await start()).url}/message:send`,
      { message: userMessage("hi") },
      { "content-type": "Application/JSON; charset=utf-8" },
    );
    expect([response.status, response.headers.get("content-type")]).toEqual([200, "application/json"]);
  });

  test("a stream resumes after Last-Event-ID, even once the task has ended", async () => {
    const { url } = await start();
    const whole = await (await post(`${url}/message:stream`, { message: userMessage("chunks 3") })).text();
    const [, id] = /"id":"([^"]+)"/.exec(whole);
    const rest = await fetch(`${url}/tasks/${id}:subscribe`, { headers: { ...V1, "last-event-id": "3" } });
    expect(await rest.text()).toBe(whole.slice(whole.indexOf("id: 4\n")));
  });

  test("an idle stream gets keep-alives", async () => {
    const { url } = await start(undefined, { keepAliveMs: 20 });
    expect(await (await post(`${url}/message:stream`, { message: userMessage("sleep 500") })).text()).toContain(
      "\n\n: keep-alive\n\n",
    );
  });

  test("an oversize body is refused on its Content-Length, before it is sent", async () => {
    const socket = net.connect((await start()).port, "127.0.0.1");
    socket.write(
      "POST /message:send HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: 40000000\r\n\r\n",
    );
    expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413[\s\S]*33554432 bytes/);
    socket.destroy();
  });
});

describe("browsers", () => {
  test.each(["text/plain", "application/x-www-form-urlencoded", "multipart/form-data", ""])(
    "a POST of %j is refused with the cause",
    async (type) => {
      const { url } = await start();
      for (const path of ["", "/message:send"]) {
        const response = await post(url + path, Buffer.from("{}"), { "content-type": type });
        expect([response.status, (await response.json()).error.message]).toEqual([
          415,
          expect.stringContaining("application/json"),
        ]);
      }
    },
  );

  test("there is no CORS until it is configured, and then only for the origins listed", async () => {
    const allowed = async ({ url }, origin, method) =>
      (await fetch(`${url}/tasks`, { method, headers: { ...V1, origin } })).headers.get("access-control-allow-origin");
    const configured = await start(undefined, { cors: { origins: ["https://app.example"] } });
    for (const method of ["OPTIONS", "GET"]) {
      expect(await allowed(await start(), "https://app.example", method)).toBeNull();
      expect(await allowed(configured, "https://app.example", method)).toBe("https://app.example");
      expect(await allowed(configured, "https://other.example", method)).toBeNull();
    }
  });

  test.each([
    [["https://App.example:443/"], "https://app.example", true],
    [["capacitor://localhost"], "capacitor://localhost", true],
    [["capacitor://localhost"], "null", false],
    [["*"], "https://any.example", true],
    ["https://app.example.org", "https://app.example.org", true],
    ["https://app.example.org", "https://app.example", false],
  ])("with the origins %j, a page at %s is allowed: %s", async (origins, origin, allowed) => {
    const { url } = await start(undefined, { cors: { origins } });
    const { headers } = await fetch(`${url}/tasks`, { headers: { ...V1, origin } });
    expect(headers.has("access-control-allow-origin")).toBe(allowed);
  });

  test.each(["app.example", "localhost:5173", "https://app.example/chat", "https://*.example", undefined])(
    "the origin %s, which no page would match, is an error at the start",
    (origin) => expect(start(undefined, { cors: { origins: [origin] } })).rejects.toThrow("Each of cors.origins"),
  );

  test.each(["/tasks/x:cancel", "/lf.a2a.v1.A2AService/GetTask"])(
    "a page that has pointed its own name at the server is refused at %s",
    async (path) => {
      const socket = net.connect((await start()).port, "127.0.0.1");
      socket.write(
        `POST ${path} HTTP/1.1\r\nHost: page.example\r\nOrigin: http://page.example\r\nContent-Length: 0\r\n\r\n`,
      );
      expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 403/);
      socket.destroy();
    },
  );
});

test.each([
  ["/tasks", 403],
  ["/.well-known/agent-card.json", 200],
])("a GET of %s from a local agent under a foreign name is a %i", async (path, status) => {
  const socket = net.connect((await start()).port, "127.0.0.1");
  socket.write(`GET ${path} HTTP/1.1\r\nHost: page.example\r\n\r\n`);
  expect(String(await once(socket, "data"))).toMatch(`HTTP/1.1 ${status}`);
  socket.destroy();
});

describe("the card", () => {
  test("it is cacheable, and pure 1.0 only for a caller that says 1.0", async () => {
    const { url, card } = await start(undefined, { tenants: { acme: referenceAgent } });
    const pure = await fetch(`${url}/.well-known/agent-card.json`, { headers: V1 });
    expect([await pure.json(), pure.headers.get("cache-control"), pure.headers.get("vary")]).toEqual([
      card,
      "public, max-age=300",
      "A2A-Version, Origin",
    ]);
    const conditional = { "if-none-match": `"other", W/${pure.headers.get("etag")}` };
    expect((await fetch(`${url}/.well-known/agent-card.json`, { headers: { ...V1, ...conditional } })).status).toBe(
      304,
    );
    const both = await fetch(`${url}/.well-known/agent.json`, { headers: conditional });
    expect(await both.json()).toMatchObject({ ...card, url, protocolVersion: "0.3.0", preferredTransport: "JSONRPC" });
  });

  test("its URLs come from publicUrl, never from the request", async () => {
    const { url } = await start(undefined, { publicUrl: "https://agents.example/echo/" });
    const response = await fetch(`${url}/echo/.well-known/agent-card.json`, {
      headers: { ...V1, "x-forwarded-host": "other.example" },
    });
    expect(new Set((await response.json()).supportedInterfaces.map((each) => each.url))).toEqual(
      new Set(["https://agents.example/echo", "agents.example:443"]),
    );
  });

  test("a mistake in the set-up is an error at the start", async () => {
    await expect(serve(referenceAgent)).rejects.toThrow("needs a store");
    await expect(serve(referenceAgent, { store: memoryStore(), publicUrl: "agents.example" })).rejects.toThrow(
      "publicUrl must be",
    );
    await expect(serve({ ...referenceAgent, profile: { description: "" } }, { store: memoryStore() })).rejects.toThrow(
      "name: is required",
    );
  });
});

test.each(["JSONRPC", "HTTP+JSON"])("the fetch handler serves %s under a prefix", async (transport) => {
  const server = createServer(referenceAgent, {
    store: memoryStore(),
    publicUrl: "https://host.example/agent",
    maxMessageBytes: 1000,
  });
  const remote = await connect("https://host.example/agent", {
    transport,
    fetch: (url, init) => server.fetch(new Request(url, init)),
  });
  expect(textOf(await remote.stream("chunks 2000").result())).toMatch(/^0 1 .* 1999 $/);
  await expect(remote.send("x".repeat(1000))).rejects.toMatchObject({ code: "MESSAGE_TOO_LARGE" });
});

test.each(["x-a2a-extensions", "a2a-extensions"])("a 0.3 caller may name its extensions in %s", async (header) => {
  const extensions = [{ uri: "urn:needed", required: true }];
  const { url } = await start(agent({ name: "X", description: "X", extensions }, (turn) => turn.extensions.join()));
  const message = { kind: "message", messageId: "m", role: "user", parts: [{ kind: "text", text: "hi" }] };
  const { result } = await rpc(url, "message/send", { message }, { "a2a-version": "0.3", [header]: "urn:needed" });
  expect(result.parts).toEqual([{ kind: "text", text: "urn:needed" }]);
});

test("a notification that fails gets its cause, and no JSON-RPC response", async () => {
  const response = await post((await start()).url, { jsonrpc: "2.0", method: "GetTask", params: { id: "none" } });
  expect([response.status, response.headers.get("content-type"), await response.text()]).toEqual([
    404,
    "text/plain; charset=utf-8",
    'There is no task "none"',
  ]);
});
