// Clauses of the specifications that the bindings rest on, each on a real socket.
import { once } from "node:events";
import http2 from "node:http2";
import { connect } from "@a2a-es/client";
import { codecs } from "@a2a-es/proto/node";
import { ErrorInfoSchema, StatusSchema } from "@a2a-es/proto/rpc";
import { A2AError, agent } from "@a2a-es/server";
import { create, toBinary } from "@bufbuild/protobuf";
import { anyPack } from "@bufbuild/protobuf/wkt";
import { describe, expect, onTestFinished, test } from "vitest";
import { mock, post, rpc, start, userMessage } from "./harness.js";

const SEND = "/lf.a2a.v1.A2AService/SendMessage";
const V03 = { "a2a-version": "0.3" };

async function clientOf(url, protocolBinding, protocolVersion) {
  const supportedInterfaces = [{ url, protocolBinding, protocolVersion }];
  return connect({ ...(await start()).card, supportedInterfaces }, { retries: 0 });
}

describe("JSON-RPC 2.0", () => {
  test.each(['"text"', "7", "false"])("params of %s are not structured, so the request is invalid", async (params) => {
    const response = await post(
      (await start()).url,
      `{"jsonrpc":"2.0","id":1,"method":"ListTasks","params":${params}}`,
    );
    expect(await response.json()).toMatchObject({ id: 1, error: { code: -32600 } });
  });

  test("a 64-bit id is not taken for its neighbour in the params", async () => {
    const params = '{"metadata":{"id":9007199254740992,"a\\"id":1,"note":"\\"id\\": 2"}}';
    const body = `{"jsonrpc":"2.0","params":${params},"method":"ListTasks","id" : 9007199254740993}`;
    expect(await (await post((await start()).url, body)).text()).toContain('"id":9007199254740993,"result"');
  });
});

describe("gRPC", () => {
  const OWN = { "@type": "urn:own", n: 1 };
  const refusing = (message, size) =>
    start(() => {
      const filler = "x".repeat(size);
      const details = [{ "@type": "urn:large", filler }, OWN];
      throw new A2AError("TASK_NOT_CANCELABLE", message, { metadata: { filler }, details });
    });

  test.each([
    ["short", 2000],
    ["short", 200_000],
    ["字".repeat(600), 2000],
    [" a".repeat(600), 3000],
  ])("an error's trailers stay within 8 KiB, and still name it: %#", async (message, size) => {
    const server = await refusing(message, size);
    await expect((await server.client({ transport: "GRPC" })).send("hi")).rejects.toMatchObject({
      code: "TASK_NOT_CANCELABLE",
      details: expect.arrayContaining([OWN]),
    });

    const session = http2.connect(server.url);
    onTestFinished(() => session.destroy());
    const head = { ":method": "POST", ":path": SEND, "content-type": "application/grpc", "a2a-version": "1.0" };
    const request = codecs.SendMessage.request.encode({ message: userMessage("hi") });
    const stream = session.request(head).end(Buffer.concat([Buffer.of(0, 0, 0, 0, request.length), request]));
    const [trailers] = await once(stream, "response");
    const sizes = Object.entries(trailers).map(([name, value]) => name.length + String(value).length + 32);
    expect(sizes.reduce((sum, each) => sum + each)).toBeLessThan(8192);
  });

  const info = anyPack(ErrorInfoSchema, create(ErrorInfoSchema, { reason: "TASK_NOT_CANCELABLE" }));
  const status = Buffer.from(toBinary(StatusSchema, create(StatusSchema, { code: 9, details: [info] })));
  const details = status.toString("base64").replace(/=+$/, "");

  test.each([
    ["a broken escape", "100% d%C3%A9j%C3%A0", details, "100% déjà", "TASK_NOT_CANCELABLE"],
    ["repeated details", "No", `${details},${details}`, "No", "TASK_NOT_CANCELABLE"],
    ["broken details", "No", "////", "No", "UNSUPPORTED_OPERATION"],
  ])("a status with %s loses nothing else", async (_, sent, sentDetails, message, code) => {
    const server = http2.createServer().on("session", (session) => onTestFinished(() => session.destroy()));
    const trailers = { "grpc-status": "9", "grpc-message": sent, "grpc-status-details-bin": sentDetails };
    server.on("stream", (stream) =>
      stream.resume().respond({ "content-type": "application/grpc", ...trailers }, { endStream: true }),
    );
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const remote = await clientOf(`127.0.0.1:${server.address().port}`, "GRPC", "1.0");
    await expect(remote.cancelTask({ id: "t" })).rejects.toMatchObject({ code, message });
  });

  test.each([0, 2])("gRPC-Web answers %i request messages with UNIMPLEMENTED", async (count) => {
    const headers = { "content-type": "application/grpc-web" };
    const response = await post((await start()).url + SEND, new Uint8Array(5 * count), headers);
    expect(await response.text()).toContain("grpc-status: 12\r\n");
  });
});

describe("A2A 0.3", () => {
  test("a caller that lacks a required extension is told the header of its own version", async () => {
    const profile = { name: "Strict", description: "Strict", extensions: [{ uri: "urn:x", required: true }] };
    const { url } = await start(agent(profile, () => "hi"));
    const { message } = (await rpc(url, "tasks/get", { id: "none" }, V03)).error;
    const [, name, value] = /header (\S+): (\S+)$/.exec(message);
    expect((await rpc(url, "tasks/get", { id: "none" }, { ...V03, [name]: value })).error.code).toBe(-32001);
  });

  test("deleting a webhook needs its id", async () => {
    const { error } = await rpc((await start()).url, "tasks/pushNotificationConfig/delete", { id: "t" }, V03);
    expect(error).toMatchObject({ code: -32602, message: expect.stringContaining("pushNotificationConfigId") });
  });

  test("a REST agent may list webhooks as a bare array", async () => {
    const url = "https://hooks.example/";
    const listed = [{ name: "tasks/t/pushNotificationConfigs/w", pushNotificationConfig: { url } }];
    const peer = await mock((_, response) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(listed)),
    );
    const remote = await clientOf(peer.url, "HTTP+JSON", "0.3");
    const { configs } = await remote.listTaskPushNotificationConfigs({ taskId: "t" });
    expect(configs).toEqual([{ taskId: "t", id: "w", url }]);
  });
});
