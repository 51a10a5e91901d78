// Both generations of the official SDK, as client of our server and as server for our client.
import { connect, data, file, textOf } from "@a2a-es/client";
import { bearer } from "@a2a-es/server";
import { SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import * as sdk from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { TaskNotCancelableError, TaskNotFoundError } from "@a2a-js/sdk/errors";
import * as old from "a2a-js-sdk-v03/client";
import { GrpcTransportFactory as OldGrpcTransportFactory } from "a2a-js-sdk-v03/client/grpc";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveSdk } from "../../../scripts/peers/sdk-server.js";
import { serveSdkV03 } from "../../../scripts/peers/sdk-v03-server.js";
import { collect, MATRIX, outline, start, TRANSPORTS, userMessage } from "./harness.js";

function clientOf(library, Grpc, transport, url) {
  const transports = [new library.JsonRpcTransportFactory(), new library.RestTransportFactory(), new Grpc()];
  return new library.ClientFactory({ transports, preferredTransports: [transport] }).createFromUrl(url);
}

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("the 1.3 client uses our server", async () => {
    const client = await clientOf(sdk, GrpcTransportFactory, transport, (await start()).url);
    const request = (text, fields?) => SendMessageRequest.fromJSON({ message: userMessage(text, fields) });
    expect(client.transport.protocolName).toBe(transport);
    const asked = await client.sendMessage(request("ask"));
    const done = Task.toJSON(await client.sendMessage(request("héllo", { taskId: asked.id })));
    expect([done.status.state, textOf(done)]).toEqual(["TASK_STATE_COMPLETED", "héllo"]);
    expect(Task.toJSON(await client.getTask({ id: done.id, tenant: "" }))).toEqual(done);
    expect(
      (await client.listTasks({ contextId: done.contextId, tenant: "", status: 0, pageToken: "" })).totalSize,
    ).toBe(1);
    const events = (await collect(client.sendMessageStream(request("chunks 2")))).map(StreamResponse.toJSON);
    expect(outline(events)).toEqual(["task", "WORKING", "0 ", "1 ", "COMPLETED"]);
    await expect(client.getTask({ id: "none", tenant: "" })).rejects.toBeInstanceOf(TaskNotFoundError);
    await expect(client.cancelTask({ id: done.id, tenant: "" })).rejects.toBeInstanceOf(TaskNotCancelableError);
  });

  test("the 0.3 client uses our server, and 1.0 sees its tasks", async () => {
    const server = await start(undefined, { auth: [bearer({ alice: "token" })] });
    const client = await clientOf(old, OldGrpcTransportFactory, transport, server.url);
    const headers = { authorization: "Bearer token" };
    const options = { serviceParameters: headers };
    const request = (parts, fields?) => ({
      message: { kind: "message", messageId: "m", role: "user", parts, ...fields },
    });
    // The SDK's copy of the 0.3 proto has no file name.
    const oldName = transport === "JSONRPC" ? "a.png" : undefined;
    const parts = [
      { kind: "text", text: "héllo" },
      { kind: "file", file: { bytes: "AAEC", mimeType: "image/png", ...(oldName && { name: oldName }) } },
      { kind: "data", data: { a: [1] } },
    ];
    const asked = await client.sendMessage(request([{ kind: "text", text: "ask" }]), options);
    expect(asked).toMatchObject({ kind: "task", status: { state: "input-required", message: { role: "agent" } } });
    expect(await client.sendMessage(request(parts, { taskId: asked.id }), options)).toMatchObject({
      status: { state: "completed" },
      artifacts: [{ parts }],
    });
    expect((await (await server.client({ headers })).getTask({ id: asked.id })).artifacts[0].parts[1]).toEqual({
      raw: "AAEC",
      mediaType: "image/png",
      filename: oldName,
    });
    const events = await collect(client.sendMessageStream(request([{ kind: "text", text: "chunks 1" }]), options));
    expect(events.map(({ kind, final }) => final ?? kind)).toEqual(["task", false, "artifact-update", true]);
    await expect(client.getTask({ id: "none" }, options)).rejects.toBeInstanceOf(old.TaskNotFoundError);
    await expect(client.cancelTask({ id: asked.id }, options)).rejects.toBeInstanceOf(old.TaskNotCancelableError);
    expect(await client.getAgentCard(options)).toMatchObject({
      skills: [{}, {}],
      securitySchemes: { bearer: { type: "http" } },
      security: [{ bearer: [] }],
    });
  });
});

test.each(MATRIX)("our client uses the official $version server over $transport", async ({ transport, version }) => {
  const peer = await (version === "1.0" ? serveSdk() : serveSdkV03());
  onTestFinished(peer.close);
  const remote = await connect(peer.url, { transport, cache: false });
  expect(remote.interface.protocolVersion).toBe(version);

  const parts = [
    { text: "héllo" },
    file(Uint8Array.of(0, 255), { mediaType: "application/octet-stream" }),
    data({ a: [1] }),
  ];
  const { task } = await remote.send(parts);
  expect([task.status.state, task.artifacts[0].parts]).toEqual(["TASK_STATE_COMPLETED", parts]);
  expect(textOf(await remote.getTask({ id: task.id }))).toBe("héllo");
  expect(outline(await collect(remote.stream("chunks 2")))).toEqual(["task", "WORKING", "0 ", "1 ", "COMPLETED"]);
  expect(textOf(await remote.send("reply"))).toBe("This is a direct reply");
  await expect(remote.getTask({ id: "none" })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  await expect(remote.cancelTask({ id: task.id })).rejects.toMatchObject({ code: "TASK_NOT_CANCELABLE" });

  const running = await remote.send("chunks 6 50", { returnImmediately: true });
  expect(textOf(await remote.watch(running.task.id).result())).toBe("0 1 2 3 4 5 ");
  const taskId = (await remote.send("ask")).task.id;
  expect(textOf(await remote.stream("answer", { taskId }).result())).toBe("answer");

  // The task has ended, so nothing is ever delivered.
  const config = await remote.createTaskPushNotificationConfig({
    taskId,
    url: `${peer.url}/hook`,
    authentication: { scheme: "Bearer", credentials: "c" },
  });
  expect(await remote.getTaskPushNotificationConfig({ taskId, id: config.id })).toEqual(config);
  expect((await remote.listTaskPushNotificationConfigs({ taskId })).configs).toEqual([config]);
  expect(await remote.deleteTaskPushNotificationConfig({ taskId, id: config.id })).toEqual({});
});
