// The operations and protocols that the main rows leave out.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { A2AService, SendMessageRequestSchema } from "@a2a-es/proto";
import type { StreamResponse } from "@a2a-es/types";
import { fromJsonString } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-node";
import { againstPeer, ours, type Row, serverCpu } from "./row.js";
import { requestOf, SMALL_TEXT, send, stream, type Workload } from "./workloads.js";

const askAndAnswer: Workload = async (remote) => async () => {
  const { task } = await remote.sendMessage(requestOf([{ text: "ask" }]));
  const { message } = requestOf([{ text: SMALL_TEXT }]);
  const answered = await remote.sendMessage({ message: { ...message, taskId: task?.id } });
  assert.equal(answered.task?.status.state, "TASK_STATE_COMPLETED");
};

const startAndCancel: Workload = async (remote) => async () => {
  const request = { ...requestOf([{ text: "sleep 60000" }]), configuration: { returnImmediately: true } };
  const { task } = await remote.sendMessage(request);
  assert.equal((await remote.cancelTask({ id: task?.id ?? "" })).status.state, "TASK_STATE_CANCELED");
};

/** It lasts until the webhook has been told that the task is complete. */
const sendWithWebhook: Workload = async (remote) => {
  const waiting = new Map<string | undefined, () => void>();
  const receiver = http.createServer(async (request, response) => {
    const { statusUpdate } = (await json(request)) as StreamResponse;
    response.end();
    if (statusUpdate?.status.state === "TASK_STATE_COMPLETED") waiting.get(request.url)?.();
  });
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = receiver.address() as AddressInfo;
  return async () => {
    const path = `/${crypto.randomUUID()}`;
    const told = new Promise<void>((resolve) => waiting.set(path, resolve));
    const configuration = { taskPushNotificationConfig: { url: `http://127.0.0.1:${port}${path}` } };
    await Promise.all([remote.sendMessage({ ...requestOf([{ text: SMALL_TEXT }]), configuration }), told]);
    waiting.delete(path);
  };
};

function sendOver(transportOf: typeof createConnectTransport): Workload {
  return async (remote) => {
    const client = createClient(A2AService, transportOf({ baseUrl: remote.interface.url, httpVersion: "1.1" }));
    return async () => {
      const request = fromJsonString(SendMessageRequestSchema, JSON.stringify(requestOf([{ text: SMALL_TEXT }])));
      const { payload } = await client.sendMessage(request, { headers: { "a2a-version": "1.0" } });
      assert(payload.case === "task" && payload.value.artifacts[0]?.parts[0]?.content.value === SMALL_TEXT);
    };
  };
}

export const operationRows: Row[] = [
  { name: "stream 20 chunks 5 ms apart, JSONRPC", run: againstPeer({}, stream(20, 5)) },
  { name: "two turns of a task, JSONRPC", run: againstPeer({}, askAndAnswer) },
  { name: "start and cancel a task, JSONRPC", run: againstPeer({}, startAndCancel) },
  { name: "send and deliver to a webhook, JSONRPC", run: againstPeer({}, sendWithWebhook) },
  // The peer serves neither, and a browser would call it by JSON-RPC.
  ...Object.entries({ Connect: createConnectTransport, "gRPC-Web": createGrpcWebTransport }).map(
    ([name, transportOf]) => ({
      name: `send 100 B, ${name} (the SDK over JSONRPC)`,
      run: serverCpu(ours({}, sendOver(transportOf)), { server: { side: "peer" }, client: {}, workload: send() }),
    }),
  ),
];
