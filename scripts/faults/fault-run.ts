// Puts a cluster under mixed load, inflicts faults on it, and then audits all that its callers were told.
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { StreamResponse } from "@a2a-es/core";
import type { TaskStore } from "@a2a-es/server/store";
import { postgresStore } from "@a2a-es/store-sql";
import { queryOnce, startPostgres } from "../../packages/store-sql/test/postgres-server.js";
import { type CallerSetup, Conversation } from "./caller.js";
import { Cluster, FAULTS, type Fault } from "./cluster.js";
import { type Account, audit, type StoredTask } from "./ledger.js";
import { seeded } from "./random.js";

const CALLERS = 12;
const SETTLE_MS = 20_000;

export interface FaultRunOptions {
  faults: number;
  /** It decides the faults and each caller's choices. How they interleave is up to the machine. */
  seed: string;
  onFault?(fault: Fault, number: number): void;
}

export interface FaultReport {
  /** How often each thing happened. */
  counts: Record<string, number>;
  breaches: string[];
}

export async function faultRun({ faults, seed, onFault }: FaultRunOptions): Promise<FaultReport> {
  const accounts = new Map<string, Account>();
  const report: FaultReport = { counts: {}, breaches: [] };
  const postgres = await startPostgres();
  const database = await postgres.newDatabase();
  const cluster = new Cluster(postgres, database);
  const webhooks = await listenForWebhooks(accounts);
  let loading = true;

  async function keepCalling(setup: CallerSetup): Promise<void> {
    while (loading)
      await new Conversation(setup)
        .hold()
        .catch((error) => report.breaches.push(`a call failed: ${error.code} ${error}`));
  }

  try {
    await cluster.start();
    const webhookBase = `http://127.0.0.1:${(webhooks.address() as AddressInfo).port}/`;
    const callers = Array.from({ length: CALLERS }, (_, index) =>
      keepCalling({ cluster, accounts, webhookBase, random: seeded(`${seed} caller ${index}`) }),
    );
    const random = seeded(seed);
    for (let number = 1; number <= faults; number++) {
      await sleep(200 + random.below(600));
      // Even the shortest run has one of each.
      const fault = FAULTS[number - 1] ?? random.pick(FAULTS);
      onFault?.(fault, number);
      tally(report, fault);
      await cluster.inflict(fault, random);
    }
    loading = false;
    await Promise.all(callers);
    await settle(database);
    await auditAll(database, accounts, report);
    report.breaches.push(...cluster.complaints);
    return report;
  } finally {
    loading = false;
    webhooks.close().closeAllConnections();
    await cluster.close();
    await postgres.close();
  }
}

function tally({ counts }: FaultReport, name: string, amount = 1): void {
  counts[name] = (counts[name] ?? 0) + amount;
}

/** It refuses every twentieth request, so that retries are part of the mix. */
async function listenForWebhooks(accounts: Map<string, Account>): Promise<http.Server> {
  let requests = 0;
  const server = http.createServer(async (request, response) => {
    const event = (await json(request).catch(() => undefined)) as StreamResponse | undefined;
    if (!event || ++requests % 20 === 0) return void response.writeHead(503).end();
    accounts.get(request.url?.slice(1) ?? "")?.pushed?.push([Number(request.headers["x-a2a-event-id"]), event]);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Waits until no task is running and no webhook is behind. What is left after that, the audit reports. */
async function settle(database: string): Promise<void> {
  const pending =
    "SELECT FROM a2a_tasks WHERE writer <> '' UNION ALL SELECT FROM a2a_webhooks WHERE delivered < wanted";
  const deadline = Date.now() + SETTLE_MS;
  while (Date.now() < deadline && (await queryOnce(database, pending)).length > 0) await sleep(100);
}

async function auditAll(database: string, accounts: Map<string, Account>, report: FaultReport): Promise<void> {
  const store = await postgresStore(database);
  for (const account of accounts.values()) {
    const tasks = await tasksIn(store, account.contextId);
    report.breaches.push(...audit(account, tasks));
    for (const { head, log } of tasks) {
      tally(report, "tasks");
      tally(report, head.state);
      tally(report, "reruns", log.filter(({ task }) => task).length - 1);
      tally(report, "events", log.length);
    }
    const { snapshots, streamed, pushed = [] } = account;
    tally(report, "snapshots shown", snapshots.length);
    tally(report, "events streamed", streamed.length);
    tally(report, "events pushed", pushed.length);
    tally(report, "events pushed again", pushed.length - new Map(pushed).size);
  }
  const [counted] = await queryOnce(database, "SELECT sum(tasks) AS tasks FROM a2a_counts");
  if (Number(counted?.tasks) !== report.counts.tasks)
    report.breaches.push(`the lists' totals come to ${counted?.tasks}`);
  await store.close();
}

async function tasksIn(store: TaskStore, contextId: string): Promise<StoredTask[]> {
  const pages = ["", "again"].map((tenant) => store.list({ tenant, owner: "", contextId, limit: 10, view: {} }));
  const heads = (await Promise.all(pages)).flatMap(({ tasks }) => tasks.map(({ head }) => head));
  return Promise.all(
    heads.map(async (head) => ({ head, log: [...((await store.read(head.id, 0, 10_000))?.events ?? [])] })),
  );
}
