// The clients' rows: each client's own CPU per call, both calling our server.
import type { Usage } from "./answering.js";
import { startChild } from "./child.js";
import type { ClientSpec } from "./client-process.js";
import type { Side } from "./measure.js";
import { type Row, timed, withServers } from "./row.js";
import { TRANSPORTS } from "./server-rows.js";

function clientCpu(work: Pick<ClientSpec, "transport" | "chunks">, inFlight: number): Row["run"] {
  return () =>
    withServers([{ side: "ours" }], async ([server]) => {
      const clients = await Promise.all(
        ["ours", "peer"].map((side) => startChild("client-process", { ...work, side, url: server?.url })),
      );
      const sides = clients.map(({ ask }): Side => ({ load: ask, cpu: async () => (await ask<Usage>("cpu")).cpu }));
      return timed(sides, inFlight).finally(() => Promise.all(clients.map(({ stop }) => stop())));
    });
}

export const clientRows: Row[] = [
  ...TRANSPORTS.map((transport) => ({
    name: `client call, ${transport}`,
    target: 2,
    run: clientCpu({ transport }, 16),
  })),
  ...TRANSPORTS.map((transport) => ({
    name: `client stream of 1,000 chunks, ${transport}`,
    run: clientCpu({ transport, chunks: 1000 }, 1),
  })),
];
