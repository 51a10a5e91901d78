import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { postgresStore, sqliteStore } from "@a2a-es/store-sql";
import Libsql from "libsql";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { addTask, chunks } from "../../server/src/store/contract/tools.js";
import { openPostgres } from "../src/postgres.js";
import { MIGRATIONS } from "../src/schema.js";
import { SqlStore } from "../src/sql-store.js";
import { openSqlite } from "../src/sqlite.js";
import { ENGINES, newDatabase, postgres, scratchFolder } from "./databases.js";
import { freePort } from "./postgres-server.js";

const OPEN = { sqlite: openSqlite, postgres: openPostgres };

describe.for(ENGINES)("%s", (engine) => {
  test("instances that start together upgrade an older schema once, and keep its tasks", async (context) => {
    const { location, open } = await newDatabase(engine, context);
    const old = new SqlStore(await OPEN[engine](location, {}, MIGRATIONS.slice(0, 1)), { pollMs: 600_000 });
    await addTask(old, "t");
    const head = await old.append("t", chunks("a"));
    await expect(old.records("c").get("k")).rejects.toThrow("a2a_records");
    await old.close();
    for (const store of await Promise.all(Array.from({ length: 5 }, () => open()))) {
      expect((await store.load("t", {})).head).toEqual(head);
      await store.records("c").put("k", 1);
    }
  });

  test("instances that start together on nothing all start", async (context) => {
    const { open } = await newDatabase(engine, context);
    const stores = await Promise.all(Array.from({ length: 5 }, () => open()));
    await addTask(stores[0], "t");
    expect(await stores[4].head("t")).toBeDefined();
  });

  test("a step that fails leaves the schema as it was", async (context) => {
    const { location, open } = await newDatabase(engine, context);
    await addTask(await open(), "t");
    const faulty = [...MIGRATIONS, () => "DROP TABLE a2a_events; SELECT no_such_thing();"];
    await expect(OPEN[engine](location, {}, faulty)).rejects.toThrow("no_such_thing");
    expect((await (await open()).read("t", 0, 1)).events).toHaveLength(1);
  });

  test("a newer schema is refused", async (context) => {
    const { location, open } = await newDatabase(engine, context);
    await (await OPEN[engine](location, {}, [...MIGRATIONS, () => "CREATE TABLE a2a_later (n integer);"])).close();
    await expect(open()).rejects.toThrow(`newer release of a2a-es: its schema is version ${MIGRATIONS.length + 1}`);
  });

  test("a write that the database refuses fails alone, and the rest of its group are stored", async (context) => {
    const store = await (await newDatabase(engine, context)).open();
    const outcomes = await Promise.allSettled([
      addTask(store, "a"),
      addTask(store, "b", { state: null }),
      addTask(store, "c"),
    ]);
    expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  });
});

describe("an SQLite file", () => {
  test.each([
    [
      "from a newer release",
      /newer release/,
      (file) => new Libsql(file).exec("CREATE TABLE a2a_schema AS SELECT 99 AS version"),
    ],
    [
      "that is no database",
      /not a database/,
      (file) => writeFileSync(file, "Some notes that someone keeps.\n".repeat(50)),
    ],
  ])("%s is refused by name, and not touched", async (_, reason, make) => {
    const file = join(scratchFolder(), "tasks.sqlite");
    make(file);
    const before = readFileSync(file);
    const error = await sqliteStore(file).catch((thrown) => thrown);
    expect([error.message.includes(file), error.message]).toEqual([true, expect.stringMatching(reason)]);
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  test("is private, flushes every commit, and is whole on its own once closed", async () => {
    const [file, copy] = ["tasks #1?.sqlite", "copy.sqlite"].map((name) => join(scratchFolder(), name));
    const database = await openSqlite(file, {});
    expect(await database.read("PRAGMA synchronous")).toEqual([{ synchronous: 2 }]);
    const store = new SqlStore(database, {});
    const head = await addTask(store, "t");
    await store.close();
    if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);
    copyFileSync(file, copy);
    const reopened = await sqliteStore(copy);
    expect(await reopened.head("t")).toEqual(head);
    await reopened.close();
  });

  test("gives back the room that a large commit took in its -wal file", async (context) => {
    const { location, open } = await newDatabase("sqlite", context);
    const store = await open();
    await addTask(store, "t");
    for (const text of ["x".repeat(30_000_000), "a"]) await store.append("t", chunks(text));
    expect(statSync(`${location}-wal`).size).toBeLessThan(20_000_000);
  });

  test("is searched for changes from their cursor on", async () => {
    const database = await openSqlite(join(scratchFolder(), "tasks.sqlite"), {});
    const store = new SqlStore(database, { pollMs: 600_000 });
    onTestFinished(() => store.close());
    const read = vi.spyOn(database, "read");
    await store.records("c", { tracked: true }).changes();
    const [[sql, parameters]] = read.mock.calls;
    const [{ detail }] = await database.read(`EXPLAIN QUERY PLAN ${sql}`, parameters);
    expect(detail).toContain("(change,key)>(?,?)");
  });

  test("in a folder that is missing is an error that names it", async () => {
    await expect(sqliteStore(join(scratchFolder(), "none", "tasks.sqlite"))).rejects.toThrow(
      /none.tasks\.sqlite.*ENOENT/,
    );
  });
});

test("a PostgreSQL that is not there is an error without the password", async () => {
  const error = await postgresStore(`postgres://a:hunter2@127.0.0.1:${await freePort()}/a`).catch((thrown) => thrown);
  expect(error.message).toMatch(/^Cannot use PostgreSQL as a task store: connect ECONNREFUSED [\d.:]+$/);
});

test("a PostgreSQL database that could not hold all text is refused", async (context) => {
  const url = await (await postgres(context)).newDatabase("ENCODING 'LATIN1' TEMPLATE template0");
  await expect(postgresStore(url)).rejects.toThrow("server_encoding must be UTF8, not LATIN1");
});

test.each([{ retentionMs: -1 }, { leaseMs: 0 }, { pollMs: Number.NaN }])("%o is an error", async (options) => {
  await expect(sqliteStore(join(scratchFolder(), "tasks.sqlite"), options)).rejects.toThrow("must be a whole number");
});
