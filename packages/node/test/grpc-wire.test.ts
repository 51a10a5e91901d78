// Our gRPC framing against grpc-js, connect-node and raw HTTP/2, and the service mounted on their servers.
import { once } from "node:events";
import http2 from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { connect, textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { grpcClient } from "@a2a-es/grpc/node";
import { addToConnectRouter } from "@a2a-es/grpc/node/connect";
import { addToGrpcServer } from "@a2a-es/grpc/node/grpc-js";
import { A2AService, SendMessageRequestSchema, SendMessageResponseSchema } from "@a2a-es/proto";
import { A2AServiceClient, SendMessageRequest } from "@a2a-es/proto/grpc-js";
import { codecs } from "@a2a-es/proto/node";
import { ErrorInfoSchema } from "@a2a-es/proto/rpc";
import { A2AError, createServer, memoryStore } from "@a2a-es/server";
import { fromJson, toJson } from "@bufbuild/protobuf";
import { Code, createClient } from "@connectrpc/connect";
import {
  compressionGzip,
  connectNodeAdapter,
  createConnectTransport,
  createGrpcTransport,
  createGrpcWebTransport,
} from "@connectrpc/connect-node";
import { credentials, Metadata, Server, ServerCredentials } from "@grpc/grpc-js";
import { generate } from "selfsigned";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { collect, gate, outline, post, start, TRANSPORTS, userMessage } from "./harness.js";

const headers = { "a2a-version": "1.0" };

describe.each([
  ["gRPC", createGrpcTransport, {}],
  ["gRPC with gzip", createGrpcTransport, { sendCompression: compressionGzip, compressMinBytes: 0 }],
  ["gRPC-Web", createGrpcWebTransport, { httpVersion: "1.1" }],
  ["Connect", createConnectTransport, { httpVersion: "2" }],
  ["Connect with JSON", createConnectTransport, { httpVersion: "1.1", useBinaryFormat: false }],
])("connect-node's client over %s", (_, transport, options) => {
  const request = (text) => fromJson(SendMessageRequestSchema, { message: userMessage(text) });

  test("calls, streams, errors with details, and deadlines", async () => {
    const client = createClient(A2AService, transport({ baseUrl: (await start()).url, ...options }));
    expect(textOf(toJson(SendMessageResponseSchema, await client.sendMessage(request("é"), { headers })))).toBe("é");
    expect(await collect(client.sendStreamingMessage(request("chunks 3"), { headers }))).toHaveLength(6);
    const error = await client.getTask({ id: "é%" }, { headers }).catch((thrown) => thrown);
    expect([error.code, error.rawMessage, error.findDetails(ErrorInfoSchema)[0].reason]).toEqual([
      Code.NotFound,
      'There is no task "é%"',
      "TASK_NOT_FOUND",
    ]);
    await expect(client.sendMessage(request("sleep 60000"), { headers, timeoutMs: 100 })).rejects.toMatchObject({
      code: Code.DeadlineExceeded,
    });
  });
});

test("grpc-js's client sends gzip, and its cancel reaches the agent", async () => {
  const [started, aborted] = [gate(), gate()];
  const { port } = await start(({ signal, text }) => {
    started.open(text);
    return new Promise(() => signal.addEventListener("abort", aborted.open));
  });
  const client = new A2AServiceClient(`127.0.0.1:${port}`, credentials.createInsecure(), {
    "grpc.default_compression_algorithm": 2,
  });
  onTestFinished(() => client.close());
  const call = client.sendMessage(
    SendMessageRequest.fromJSON({ message: userMessage("zipped") }),
    Metadata.fromHttp2Headers(headers),
    () => {},
  );
  expect(await started.opened).toBe("zipped");
  call.cancel();
  await aborted.opened;
});

describe("raw frames", () => {
  const frame = (bytes, flag = 0, length = bytes.length) =>
    Buffer.concat([Uint8Array.of(flag, length >>> 24, length >>> 16, length >>> 8, length), bytes]);
  const message = (text) => codecs.SendMessage.request.encode({ message: userMessage(text) });

  async function call(pieces, extra = {}, { end = true } = {}) {
    const session = http2.connect((await start(undefined, { maxMessageBytes: 10_000 })).url);
    onTestFinished(() => session.destroy());
    const stream = session.request({
      ":method": "POST",
      ":path": "/lf.a2a.v1.A2AService/SendMessage",
      "content-type": "application/grpc",
      ...headers,
      ...extra,
    });
    const seen = {};
    for (const event of ["response", "trailers"])
      stream.on(event, (fields) => Object.assign(seen, fields, { [event]: true }));
    const closed = once(stream.resume(), "close");
    for (const piece of pieces) await sleep(1, stream.write(piece));
    if (end) stream.end();
    await closed;
    return seen;
  }

  test("a message split at every byte is put together", async () => {
    expect(await call([...frame(message("hi"))].map((byte) => Buffer.of(byte)))).toMatchObject({
      "grpc-status": "0",
      trailers: true,
    });
  });

  test.each([
    ["no message", [], {}, "12"],
    ["half a message", [frame(message("hi")).subarray(0, 9)], {}, "13"],
    ["two messages", [Buffer.concat([frame(message("a")), frame(message("b"))])], {}, "12"],
    ["bytes that are not protobuf", [frame(Buffer.from("not protobuf"))], {}, "3"],
    ["an unknown flag", [frame(message("hi"), 9)], {}, "13"],
    ["compression that was not announced", [frame(gzipSync(message("hi")), 1)], {}, "13"],
    ["gzip that is not gzip", [frame(message("hi"), 1)], { "grpc-encoding": "gzip" }, "13"],
    ["an unknown compression", [frame(message("hi"), 1)], { "grpc-encoding": "snappy" }, "12"],
    [
      "gzip that inflates past the limit",
      [frame(gzipSync(message("x".repeat(1e6))), 1)],
      { "grpc-encoding": "gzip" },
      "8",
    ],
    ["an unknown method", [], { ":path": "/lf.a2a.v1.A2AService/Nothing" }, "12"],
    ["a deadline that passes", [frame(message("sleep 60000"))], { "grpc-timeout": "50m" }, "4"],
    ["no version", [frame(message("hi"))], { "a2a-version": "" }, "9"],
  ])("%s gets a trailers-only status", async (_, pieces, extra, status) => {
    const seen = await call(pieces, extra);
    expect(seen).toMatchObject({ ":status": 200, "grpc-status": status });
    expect(seen.trailers).toBeUndefined();
  });

  test("an oversize message is refused on its prefix, and the upload is stopped", async () => {
    expect(await call([frame(Buffer.alloc(0), 0, 2 ** 31)], {}, { end: false })).toMatchObject({ "grpc-status": "8" });
  });
});

describe("our client, of an answer that is not gRPC's", () => {
  async function errorFrom(answer) {
    const server = http2.createServer().on("stream", (stream) => answer(stream.on("error", () => {})));
    server.on("session", (session) => onTestFinished(() => session.destroy()));
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    return grpcClient({ url: `http://127.0.0.1:${server.address().port}` })
      .getTask({ id: "t" })
      .catch((error) => error);
  }

  test.each([
    [400, "INTERNAL"],
    [401, "UNAUTHENTICATED"],
    [404, "METHOD_NOT_FOUND"],
    [429, "UNAVAILABLE"],
    [504, "UNAVAILABLE"],
  ])("takes HTTP %i for %s", async (status, code) => {
    const error = await errorFrom((stream) => stream.respond({ ":status": status }, { endStream: true }));
    expect(error).toMatchObject({ code, message: expect.stringContaining(`HTTP ${status}`) });
  });

  test("blames broken framing on the agent", async () => {
    const error = await errorFrom((stream) => {
      stream.respond({ "content-type": "application/grpc" });
      stream.end(Buffer.of(9, 0, 0, 0, 0));
    });
    expect(error).toMatchObject({ code: "INVALID_AGENT_RESPONSE", message: expect.stringContaining("flag is 9") });
  });
});

test("our client closes a connection that is idle, not one that is waiting, and opens another", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "Date"] });
  onTestFinished(() => vi.useRealTimers());
  const server = http2.createServer();
  const sessions = [];
  server.on("session", (session) => sessions.push(session));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = grpcClient({ url: `http://127.0.0.1:${server.address().port}` });
  async function callFor(milliseconds) {
    const failure = client.getTask({ id: "t" }).catch((error) => error);
    const [stream] = await once(server, "stream");
    vi.advanceTimersByTime(milliseconds);
    stream.resume().respond({ "content-type": "application/grpc", "grpc-status": "5" }, { endStream: true });
    expect(await failure).toMatchObject({ code: "TASK_NOT_FOUND" });
  }

  for (const count of [1, 2]) {
    await callFor(100_000);
    vi.advanceTimersByTime(20_000);
    await callFor(0);
    expect(sessions).toHaveLength(count);
    vi.advanceTimersByTime(45_000);
    await once(sessions.at(-1), "close");
  }
});

describe("mounted on a server of the user's", () => {
  async function onGrpcJs(endpoint) {
    const server = new Server({ "grpc.default_compression_algorithm": 2 });
    addToGrpcServer(server, endpoint);
    onTestFinished(() => server.forceShutdown());
    return new Promise((resolve) =>
      server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (_, port) => resolve(port)),
    );
  }

  async function onConnect(endpoint) {
    const server = http2.createServer(
      connectNodeAdapter({ routes: (router) => addToConnectRouter(router, endpoint), compressMinBytes: 0 }),
    );
    server.on("session", (session) => onTestFinished(() => session.destroy()));
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server.address().port;
  }

  test.each([onGrpcJs, onConnect])("our client calls it through %o", async (mount) => {
    const server = createServer(referenceAgent, { store: memoryStore(), publicUrl: "http://127.0.0.1" });
    const url = `127.0.0.1:${await mount(server.endpoint)}`;
    const remote = await connect({
      ...server.card,
      supportedInterfaces: [{ url, protocolBinding: "GRPC", protocolVersion: "1.0" }],
    });
    const deepest = { data: JSON.parse(`${'{"a":'.repeat(100)}1${"}".repeat(100)}`) };
    expect((await remote.send(deepest)).task.artifacts[0].parts).toEqual([deepest]);
    expect(textOf(await remote.stream("chunks 300").result())).toMatch(/^0 1 .* 299 $/);
    await expect(remote.getTask({ id: "x" })).rejects.toMatchObject({
      code: "TASK_NOT_FOUND",
      metadata: { taskId: "x" },
    });
    await expect(collect(remote.subscribeToTask({ id: "x" }))).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  });
});

test.each(TRANSPORTS)("%s works under TLS on the same port, and only with a trusted certificate", async (transport) => {
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
  const { private: key, cert } = await generate([{ name: "commonName", value: "test" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions,
  });
  const server = await start(undefined, { tls: { key, cert } });
  expect(textOf(await (await server.client({ transport, tls: { ca: cert } })).stream("chunks 2").result())).toBe(
    "0 1 ",
  );
  const wary = await connect(server.card, { transport, retries: 0 });
  await expect(wary.send("hi")).rejects.toMatchObject({
    code: "UNAVAILABLE",
    unsent: true,
    message: expect.stringMatching(/self-signed/),
  });
});

test.each([
  ["read to their end", (stream) => stream.result()],
  [
    "left at once",
    async (stream) => (await stream[Symbol.asyncIterator]().next()) && stream[Symbol.asyncIterator]().return(),
  ],
])("many streams that are %s do not cost the client its other calls", async (how, read) => {
  const remote = await (await start()).client({ transport: "GRPC", retries: 0 });
  const { id } = (await remote.send("ask")).task;
  const bystander = remote.subscribeToTask({ id })[Symbol.asyncIterator]();
  await bystander.next();
  const text = how === "left at once" ? "sleep 60000" : "hi";
  for (let round = 0; round < 30; round++)
    await Promise.all(Array.from({ length: 50 }, () => read(remote.stream(text))));
  await sleep(100);
  await remote.cancelTask({ id });
  expect(outline(await collect(bystander))).toEqual(["CANCELED"]);
});

test.each(TRANSPORTS)("over %s an agent's untidy error still arrives", async (transport) => {
  const details = [
    { "@type": "urn:own", gone: undefined, half: "\ud800", n: 1 },
    { "@type": "urn:bad", n: 1n },
  ];
  const server = await start(() => {
    throw new A2AError("INVALID_PARAMS", "Give a city: ", {
      metadata: { city: undefined, tries: 2 },
      details,
      challenge: "a\nb",
    });
  });
  await expect((await server.client({ transport })).send("hi")).rejects.toMatchObject({
    code: "INVALID_PARAMS",
    message: expect.stringContaining("Give a city:"),
    metadata: { tries: "2" },
    details: [{ "@type": "urn:own", n: 1 }],
  });
});

describe("a request of millions of tiny values is refused", () => {
  const request = { message: userMessage("", { parts: [{ data: [] }] }) };
  const json = JSON.stringify(request).replace("[]", `[${"{},".repeat(4_000_000)}{}]`);
  const binary = () =>
    codecs.SendMessage.request.encode({
      message: userMessage("", { parts: [{ data: new Array(4_000_000).fill({}) }] }),
    });

  test.each([
    ["REST", "/message:send", "application/json", () => json],
    ["Connect with JSON", "/lf.a2a.v1.A2AService/SendMessage", "application/json", () => json],
    ["Connect", "/lf.a2a.v1.A2AService/SendMessage", "application/proto", binary],
  ])("by %s", async (_, path, type, body) => {
    const response = await post((await start()).url + path, body(), { "content-type": type });
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("at most 2000000 values")]);
  });
});
