// The SQL stores' rows. Elapsed time has rows of its own, as a server's CPU leaves out the disk and the database.
import assert from "node:assert/strict";
import { connect } from "@a2a-es/client";
import { createToken } from "@a2a-es/server";
import type { StreamResponse, TaskState } from "@a2a-es/types";
import { analyze, type Engine, openDatabase, withDatabases } from "./databases.js";
import { load, type Side } from "./measure.js";
import { type Contender, type Result, type Row, serverCpu, timed, withServers } from "./row.js";
import type { ServerSpec } from "./server-spec.js";
import { getTask, requestOf, SMALL_TEXT, send, stream, type Workload } from "./workloads.js";

const ENGINES: [Engine, number][] = [
  ["SQLite", 3],
  ["PostgreSQL", 2],
];

function contender(side: ServerSpec["side"], database: string, workload: Workload, per?: number): Contender {
  return { server: { side, database }, client: {}, workload, per };
}

function elapsed(contenders: Contender[], inFlight: number): Promise<Result> {
  return withServers(
    contenders.map(({ server }) => server),
    async (servers) => {
      const sides = contenders.map(async ({ client, workload }, index): Promise<Side> => {
        const remote = await connect(servers[index]?.url ?? "", { cache: false, retries: 0, ...client });
        return { operation: await workload(remote), cpu: async () => performance.now() * 1000 };
      });
      return timed(
        await Promise.all(sides),
        inFlight,
        contenders.map(({ per }) => per),
      );
    },
  );
}

/** Writes tasks straight into the store, as sending a million would take too long. One in ten is paused. */
async function fill(database: string, count: number): Promise<void> {
  const store = await openDatabase(database);
  const since = Date.now() * 1000;
  let made = 0;
  const one = (): Promise<boolean> => {
    const [id, contextId] = [crypto.randomUUID(), crypto.randomUUID()];
    const state: TaskState = made++ % 10 === 0 ? "TASK_STATE_INPUT_REQUIRED" : "TASK_STATE_COMPLETED";
    const history = [requestOf([{ text: SMALL_TEXT }]).message];
    const events: StreamResponse[] = [
      { task: { id, contextId, status: { state: "TASK_STATE_SUBMITTED" }, history } },
      { statusUpdate: { taskId: id, contextId, status: { state } } },
    ];
    const head = { id, contextId, tenant: "", owner: "lister", state, updatedAt: since + made, length: 2 };
    return store.create({ ...head, writer: null, listening: false }, events);
  };
  await load(one, 1000, (started) => started < count);
  await store.close();
  await analyze(database);
}

async function newToken(database: string): Promise<string> {
  const store = await openDatabase(database);
  return (await createToken(store, { name: "ada" }).finally(() => store.close())).token;
}

function listing(database: string, tasks: number, status: TaskState | undefined): Contender {
  const workload: Workload = async (remote) => async () => {
    const page = await remote.listTasks({ pageSize: 50, status });
    assert.deepEqual([page.tasks.length, page.totalSize], [50, status ? tasks / 10 : tasks]);
  };
  const server = { side: "ours", database, principal: "lister" } as const;
  return { server, client: { headers: { authorization: "Bearer lister" } }, workload };
}

export const storeRows: Row[] = ENGINES.flatMap(([engine, target]) => {
  const row = (name: string, least: number | undefined, run: (pair: [string, string]) => Promise<Result>): Row => ({
    name: `${engine}: ${name}`,
    target: least,
    run: () => withDatabases(engine, run),
  });
  return [
    row("send", target, ([a, b]) => serverCpu(contender("ours", a, send()), contender("peer", b, send()))()),
    row("send, elapsed", target, ([a, b]) => elapsed([contender("ours", a, send()), contender("peer", b, send())], 16)),
    row("send with a managed token against our own without", undefined, async ([a, b]) => {
      const client = { headers: { authorization: `Bearer ${await newToken(a)}` } };
      const server = { side: "ours", database: a, managedTokens: true } as const;
      return serverCpu({ server, client, workload: send() }, contender("ours", b, send()))();
    }),
    row("get a task", undefined, ([a, b]) => serverCpu(contender("ours", a, getTask), contender("peer", b, getTask))()),
    row("a chunk of 100,000 against a chunk of our own 1,000, elapsed", 1 / 1.5, ([a, b]) =>
      elapsed([contender("ours", a, stream(100_000), 100_000), contender("ours", b, stream(1000), 1000)], 1),
    ),
    ...[undefined, "TASK_STATE_INPUT_REQUIRED" as const].map((status) =>
      row(`list 50 of 1M${status ? " by state" : ""} against our own 1k, elapsed`, 1 / 1.5, async ([a, b]) => {
        await Promise.all([fill(a, 1_000_000), fill(b, 1000)]);
        return elapsed([listing(a, 1_000_000, status), listing(b, 1000, status)], 1);
      }),
    ),
  ];
});
