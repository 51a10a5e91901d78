import {
  addTask,
  type Cases,
  chunk,
  chunks,
  eventually,
  headOf,
  logOf,
  moveTo,
  ODD_TEXT,
  opening,
  range,
  same,
} from "./tools.js";

export const LOG_CASES: Cases = {
  async "a task is read back as it was written"(store, other) {
    const created = await addTask(store, "t", { tenant: "acme", owner: "ada" });
    const head = await store.append("t", chunks("a", "b", "c"));
    same(head, { ...created, length: 4 }, "the head from append");
    same(await other.head("t"), head, "head");
    same(await other.read("t", 1, 2), { head, events: [chunk("a"), chunk("b")] }, "a read from the middle");
    same(await other.read("t", 4, 2), { head, events: [] }, "a read at the end");
    const { task } = opening(created);
    const artifacts = [{ artifactId: "a", parts: [{ text: "a" }, { text: "b" }, { text: "c" }] }];
    same(await other.load("t", {}), { head, task: { ...task, artifacts } }, "load");
    const bare = await other.load("t", { artifacts: false, historyLength: 0 });
    same(bare?.task, { ...task, history: undefined }, "load without artifacts or history");
  },

  async "a missing task is undefined"(store) {
    const answers = [store.head("t"), store.read("t", 0, 1), store.load("t", {}), store.append("t", chunks("a"))];
    same((await Promise.all(answers)).map(String), Array(4).fill("undefined"), "head, read, load and append");
  },

  async "of several creations of one id, one wins"(store, other) {
    const heads = range(6).map((index) => headOf("t", { contextId: String(index) }));
    const created = await Promise.all(
      heads.map((head, index) => (index % 2 ? store : other).create(head, [opening(head)])),
    );
    const winners = heads.filter((_, index) => created[index]);
    same([await store.head("t")], winners, "the winners");
    same(await logOf(store, "t"), winners.map(opening), "the log");
  },

  async "a change that is not as expected changes nothing"(store) {
    const head = await addTask(store, "t");
    for (const expect of [
      { writer: "instance/2" },
      { writer: null },
      { listening: true },
      { length: 0 },
      { length: 2 },
    ]) {
      same(await store.append("t", { ...moveTo("TASK_STATE_FAILED"), expect }), undefined, JSON.stringify(expect));
    }
    same(await store.read("t", 0, 10), { head, events: [opening(head)] }, "the task");
    const expect = { writer: "instance/1", listening: false, length: 1 };
    const released = await store.append("t", { events: [], expect, set: { writer: null, listening: true } });
    same(released, { ...head, writer: null, listening: true }, "a change without events");
    const taken = await store.append("t", { events: [], expect: { writer: null }, set: { writer: "other/1" } });
    same(taken, { ...released, writer: "other/1" }, "a change that expects no writer");
  },

  async "a task that has ended never changes"(store) {
    for (const end of ["COMPLETED", "FAILED", "CANCELED", "REJECTED"] as const) {
      await addTask(store, end);
      const head = await store.append(end, moveTo(`TASK_STATE_${end}`));
      same(head?.state, `TASK_STATE_${end}`, "the state");
      same(await store.append(end, moveTo("TASK_STATE_WORKING")), undefined, `a change after ${end}`);
      same(await store.head(end), head, "the head");
    }
  },

  async "of changes that race for one place, one wins"(store, other) {
    await addTask(store, "t");
    const race = range(20).map((index) =>
      (index % 2 ? store : other).append("t", { ...chunks(String(index)), expect: { length: 1 } }),
    );
    const winners = (await Promise.all(race)).flatMap((head, index) => (head ? [chunk(String(index))] : []));
    same(winners.length, 1, "winners");
    same((await logOf(store, "t")).slice(1), winners, "the log");
  },

  async "changes made at once are each whole, and where their heads say"(store, other) {
    const ids = ["a", "b", "c"];
    for (const id of ids) await addTask(store, id);
    const changes = range(60).map((index) => ({
      id: ids[index % 3] as string,
      change: chunks(`${index}<`, `${index}>`),
    }));
    const heads = await Promise.all(
      changes.map(({ id, change }, index) => (index % 2 ? store : other).append(id, change)),
    );
    for (const [index, { id, change }] of changes.entries()) {
      same((await store.read(id, (heads[index]?.length ?? 0) - 2, 2))?.events, change.events, `change ${index}`);
    }
    for (const id of ids) same((await logOf(other, id)).length, 41, "the log's length");
  },

  async "any text comes back as it went in"(store, other) {
    // Random, so that no database can compress it to fit an index.
    const long = ODD_TEXT + range(300).map(() => crypto.randomUUID());
    for (const [id, name] of Object.entries({ [ODD_TEXT]: ODD_TEXT, long })) {
      const scope = { tenant: name, owner: name, contextId: name };
      const head = await addTask(store, id, scope);
      await store.append(id, chunks(name));
      same(
        await other.read(id, 0, 2),
        { head: { ...head, length: 2 }, events: [opening(head), chunk(name)] },
        "the task",
      );
      same((await other.list({ ...scope, limit: 5, view: {} })).total, 1, "tasks in its context");
      same(
        (await other.list({ ...scope, owner: name.replace("\ud800", "\ud801"), limit: 5, view: {} })).total,
        0,
        "a near namesake's",
      );
    }
  },

  async "large events are all read, in order"(store, other) {
    await addTask(store, "t");
    const change = chunks("a".repeat(3_000_000), "b", "c".repeat(1_500_000), "d");
    await store.append("t", change);
    same((await logOf(other, "t")).slice(1), change.events, "the log");
  },

  async "watchers hear of changes until they stop"(store, other) {
    const heard = { near: 0, far: 0, stopped: 0 };
    const stops = Object.entries({ near: store, far: other, stopped: store }).map(([name, each]) =>
      each.watch("t", async (change) => {
        const { length = 0 } = change?.head ?? (await each.head("t")) ?? {};
        heard[name as keyof typeof heard] = Math.max(length, heard[name as keyof typeof heard]);
      }),
    );
    await addTask(store, "t");
    await eventually(() => heard, { near: 1, far: 1, stopped: 1 }, "after the creation");
    stops.pop()?.();
    await store.append("t", chunks("a", "b"));
    await eventually(() => heard, { near: 3, far: 3, stopped: 1 }, "after a change");
    for (const stop of stops) stop();
  },

  async "only a task that has ended can be deleted, and nothing of it stays"(store) {
    await addTask(store, "t");
    await store.webhooks.put({
      config: { taskId: "t", id: "w", url: "https://a.example" },
      version: "1.0",
      delivered: 0,
    });
    same(await store.delete("t"), false, "deleting a running task");
    await store.append("t", moveTo("TASK_STATE_COMPLETED"));
    same([await store.delete("t"), await store.delete("t")], [true, false], "deleting twice");
    same(
      await store.list({ tenant: "", owner: "", limit: 5, view: {} }),
      { tasks: [], total: 0, more: false },
      "the list",
    );
    const head = await addTask(store, "t");
    await store.append("t", chunks("new"));
    same(
      [await logOf(store, "t"), await store.webhooks.list("t")],
      [[opening(head), chunk("new")], []],
      "its namesake",
    );
  },
};
