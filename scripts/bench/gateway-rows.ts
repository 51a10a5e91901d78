// The gateway's rows: what a proxied call costs it, and how long a search of a large registry takes.
import assert from "node:assert/strict";
import { connect, type Transport } from "@a2a-es/client";
import { registryClient, type Search } from "@a2a-es/gateway/registry";
import { usage } from "./answering.js";
import { wordRanked } from "./gateway-cards.js";
import type { GatewaySpec } from "./gateway-process.js";
import { load, percentile } from "./measure.js";
import { type Result, type Row, timed, withServers } from "./row.js";
import { type Server, startServer } from "./server.js";
import { TRANSPORTS } from "./server-rows.js";
import { send, stream, type Workload } from "./workloads.js";

const CARDS = 100_000;
const INTERACTIVE_MS = 10;

async function withGateway<Value>(spec: GatewaySpec, use: (gateway: Server) => Promise<Value>): Promise<Value> {
  const gateway = await startServer("gateway-process", spec);
  return use(gateway).finally(gateway.stop);
}

/** The gateway's CPU for a call through it, against the client's and the server's together for a direct call. */
function proxied(transport: Transport, workload: Workload, warmUp = 8000): Row["run"] {
  return () =>
    withServers([{ side: "ours" }, { side: "ours" }], (servers) => {
      const [fronted, direct] = servers as [Server, Server];
      return withGateway({ agents: { bench: { url: fronted.url, client: { transport } } } }, async (gateway) => {
        const operationAt = async (url: string): ReturnType<Workload> =>
          workload(await connect(url, { transport, cache: false, retries: 0 }));
        const bothEnds = async (): Promise<number> => usage().cpu + (await direct.usage("cpu")).cpu;
        const sides = [
          {
            operation: await operationAt(`${gateway.url}/agents/bench`),
            cpu: async () => (await gateway.usage("cpu")).cpu,
          },
          { operation: await operationAt(direct.url), cpu: bothEnds },
        ];
        // On a busy machine, a warm-up by the clock ends before the JIT has done.
        for (const { operation } of sides) await load(operation, 16, (started) => started < warmUp);
        return timed(sides, 16);
      });
    });
}

/** Each with how many agents it must find. The last is the worst kind: large sets that have nothing in common. */
const SEARCHES: [Search, (found: number) => boolean][] = [
  [{}, (found) => found === 50],
  [{ q: wordRanked(1) }, (found) => found === 50],
  [{ q: wordRanked(15_000) }, (found) => found > 0 && found < 50],
  [{ q: `agent ${wordRanked(2).slice(0, 4)} ${wordRanked(30)}` }, (found) => found === 50],
  [{ skill: "skill-7", capability: "streaming", inputMode: "image/png" }, (found) => found > 0],
  [{ q: "agent for", tag: ["even", "odd"], outputMode: "text/plain" }, (found) => found === 0],
];

/** The median time over HTTP of the slowest kind of search, one at a time. */
async function slowestSearch({ url }: Server): Promise<Result> {
  const registry = registryClient(url);
  const figures = [];
  for (const [search, isRight] of SEARCHES) {
    const operation = async (): Promise<void> => assert(isRight((await registry.list(search)).agents.length));
    const times = (await load(operation, 1, (started) => started < 250)).slice(50);
    figures.push({ p50: percentile(times, 0.5), p99: percentile(times, 0.99) });
  }
  const slowest = figures.reduce((a, b) => (a.p50 > b.p50 ? a : b));
  return { unit: "µs", ours: { ...slowest, value: slowest.p50 * 1000 }, baseline: { value: INTERACTIVE_MS * 1000 } };
}

export const gatewayRows: Row[] = [
  // A proxied call may cost a third more than both ends of a direct one.
  ...TRANSPORTS.map((transport) => ({
    name: `gateway send, ${transport}, against our client plus our server`,
    target: 3 / 4,
    run: proxied(transport, send()),
  })),
  {
    name: "gateway stream of 100 chunks, against our client plus our server",
    target: 3 / 4,
    run: proxied("JSONRPC", stream(100), 300),
  },
  {
    name: `gateway search of 100,000 cards, slowest kind, against ${INTERACTIVE_MS} ms`,
    target: 1,
    run: () => withGateway({ cards: CARDS }, slowestSearch),
  },
];
