// The server's rows.
import { connect, type Transport } from "@a2a-es/client";
import { againstPeer, ours, type Row, serverCpu, withServers } from "./row.js";
import { getTask, list, seed, send, sendFile, stream, type Workload } from "./workloads.js";

export const TRANSPORTS: Transport[] = ["JSONRPC", "HTTP+JSON", "GRPC"];

function onEach(name: string, workload: Workload, targets: { json?: number; grpc?: number }, inFlight?: number): Row[] {
  return TRANSPORTS.map((transport) => ({
    name: `${name}, ${transport}`,
    target: transport === "GRPC" ? targets.grpc : targets.json,
    run: againstPeer({ transport }, workload, inFlight),
  }));
}

const memory: Row = {
  name: "memory after 100k tasks",
  target: 3,
  run: () =>
    withServers([{ side: "ours" }, { side: "peer" }], async (servers) => {
      const [mine = 0, theirs = 0] = await Promise.all(
        servers.map(async (server) => {
          await seed(await connect(server.url, { cache: false }), 100_000);
          return (await server.usage("memory")).rss / 2 ** 20;
        }),
      );
      return { unit: "MiB", ours: { value: mine }, baseline: { value: theirs } };
    }),
};

export const serverRows: Row[] = [
  ...onEach("send 100 B", send(), { json: 5, grpc: 3 }),
  ...onEach("get a task", getTask, { json: 4, grpc: 1.6 }),
  ...onEach("stream 100 chunks", stream(100), { json: 10, grpc: 10 }),
  // One at a time: the peer takes about a second for each.
  ...onEach("stream 1,000 chunks", stream(1000), { json: 100, grpc: 100 }, 1),
  ...TRANSPORTS.map((transport) => ({
    name: `a chunk of 100,000 against a chunk of our own 1,000, ${transport}`,
    target: 1 / 1.5,
    run: serverCpu(ours({ transport }, stream(100_000), 100_000), ours({ transport }, stream(1000), 1000), 1),
  })),
  { name: "list 50 of 1k", target: 3, run: againstPeer({}, list(1000)) },
  { name: "list 50 of 100k", target: 50, run: againstPeer({}, list(100_000)) },
  { name: "list 50 of 100k by state", target: 50, run: againstPeer({}, list(100_000, "TASK_STATE_INPUT_REQUIRED")) },
  // Few at a time: the peer's gRPC server resets streams once a connection holds 10 MB.
  ...onEach("send a 1 MiB file", sendFile(2 ** 20), { json: 2.5, grpc: 2 }, 2),
  memory,
  ...TRANSPORTS.map((transport) => ({
    name: `send 100 B in 0.3 against our own 1.0, ${transport}`,
    target: 1 / 1.3,
    run: serverCpu(ours({ transport, version: "0.3" }, send()), ours({ transport }, send())),
  })),
];
