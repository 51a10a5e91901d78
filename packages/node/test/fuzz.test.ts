// Seeded damage to each parser that we wrote. Whatever arrives, the answer is the protocol's error and never a fault.
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { V1 } from "@a2a-es/core/binding";
import { GRPC_V1 } from "@a2a-es/grpc/node";
import { apiKey, basic, hmac, jwt, managedTokens } from "@a2a-es/server";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { JSONRPC_V03 } from "../../compat-v03/src/index.js";
import { GRPC_V03 } from "../../compat-v03/src/node/index.js";
import { FrameReader, frame } from "../../grpc/src/node/framing.js";
import { start, userMessage } from "./harness.js";

const RUNS = { seed: 6, numRuns: 1000 };
const OPTIONS = { tenants: { acme: referenceAgent }, push: false };
const words = (...list) =>
  fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...list) }, fc.stringMatching(/^[!-~]{0,6}$/));

async function expectNoFault(server, { method = "GET", path, headers, body }) {
  const request = http.request({
    host: "127.0.0.1",
    port: server.port,
    method,
    path,
    headers: { "content-type": "application/json", ...headers },
  });
  const [response] = await once(request.end(body), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  expect(response.statusCode, text).toBeLessThan(500);
  expect(text).not.toMatch(/-32603|^</);
  expect(server.logs).toEqual([]);
}

test("routes, queries and cursors", async () => {
  const server = await start(undefined, OPTIONS);
  const segment = words(
    "tasks",
    "v1",
    "acme",
    "x:cancel",
    "x:subscribe",
    "message:send",
    "pushNotificationConfigs",
    "card",
    ".well-known",
    "agent.json",
    "%",
    "%00",
    "%ED%A0%80",
    "..",
    "",
  );
  const cursor = fc
    .jsonValue({ maxDepth: 1 })
    .chain((id) =>
      fc.constantFrom(0, -1, 1e99, "1", null).map((time) => btoa(encodeURIComponent(JSON.stringify([time, id])))),
    );
  const value = fc.oneof(
    words(
      "-1",
      "1e9",
      "NaN",
      "true",
      "2",
      "99",
      "0001-01-01T00:00:00+23:59",
      "9999-12-31T23:59:59.999999999Z",
      "%FF",
      "",
    ),
    cursor,
  );
  const name = words(
    "pageSize",
    "pageToken",
    "status",
    "historyLength",
    "statusTimestampAfter",
    "contextId",
    "tenant",
    "__proto__",
    "A2A-Version",
  );
  const request = fc.record({
    method: fc.constantFrom("GET", "GET", "POST", "DELETE", "PUT"),
    segments: fc.oneof(fc.constant(["tasks"]), fc.array(segment, { maxLength: 5 })),
    query: fc.array(fc.tuple(name, value), { maxLength: 3 }),
    version: fc.constantFrom("1.0", "1.0", ""),
  });
  await fc.assert(
    fc.asyncProperty(request, ({ method, segments, query, version }) => {
      const path = `/${segments.join("/")}?${query.map((pair) => pair.join("=")).join("&")}&contextId=c`;
      return expectNoFault(server, { method, path, headers: { "a2a-version": version } });
    }),
    RUNS,
  );
});

const parts = [{ text: "hi", mediaType: "text/plain" }, { raw: "AAEC", filename: "a" }, { data: [1] }];
const webhook = { id: "w", taskId: "t", url: "https://hook.example", authentication: { scheme: "Bearer" } };
const FIELDS = {
  ...webhook,
  pageToken: "p",
  historyLength: 1,
  message: userMessage("", { parts, referenceTaskIds: ["r"] }),
  configuration: { historyLength: 1 },
};
const validRequest = (operation) =>
  operation.writeRequest(V1.operations.find(({ method }) => method === operation.method).readRequest(FIELDS));

test("the readers of both versions", async () => {
  const server = await start(undefined, OPTIONS);
  const calls = [V1, JSONRPC_V03].flatMap(({ version, operations }) =>
    operations.map((operation) => ({ version, operation })),
  );
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("\ud800", "__proto__", [null], [[]], { toJSON: 1 }, { toString: 1, valueOf: 1 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...calls), fc.nat(24), junk, ({ version, operation }, target, replacement) => {
      let index = 0;
      const body = JSON.stringify(
        { jsonrpc: "2.0", id: 1, method: operation.name, params: validRequest(operation) },
        (_, value) => (index++ === target ? replacement : value),
      );
      return expectNoFault(server, { method: "POST", path: "/", headers: { "a2a-version": version }, body });
    }),
    RUNS,
  );
});

test("credentials", async () => {
  const auth = [
    basic({ a: "b" }),
    hmac({ a: "b" }),
    managedTokens(),
    apiKey({ a: "b" }, { in: "cookie" }),
    jwt({ issuer: "i", audience: "a", keys: { keys: [] } }),
  ];
  const server = await start(undefined, { auth });
  const jose = fc
    .jsonValue({ maxDepth: 1 })
    .map((alg) => `${Buffer.from(JSON.stringify({ alg, crit: alg })).toString("base64url")}.e30.AA`);
  const piece = fc.oneof(jose, words('key="a"', 'time="NaN"', 'signature="="', "YTpi=", "====", "a2a_", "X-API-Key=%"));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom("Basic", "Bearer", "A2A-HMAC"),
      fc.array(piece, { maxLength: 3 }),
      (scheme, pieces) =>
        expectNoFault(server, {
          path: "/tasks",
          headers: { authorization: `${scheme} ${pieces.join(", ")}`, cookie: pieces.join("; ") },
        }),
    ),
    { ...RUNS, numRuns: 400 },
  );
});

test("gRPC frames and messages", async () => {
  const server = await start(undefined, { ...OPTIONS, maxMessageBytes: 10_000 });
  const session = http2.connect(server.url);
  onTestFinished(() => session.destroy());
  const calls = [GRPC_V1, GRPC_V03].flatMap((dialect) =>
    dialect.operations.map((operation) => ({ dialect, operation })),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...calls),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 }),
      async ({ dialect, operation }, damage) => {
        const bytes = frame(dialect.codecs[operation.name].request, validRequest(operation));
        for (const [index, byte] of damage) bytes[index % bytes.length] = byte;
        const path = `/${dialect.service.typeName}/${operation.name}`;
        const stream = session.request({
          ":method": "POST",
          ":path": path,
          "content-type": "application/grpc",
          "grpc-encoding": "gzip",
          "a2a-version": dialect.version,
        });
        let last = {};
        for (const event of ["response", "trailers"]) stream.on(event, (headers) => (last = headers));
        await once(stream.end(bytes).resume(), "close");
        if (last["grpc-status"] === "13") expect(last["grpc-message"]).toContain("Malformed gRPC framing");
        else expect(["0", "3", "5", "8", "9", "12"]).toContain(last["grpc-status"]);
        expect(server.logs).toEqual([]);
      },
    ),
    { ...RUNS, numRuns: 600 },
  );
});

test("frames come out the same wherever the bytes are cut", () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 20 })), fc.integer({ min: 1, max: 30 }), (messages, size) => {
      const bytes = Buffer.concat(
        messages.map((message) => frame({ encode: (_, prefix) => Buffer.concat([prefix, message]) })),
      );
      const reader = new FrameReader(20);
      const frames = [];
      for (let offset = 0; offset < bytes.length; offset += size)
        frames.push(...reader.push(bytes.subarray(offset, offset + size)));
      expect([frames.map((each) => new Uint8Array(each.bytes)), reader.partial]).toEqual([messages, false]);
    }),
    RUNS,
  );
});
