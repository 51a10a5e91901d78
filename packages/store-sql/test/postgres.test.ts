// Where the store depends on how pg and PostgreSQL behave.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { inspect, promisify } from "node:util";
import { postgresStore } from "@a2a-es/store-sql";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { addTask, chunks, range } from "../../server/src/store/contract/tools.js";
import { dropExpired, dropFinished } from "../src/housekeeping.js";
import { openPostgres } from "../src/postgres.js";
import { SqlStore } from "../src/sql-store.js";
import { newDatabase } from "./databases.js";
import { linkTo } from "./link.js";
import { freePort, queryOnce } from "./postgres-server.js";

const PATIENT = { timeout: 10_000 };
const UNAVAILABLE = { code: "UNAVAILABLE" };
const NO_POLLS = { pollMs: 600_000 };

async function openAt(url, options = {}) {
  const store = await postgresStore(url, { ...NO_POLLS, ...options });
  onTestFinished(() => store.close());
  return store;
}

async function countConnections(location, condition = "true") {
  const others = "datname = current_database() AND pid <> pg_backend_pid()";
  return (await queryOnce(location, `SELECT FROM pg_stat_activity WHERE ${others} AND ${condition}`)).length;
}

const untilListening = (location) =>
  expect.poll(() => countConnections(location, "state = 'idle' AND query LIKE 'LISTEN%'"), PATIENT).toBe(1);

test("closing finishes the queries that wait for a connection", async (context) => {
  const { open } = await newDatabase("postgres", context);
  const store = await open({ poolSize: 1 });
  const writes = Promise.allSettled(range(20).map((key) => store.records("c").put(`${key}`, key)));
  await store.close();
  expect(await (await open()).records("c").list()).toHaveLength(20);
  expect((await writes).filter(({ status }) => status === "rejected")).toEqual([]);
  await expect(store.head("t")).rejects.toMatchObject(UNAVAILABLE);
});

test("calls that time out behind a lock leave no connection waiting for it", async (context) => {
  const { open, location } = await newDatabase("postgres", context);
  const store = await open({ ...NO_POLLS, timeoutMs: 300 });
  const locker = new pg.Client(location);
  await locker.connect();
  onTestFinished(() => locker.end());
  await locker.query("BEGIN; LOCK a2a_tasks");
  for (const id of "abc") {
    await Promise.all(
      [store.head(id), addTask(store, id)].map((call) => expect(call).rejects.toMatchObject(UNAVAILABLE)),
    );
  }
  await expect.poll(() => countConnections(location, "wait_event_type = 'Lock'"), PATIENT).toBe(0);
});

test.for([false, true])(
  "settings outlast a statement only on a direct connection (pooler: %s)",
  async (asPooler, context) => {
    const { location } = await newDatabase("postgres", context);
    const database = await openPostgres((await linkTo(location, { asPooler })).url, { poolSize: 1, timeoutMs: 7000 });
    onTestFinished(() => database.close());
    const sql = "SELECT current_setting('lock_timeout') AS value";
    expect(await database.read(sql)).toEqual([{ value: "7s" }]);
    // A procedure's COMMIT ends the transaction, so what it reads next is the session's value.
    const afterCommit = "DO $$ BEGIN COMMIT; RAISE 'session: %', current_setting('lock_timeout'); END $$";
    await expect(database.read(afterCommit)).rejects.toThrow(`session: ${asPooler ? 0 : "7s"}`);
  },
);

test("a database that is closed to new connections is an outage", async (context) => {
  const { open, location } = await newDatabase("postgres", context);
  const store = await open(NO_POLLS);
  const name = new URL(location).pathname.slice(1);
  await queryOnce(new URL("/postgres", location).href, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await expect(store.head("t")).rejects.toMatchObject(UNAVAILABLE);
});

test("a large task is read over a link that takes longer than the timeout", async (context) => {
  const { open, location } = await newDatabase("postgres", context);
  const direct = await open();
  await addTask(direct, "t");
  await direct.append("t", chunks("x".repeat(4_000_000)));
  const link = await linkTo(location);
  const store = await openAt(link.url, { timeoutMs: 1000 });
  link.delayMs = 30;
  expect((await store.load("t", {})).task.artifacts[0].parts[0].text).toHaveLength(4_000_000);
});

test("a listening connection that has gone silent is replaced", async (context) => {
  const { open, location } = await newDatabase("postgres", context);
  const link = await linkTo(location);
  const store = await openAt(location, { listenUrl: link.url, timeoutMs: 500 });
  await untilListening(location);
  link.forget();
  const other = await open();
  await addTask(other, "t");
  const heard = vi.fn();
  store.watch("t", heard);
  await expect.poll(() => other.append("t", chunks("a")).then(() => heard), PATIENT).toHaveBeenCalled();
});

test("changes are announced whatever the tasks' ids", async (context) => {
  const { open, location } = await newDatabase("postgres", context);
  const store = await open(NO_POLLS);
  await untilListening(location);
  const other = await open();
  const ids = range(100).map((index) => `${index}\n${"é".repeat(100)}`);
  await Promise.all(ids.map((id) => addTask(other, id)));
  const heard = new Set();
  for (const id of ids) store.watch(id, () => heard.add(id));
  await Promise.all(ids.map((id) => other.append(id, chunks("a"))));
  await expect.poll(() => heard.size, PATIENT).toBe(100);
});

test("an idle store does not keep its process alive", async (context) => {
  const { location } = await newDatabase("postgres", context);
  const script = `import { postgresStore } from "@a2a-es/store-sql";
    console.log(await (await postgresStore(process.argv[1])).records("c").list());`;
  const flags = ["--import=tsx", "--conditions=a2a-es-source", "--input-type=module"];
  const options = { cwd: fileURLToPath(new URL(".", import.meta.url)), timeout: 20_000 };
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, "-e", script, location], options);
  expect(stdout).toBe("[]\n");
});

test("a listenUrl that leads nowhere is an error at the start", async (context) => {
  const { open } = await newDatabase("postgres", context);
  const listenUrl = `postgres://a2a@127.0.0.1:${await freePort()}/a`;
  await expect(open({ listenUrl })).rejects.toThrow(/listenUrl.*ECONNREFUSED/);
});

test("a URL of another form is an error, and neither it nor a store shows the password", async (context) => {
  const { location } = await newDatabase("postgres", context);
  const url = location.replace("@", ":hunter2@");
  const error = await postgresStore(url.replace("postgres:", "mysql:")).catch((thrown) => thrown);
  expect(error.message).toMatch(/must begin with postgres:/);
  expect(inspect([error, await openAt(url)], { depth: null })).not.toContain("hunter2");
});

test("sslmode=verify-full never falls back to plain text", async (context) => {
  const { location } = await newDatabase("postgres", context);
  await expect(postgresStore(`${location}?sslmode=verify-full`)).rejects.toThrow("does not support SSL");
});

test.for([{ poolSize: 0 }, { poolSize: -1 }, { timeoutMs: 2 ** 31 }, { pollMs: 2 ** 31 }])(
  "%o is an error",
  async (options, context) => {
    const { open } = await newDatabase("postgres", context);
    await expect(open(options)).rejects.toThrow(`${Object.keys(options)[0]} must be a whole number`);
  },
);

test.for(["no", "stale"])("with %s statistics, no query reads rows that it has no use for", async (kind, context) => {
  const { location, open } = await newDatabase("postgres", context);
  const TABLES = ["a2a_tasks", "a2a_events", "a2a_records", "a2a_webhooks"];
  const first = await open(NO_POLLS);
  await addTask(first, "running");
  await first.close();
  await queryOnce(
    location,
    `${TABLES.map((table) => `ALTER TABLE ${table} SET (autovacuum_enabled = off);`).join("")}
    ${kind === "stale" ? "ANALYZE;" : ""}
    CREATE TEMP TABLE ids AS SELECT md5(n::text) AS id, n FROM generate_series(1, 20000) n;
    INSERT INTO a2a_tasks SELECT id, '["",""]', id, 'TASK_STATE_COMPLETED', 8e15 + n, 1, '', 0, 0, '["","","c"]' FROM ids;
    INSERT INTO a2a_events SELECT id, 1, 0, 1, '{"task":{"status":{}}}' FROM ids;
    INSERT INTO a2a_records SELECT 'c', id, 'v', n, 9e15, '1' FROM ids;
    INSERT INTO a2a_webhooks SELECT id, 'w', n % 2, 1, 0, '', n, '1.0', '["https://a.example"]', '{}' FROM ids`,
  );
  /** A connection has reported what it read by the time that it is gone. */
  async function rowsRead() {
    await expect.poll(() => countConnections(location), PATIENT).toBe(0);
    const sql = `SELECT relname, seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid)
      AS count FROM pg_stat_user_tables t`;
    return Object.fromEntries((await queryOnce(location, sql)).map(({ relname, count }) => [relname, Number(count)]));
  }
  const before = await rowsRead();

  const database = await openPostgres(location, {});
  const store = new SqlStore(database, NO_POLLS);
  onTestFinished(() => store.close());
  const query = { tenant: "", owner: "", limit: 50, view: {} };
  const { tasks } = await store.list(query);
  expect(tasks).toHaveLength(50);
  await store.list({ ...query, state: "TASK_STATE_COMPLETED" });
  await store.list({ ...query, state: "TASK_STATE_COMPLETED", after: tasks[49].head });
  await store.list({ ...query, contextId: "context" });
  await store.append("running", chunks("a"));
  await store.read("running", 0, 10);
  await store.delete(tasks[0].head.id);
  await store.records("c").list({ limit: 50 });
  await store.records("c", { tracked: true }).changes({ limit: 50 });
  await store.records("c", { tracked: true }).put("k", 1);
  await store.leases.orphans();
  await store.leases.heldBy("instance");
  await store.webhooks.put({
    config: { taskId: "running", id: "w", url: "https://b.example" },
    version: "1.0",
    delivered: 0,
  });
  const claim = (origins) => store.webhooks.claim({ limit: 64, holdMs: 1000, except: [], ...origins });
  expect(await claim({})).toHaveLength(64);
  expect(await claim({ except: ["https://a.example"] })).toHaveLength(1);
  expect(await claim({ only: ["https://b.example"] })).toHaveLength(0);
  await dropExpired(database);
  await dropFinished(database, 3_600_000);
  await store.close();

  const after = await rowsRead();
  const counts = TABLES.map((table) => [table, after[table] - before[table]]);
  expect(counts.filter(([, count]) => !(count > 0 && count < 2000))).toEqual([]);
});
