// The conformance suite on each store, and through a proxy that sends every request to the other instance.
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import { referenceAgent, runConformance } from "@a2a-es/conformance";
import { bearer, memoryStore } from "@a2a-es/server";
import { expect, onTestFinished, test } from "vitest";
import { serveSubject } from "../../../conformance/src/self-test.js";
import { ENGINES, newDatabase } from "./databases.js";

async function subject(options) {
  const served = await serveSubject(referenceAgent, options);
  onTestFinished(() => served.server.close({ graceMs: 0 }));
  return served;
}

async function expectToPass(url, options) {
  const { verdict, obstacles, results, counts } = await runConformance(url, { ...options, strict: true });
  const failed = results
    .filter(({ status }) => status === "fail")
    .map(({ check, failure }) => [check, failure.expected, failure.actual]);
  expect({ verdict, obstacles, failed }).toEqual({ verdict: "pass", obstacles: [], failed: [] });
  expect(counts.pass).toBeGreaterThan(100);
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** Takes turns by request, not by connection: HTTP/1.1 on one port, and gRPC on another. */
async function roundRobin(targets) {
  const served = new Map();
  let turn = 0;
  const next = () => {
    const target = targets[turn++ % targets.length];
    served.set(target, (served.get(target) ?? 0) + 1);
    return target;
  };
  const plain = http.createServer((request, response) => {
    const { method, headers } = request;
    const forwarded = http.request(next() + request.url, { method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(forwarded).on("error", () => response.destroy());
    response.on("close", () => forwarded.destroy());
  });
  const grpc = http2.createServer().on("stream", (stream, headers) => {
    const session = http2.connect(next()).on("error", () => stream.destroy());
    const forwarded = session.request(headers).on("error", () => stream.destroy());
    let trailers = {};
    forwarded.on("trailers", (sent) => {
      trailers = sent;
    });
    forwarded.on("response", (head) => {
      if (stream.destroyed) return;
      if (head["grpc-status"]) return stream.respond(head, { endStream: true });
      stream.respond(head, { waitForTrailers: true });
      forwarded.pipe(stream).on("wantTrailers", () => stream.sendTrailers(trailers));
    });
    stream
      .on("error", () => {})
      .on("close", () => session.destroy())
      .pipe(forwarded);
  });
  return { served, publicUrl: `http://${await listen(plain)}`, grpcAddress: await listen(grpc) };
}

test.for(["memory", ...ENGINES])("on %s", { timeout: 120_000 }, async (engine, context) => {
  const store = engine === "memory" ? memoryStore() : await (await newDatabase(engine, context)).open();
  const { server, options } = await subject({ store });
  await expectToPass(server.url, options);
});

test("through a round-robin proxy over two instances", { timeout: 120_000 }, async (context) => {
  const { open } = await newDatabase("postgres", context);
  const targets = [];
  const { served, publicUrl, grpcAddress } = await roundRobin(targets);
  const auth = [bearer({ first: "first-token", second: "second-token" })];
  const instance = async () => subject({ store: await open({ pollMs: 1000 }), auth, publicUrl, grpcAddress });
  const instances = [await instance(), await instance()];
  targets.push(...instances.map(({ server }) => server.url));
  const callers = {
    headers: { authorization: "Bearer first-token" },
    otherHeaders: { authorization: "Bearer second-token" },
  };
  await expectToPass(publicUrl, { ...instances[0].options, ...callers, trust: [`http://${grpcAddress}`] });
  expect(Math.min(...targets.map((target) => served.get(target)))).toBeGreaterThan(100);
});
