import type { Records } from "../records.js";
import { type Cases, eventually, ODD_TEXT, range, same } from "./tools.js";

const TRACKED = { tracked: true };

/** Keeps a copy of a collection by its changes alone. Each call catches up, and gives the copy. */
function mirror<Value>(records: Records<Value>): () => Promise<Record<string, Value>> {
  const copy = new Map<string, Value>();
  let cursor: string | undefined;
  return async () => {
    for (let more = true; more; ) {
      const page = await records.changes({ cursor, limit: 3 });
      for (const { key, record } of page.changes) {
        if (record) copy.set(key, record.value);
        else copy.delete(key);
      }
      ({ cursor, more } = page);
    }
    return Object.fromEntries(copy);
  };
}

const casesFor = (kind: string, options: { tracked: boolean }): Cases => ({
  async [`${kind} records are written, compared and deleted`](store, other) {
    const [here, there] = [store.records("c", options), other.records("c", options)];
    const first = (await here.create(ODD_TEXT, { [ODD_TEXT]: [ODD_TEXT] })) as string;
    same(await there.get(ODD_TEXT), { key: ODD_TEXT, value: { [ODD_TEXT]: [ODD_TEXT] }, version: first }, "get");
    same(await other.records("d", options).get(ODD_TEXT), undefined, "another collection");
    same(await there.create(ODD_TEXT, 1), undefined, "creating it again");
    const second = await there.replace(ODD_TEXT, first, null);
    same(await here.get(ODD_TEXT), { key: ODD_TEXT, value: null, version: second }, "after replace");
    same(
      [await here.replace(ODD_TEXT, first, 2), await here.delete(ODD_TEXT, first)],
      [undefined, false],
      "a stale version",
    );
    const third = await here.put(ODD_TEXT, 3);
    same([await there.delete(ODD_TEXT, third), await there.delete(ODD_TEXT)], [true, false], "deleting twice");
    same([await here.get(ODD_TEXT), await here.replace(ODD_TEXT, third, 4)], [undefined, undefined], "after delete");
    const fourth = await here.create(ODD_TEXT, 5);
    same(new Set([first, second, third, fourth, undefined]).size, 5, "distinct versions");
  },

  async [`of writes that race for one of the ${kind} records, one wins`](store, other) {
    const racers = range(10).map((index) => (index % 2 ? store : other).records("c", options));
    const created = (await Promise.all(racers.map((each, index) => each.create("k", index)))).filter(Boolean);
    const replaced = await Promise.all(racers.map((each, index) => each.replace("k", created[0] as string, index)));
    same([created.length, replaced.filter(Boolean).length], [1, 1], "winners of create and of replace");
    same((await store.records("c", options).get("k"))?.value, replaced.findIndex(Boolean), "the value");
  },

  async [`${kind} records expire`](store) {
    const records = store.records("c", options);
    await records.put("renewed", 1, { ttlMs: 20 });
    await records.put("renewed", 2);
    await records.put("later", 3, { ttlMs: 3_600_000 });
    const version = await records.put("brief", 4, { ttlMs: 20 });
    await eventually(() => records.get("brief"), undefined, "get");
    same(
      (await records.list()).map(({ key, expiresAt }) => [key, typeof expiresAt]),
      [
        ["later", "number"],
        ["renewed", "undefined"],
      ],
      "list",
    );
    same(
      [await records.replace("brief", version, 5), await records.delete("brief")],
      [undefined, false],
      "changing it",
    );
    same(typeof (await records.create("brief", 6)), "string", "creating it again");
  },

  async [`${kind} records are listed by key, a page at a time`](store) {
    const records = store.records("c", options);
    const keys = [
      "",
      "\u0000",
      "\u0001",
      "\u0002",
      "a",
      "B",
      "a\u0000",
      "a-",
      "\u007f",
      "é",
      "😀",
      "\uffff",
      "界".repeat(500),
    ];
    await Promise.all(["deleted", ...keys.slice(3)].map((key) => records.put(key, 1)));
    same((await records.list({ limit: 1 })).length, 1, "a page's length");
    await Promise.all([records.delete("deleted"), ...keys.slice(0, 3).map((key) => records.put(key, 1))]);
    const listed: string[] = [];
    for (
      let page = await records.list({ limit: 4 });
      page.length > 0;
      page = await records.list({ after: listed.at(-1), limit: 4 })
    ) {
      listed.push(...page.map(({ key }) => key));
    }
    same(listed, keys.sort(), "the keys");
    same(
      await records.put("k".repeat(501), 1).catch((error) => error.code),
      "INVALID_PARAMS",
      "a key that is too long",
    );
  },
});

export const RECORD_CASES: Cases = {
  ...casesFor("plain", { tracked: false }),
  ...casesFor("tracked", TRACKED),

  async "changes give what was written, deleted or expired since a cursor, and no more"(store, other) {
    const [here, there] = [store.records("c", TRACKED), other.records("c", TRACKED)];
    for (const key of ["kept", "changed", "deleted"]) await here.put(key, 1);
    const { cursor } = await there.changes();
    await store.records("d", TRACKED).put("elsewhere", 1);
    same(await there.changes({ cursor }), { changes: [], cursor, more: false }, "with nothing new");
    await here.delete("deleted");
    const version = await here.put("changed", 2);
    const changes = [{ key: "deleted" }, { key: "changed", record: { key: "changed", value: 2, version } }];
    same((await there.changes({ cursor })).changes, changes, "the changes");
    const copy = mirror(there);
    await Promise.all(range(7).map((index) => here.put(`brief${index}`, 1, { ttlMs: 300 })));
    await eventually(copy, { kept: 1, changed: 2 }, "after the expiry");
  },

  async "a reader of changes misses none of those made while it reads"(store, other) {
    const copy = mirror(other.records<number>("c", TRACKED));
    let writing = true;
    const writers = range(8).map(async (writer) => {
      const records = (writer % 2 ? store : other).records("c", TRACKED);
      for (const step of range(15)) await records.put(`${writer}.${step}`, step);
    });
    const written = Promise.all(writers).finally(() => {
      writing = false;
    });
    await eventually(async () => (await copy()) && writing, false, "the writers");
    await written;
    same(Object.keys(await copy()).length, 120, "keys seen");
  },
};
