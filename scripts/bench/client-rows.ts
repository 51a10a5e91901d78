// The clients' rows: CPU of this process per call, both clients calling our server.
import assert from "node:assert/strict";
import { connect, type Transport } from "@a2a-es/client";
import { SendMessageRequest, type Task } from "@a2a-js/sdk";
import { type Client, ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { type Row, timed, withServers } from "./row.js";
import type { Server } from "./server.js";
import { TRANSPORTS } from "./server-rows.js";
import { requestOf, SMALL_TEXT, send, stream, type Workload } from "./workloads.js";

const CHUNKS = 1000;

async function ownCpu(): Promise<number> {
  const { user, system } = process.cpuUsage();
  return user + system;
}

async function peerClient(url: string, transport: Transport): Promise<Client> {
  const transports = [new JsonRpcTransportFactory(), new RestTransportFactory(), new GrpcTransportFactory()];
  return new ClientFactory({ transports, preferredTransports: [transport] }).createFromUrl(url);
}

function peerSend(client: Client): () => Promise<void> {
  const request = SendMessageRequest.fromJSON(requestOf([{ text: SMALL_TEXT }]));
  return async () =>
    assert.equal(((await client.sendMessage(request)) as Task).artifacts[0]?.parts[0]?.content?.value, SMALL_TEXT);
}

function peerStream(client: Client): () => Promise<void> {
  const request = SendMessageRequest.fromJSON(requestOf([{ text: `chunks ${CHUNKS}` }]));
  return async () => {
    let seen = 0;
    for await (const { payload } of client.sendMessageStream(request)) {
      if (payload?.$case === "artifactUpdate")
        assert.equal(payload.value.artifact?.parts[0]?.content?.value, `${seen++} `);
    }
    assert.equal(seen, CHUNKS);
  };
}

function clientCpu(transport: Transport, workload: Workload, peers: typeof peerSend, inFlight: number): Row["run"] {
  return () =>
    withServers([{ side: "ours" }], async (servers) => {
      const { url } = servers[0] as Server;
      const operations = [
        await workload(await connect(url, { transport, cache: false })),
        peers(await peerClient(url, transport)),
      ];
      return timed(
        operations.map((operation) => ({ operation, cpu: ownCpu })),
        inFlight,
      );
    });
}

export const clientRows: Row[] = [
  ...TRANSPORTS.map((transport) => ({
    name: `client call, ${transport}`,
    target: 2,
    run: clientCpu(transport, send(), peerSend, 16),
  })),
  ...TRANSPORTS.map((transport) => ({
    name: `client stream of 1,000 chunks, ${transport}`,
    run: clientCpu(transport, stream(CHUNKS), peerStream, 1),
  })),
];
