// A database that goes away gives UNAVAILABLE, and the service comes back with it.
import { textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { postgresStore } from "@a2a-es/store-sql";
import Libsql from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { collect, gate, outline, start } from "../../node/test/harness.js";
import { SqlStore } from "../src/sql-store.js";
import { openSqlite } from "../src/sqlite.js";
import { newDatabase, postgres } from "./databases.js";
import { linkTo } from "./link.js";

const PATIENT = { timeout: 20_000 };
const UNAVAILABLE = { code: "UNAVAILABLE" };

test.for(["restart", "silence"])("PostgreSQL: %s", async (kind, context) => {
  const database = await postgres(context);
  const link = await linkTo(await database.newDatabase());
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
  const paused = (await remote.send("ask")).task;
  const read = vi.spyOn(store, "read");
  const subscriber = remote.subscribeToTask({ id: paused.id })[Symbol.asyncIterator]();
  await subscriber.next();
  // A subscriber that is still catching up when the database goes is told so at once.
  await expect.poll(() => read, PATIENT).toHaveResolved();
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
