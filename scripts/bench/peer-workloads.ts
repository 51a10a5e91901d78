// Two of workloads.ts, by the official SDK's client.
import assert from "node:assert/strict";
import { type Message, SendMessageRequest, type Task } from "@a2a-js/sdk";
import { type Client, ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { requestOf, SMALL_TEXT } from "./workloads.js";

export function peerClient(url: string, transport: string): Promise<Client> {
  const transports = [new JsonRpcTransportFactory(), new RestTransportFactory(), new GrpcTransportFactory()];
  return new ClientFactory({ transports, preferredTransports: [transport] }).createFromUrl(url);
}

/** Each has a new message id, as ours do. */
function requestsOf(text: string): () => SendMessageRequest {
  const request = SendMessageRequest.fromJSON(requestOf([{ text }]));
  return () => ({ ...request, message: { ...(request.message as Message), messageId: crypto.randomUUID() } });
}

export function peerSend(client: Client): () => Promise<void> {
  const next = requestsOf(SMALL_TEXT);
  return async () =>
    assert.equal(((await client.sendMessage(next())) as Task).artifacts[0]?.parts[0]?.content?.value, SMALL_TEXT);
}

export function peerStream(client: Client, chunks: number): () => Promise<void> {
  const next = requestsOf(`chunks ${chunks}`);
  return async () => {
    let seen = 0;
    for await (const { payload } of client.sendMessageStream(next())) {
      if (payload?.$case !== "artifactUpdate") continue;
      assert.equal(payload.value.artifact?.parts[0]?.content?.value, `${seen++} `);
    }
    assert.equal(seen, chunks);
  };
}
