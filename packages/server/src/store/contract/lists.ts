import type { TaskHead, TaskQuery, TaskStore } from "../task-store.js";
import { addTask, type Cases, chunks, moveTo, range, same } from "./tools.js";

const ADA = { tenant: "acme", owner: "ada", limit: 4, view: {} };

async function allPages(store: TaskStore, query: TaskQuery): Promise<{ heads: TaskHead[]; totals: number[] }> {
  const { tasks, total, more } = await store.list(query);
  const heads = tasks.map(({ head }) => head);
  const rest = more ? await allPages(store, { ...query, after: heads.at(-1) }) : { heads: [], totals: [] };
  return { heads: [...heads, ...rest.heads], totals: [total, ...rest.totals] };
}

export const LIST_CASES: Cases = {
  async "lists agree with filtering and sorting all the tasks"(store, other) {
    const scopes = [ADA, ADA, ADA, { tenant: "acme", owner: "bob" }, { tenant: "acmea", owner: "da" }];
    const all = await Promise.all(
      range(60).map(async (index) => {
        const { tenant, owner } = scopes[index % 5] ?? ADA;
        // Many share a time, and the ids' order by bytes is not their order in a dictionary.
        const id = `${["a", "B", "-"][index % 3]}${index}`;
        const head = await addTask(store, id, { tenant, owner, contextId: `c${index % 2}`, updatedAt: index % 7 });
        return index % 4 < 2
          ? head
          : ((await other.append(id, moveTo("TASK_STATE_COMPLETED", 5 + (index % 3)))) as TaskHead);
      }),
    );
    all.sort((a, b) => b.updatedAt - a.updatedAt || (a.id < b.id ? 1 : -1));
    for (const contextId of [undefined, "c1", "none"]) {
      for (const state of [undefined, "TASK_STATE_WORKING", "TASK_STATE_COMPLETED", "TASK_STATE_FAILED"] as const) {
        for (const since of [undefined, 5]) {
          const heads = all
            .filter((head) => head.tenant === "acme" && head.owner === "ada" && head.updatedAt >= (since ?? 0))
            .filter((head) => head.contextId === (contextId ?? head.contextId) && head.state === (state ?? head.state));
          const totals = Array(Math.ceil(heads.length / ADA.limit) || 1).fill(heads.length);
          const filter = { contextId, state, since };
          same(await allPages(store, { ...ADA, ...filter }), { heads, totals }, JSON.stringify(filter));
        }
      }
    }
  },

  async "a list shows each task in the view asked for"(store) {
    await addTask(store, "t", { tenant: "acme", owner: "ada" });
    await store.append("t", chunks("a"));
    for (const view of [{}, { artifacts: false }, { historyLength: 0 }]) {
      same((await store.list({ ...ADA, view })).tasks, [await store.load("t", view)], JSON.stringify(view));
    }
  },
};
