// A database that goes away gives UNAVAILABLE, and the service comes back with it.
import { once } from "node:events";
import net from "node:net";
import { textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { postgresStore } from "@a2a-es/store-sql";
import Libsql from "libsql";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { collect, gate, outline, start } from "../../node/test/harness.js";
import { News } from "../src/postgres-news.js";
import { SqlStore } from "../src/sql-store.js";
import { openSqlite } from "../src/sqlite.js";
import { newDatabase, postgres } from "./databases.js";

const PATIENT = { timeout: 20_000 };
const UNAVAILABLE = { code: "UNAVAILABLE" };

/** A proxy that can stop passing anything on, as a network does when it parts. */
async function partableLink(location) {
  const target = new URL(location);
  const link = { parted: false, url: "" };
  const sockets = new Set<net.Socket>();
  const server = net.createServer({ allowHalfOpen: true }, (near) => {
    const far = net.connect(Number(target.port), target.hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("data", (bytes) => link.parted || to.write(bytes));
      from.on("end", () => link.parted || to.end());
      from.on("close", () => link.parted || to.destroy()).on("error", () => {});
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  link.url = location.replace(`:${target.port}`, `:${server.address().port}`);
  return link;
}

test.for(["restart", "silence"])("PostgreSQL: %s", async (kind, context) => {
  const database = await postgres(context);
  const link = await partableLink(await database.newDatabase());
  const store = await postgresStore(link.url, { timeoutMs: 1000, pollMs: 50 });
  onTestFinished(() => store.close());
  const resumed = gate();
  async function* working() {
    yield "before, ";
    await resumed.opened;
    yield "during";
  }
  const server = await start((turn) => (turn.text === "work" ? working() : referenceAgent.handler(turn)), { store });
  const remote = await server.client({ retries: 0 });
  const probe = async (path) => (await fetch(server.url + path)).status;
  const { id } = (await remote.send("work", { returnImmediately: true })).task;
  await expect.poll(async () => textOf(await remote.getTask({ id }))).toBe("before, ");
  const subscriber = remote.subscribeToTask({ id: (await remote.send("ask")).task.id })[Symbol.asyncIterator]();
  const paused = (await subscriber.next()).value.task;
  expect(await probe("/readyz")).toBe(200);

  if (kind === "restart") await database.stop("SIGQUIT");
  else link.parted = true;
  resumed.open();
  const calls = [
    remote.send("hi"),
    remote.getTask({ id }),
    remote.cancelTask({ id: paused.id }),
    remote.listTasks({ contextId: "c" }),
  ];
  await Promise.all([
    ...calls.map((call) => expect(call).rejects.toMatchObject(UNAVAILABLE)),
    expect(Promise.all([probe("/healthz"), probe("/readyz")])).resolves.toEqual([200, 503]),
  ]);

  if (kind === "restart") await database.start();
  else link.parted = false;
  await expect.poll(() => probe("/readyz"), PATIENT).toBe(200);
  await expect.poll(() => remote.getTask({ id }), PATIENT).toMatchObject({ status: { state: "TASK_STATE_COMPLETED" } });
  expect(textOf(await remote.getTask({ id }))).toBe("before, during");
  await remote.send("answer", { taskId: paused.id });
  expect(outline(await collect(subscriber))).toEqual(["WORKING", "answer", "COMPLETED"]);
});

test("PostgreSQL: closing in silence leaves no listening connection to keep the process alive", async (context) => {
  const link = await partableLink(await (await postgres(context)).newDatabase());
  const client = new pg.Client(link.url);
  const news = new News(
    async () => [],
    () => client,
  );
  news.listen(() => {});
  await client.query("SELECT 1");
  // The second of these comes after the LISTEN.
  await client.query("SELECT 1");
  link.parted = true;
  await news.close();
  await expect.poll(() => client.connection.stream.destroyed, { timeout: 3000 }).toBe(true);
});

test("SQLite: while another program holds the file's lock, writes are refused and reads go on", async (context) => {
  const { open, location } = await newDatabase("sqlite", context);
  const remote = await (await start(undefined, { store: await open({ timeoutMs: 200 }) })).client({ retries: 0 });
  const { task } = await remote.send("hi");
  const other = new Libsql(location);
  other.exec("BEGIN IMMEDIATE");
  await expect(remote.send("hi")).rejects.toMatchObject(UNAVAILABLE);
  expect(await remote.getTask({ id: task.id })).toEqual(task);
  other.exec("ROLLBACK");
  other.close();
  expect(textOf(await remote.send("again"))).toBe("again");
});

test("SQLite: a full disk refuses sends until there is room again", async (context) => {
  const database = await openSqlite((await newDatabase("sqlite", context)).location, {});
  const store = new SqlStore(database, {});
  onTestFinished(() => store.close());
  const remote = await (await start(undefined, { store })).client({ retries: 0 });
  const send = () => remote.send("x".repeat(100_000), { contextId: "c" });
  await database.read("PRAGMA max_page_count = 1");
  await expect(send()).rejects.toMatchObject(UNAVAILABLE);
  await database.read("PRAGMA max_page_count = 100000");
  const { task } = await send();
  expect((await remote.listTasks({ contextId: "c" })).tasks).toMatchObject([{ id: task.id }]);
});
