// The kinds of comparison that a row of the benchmark can be.
import { type ConnectOptions, connect } from "@a2a-es/client";
import { compare, type Figures, type Side } from "./measure.js";
import { type Server, startServer } from "./server.js";
import type { ServerSpec } from "./server-spec.js";
import type { Workload } from "./workloads.js";

export interface Result {
  unit: "µs" | "MiB" | "kB";
  ours: Partial<Figures> & { value: number };
  /** The peer, unless the row's name says otherwise. */
  baseline: Partial<Figures> & { value: number };
}

export interface Row {
  name: string;
  /** The least that baseline ÷ ours should be. */
  target?: number;
  run(): Promise<Result>;
}

export interface Contender {
  server: ServerSpec;
  client: ConnectOptions;
  workload: Workload;
  /** Divides the CPU time, to compare jobs of different sizes. */
  per?: number;
}

export async function withServers<Value>(
  specs: ServerSpec[],
  use: (servers: Server[]) => Promise<Value>,
): Promise<Value> {
  const servers = await Promise.all(specs.map((spec) => startServer("server-process", spec)));
  try {
    return await use(servers);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

export async function timed(sides: Side[], inFlight: number, per: (number | undefined)[] = []): Promise<Result> {
  const [ours, baseline] = (await compare(sides, inFlight)).map((each, index) => ({
    ...each,
    value: each.cpu / (per[index] ?? 1),
  }));
  return { unit: "µs", ours, baseline } as Result;
}

/** Server CPU per operation, each side on a fresh server. */
export function serverCpu(ours: Contender, baseline: Contender, inFlight = 16): Row["run"] {
  const contenders = [ours, baseline];
  return () =>
    withServers([ours.server, baseline.server], async (servers) => {
      const sides = contenders.map(async ({ client, workload }, index): Promise<Side> => {
        const server = servers[index] as Server;
        const remote = await connect(server.url, { cache: false, retries: 0, ...client });
        return { operation: await workload(remote), cpu: async () => (await server.usage("cpu")).cpu };
      });
      return timed(await Promise.all(sides), inFlight, [ours.per, baseline.per]);
    });
}

export function againstPeer(client: ConnectOptions, workload: Workload, inFlight?: number): Row["run"] {
  return serverCpu(
    { server: { side: "ours" }, client, workload },
    { server: { side: "peer" }, client, workload },
    inFlight,
  );
}

export function ours(client: Contender["client"], workload: Workload, per?: number): Contender {
  return { server: { side: "ours" }, client, workload, per };
}
