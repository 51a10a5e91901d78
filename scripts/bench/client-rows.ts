// The clients' rows: CPU of this process per call, both clients calling our server.
import assert from "node:assert/strict";
import { connect, type Transport } from "@a2a-es/client";
import { SendMessageRequest, type Task } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { type Row, timed, withServers } from "./row.js";
import type { Server } from "./server.js";
import { TRANSPORTS } from "./server-rows.js";
import { requestOf, SMALL_TEXT, send } from "./workloads.js";

async function ownCpu(): Promise<number> {
  const { user, system } = process.cpuUsage();
  return user + system;
}

async function peerSend(url: string, transport: Transport): Promise<() => Promise<void>> {
  const transports = [new JsonRpcTransportFactory(), new RestTransportFactory(), new GrpcTransportFactory()];
  const client = await new ClientFactory({ transports, preferredTransports: [transport] }).createFromUrl(url);
  const request = SendMessageRequest.fromJSON(requestOf([{ text: SMALL_TEXT }]));
  return async () =>
    assert.equal(((await client.sendMessage(request)) as Task).artifacts[0]?.parts[0]?.content?.value, SMALL_TEXT);
}

export const clientRows: Row[] = TRANSPORTS.map((transport) => ({
  name: `client call, ${transport}`,
  target: 2,
  run: () =>
    withServers([{ side: "ours" }], async (servers) => {
      const { url } = servers[0] as Server;
      const operations = [
        await send()(await connect(url, { transport, cache: false })),
        await peerSend(url, transport),
      ];
      return timed(
        operations.map((operation) => ({ operation, cpu: ownCpu })),
        16,
      );
    }),
}));
