// Listing (section 3.1.4), over three tasks that the suite puts in one context of their own.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ListTasksResponse, Task } from "@a2a-es/types";
import { cannotTest, demand, demandEqual, notApplicable } from "../outcomes.js";
import { contentOf } from "../run/events.js";
import type { Tester } from "../run/tester.js";
import { check } from "./check.js";
import { nextTurn, startDialogue } from "./scripts.js";
import { madeTask } from "./send.js";
import { demandHistoryAtMost } from "./shapes.js";

const TASKS = 3;

/** Keeps the statuses apart on a clock of milliseconds. */
const tick = (): Promise<void> => sleep(3);

export interface Listed {
  contextId: string;
  /** As the server lists them. */
  tasks: Task[];
  page: ListTasksResponse;
}

export const idsOf = (tasks: Task[]): string[] => tasks.map(({ id }) => id);
const timeOf = ({ status }: Task): number => Date.parse(status.timestamp ?? "");

async function addTask(t: Tester, contextId: string | undefined): Promise<Task> {
  await tick();
  const { task } = await t.ok("sendMessage", { message: t.message({ contextId }) });
  if (!task?.contextId || task.contextId !== (contextId ?? task.contextId))
    cannotTest("the agent made no task in the context");
  return task;
}

export const listed = check("list.context", "Listing a context gives its tasks and no others", {
  rule: "list-tasks",
  given: madeTask,
  messages: TASKS,
  async run(t): Promise<Listed> {
    const made = [await addTask(t, undefined)];
    const contextId = made[0]?.contextId as string;
    while (made.length < TASKS) made.push(await addTask(t, contextId));
    const page = await list(t, { contextId });
    if (page.tasks.length === 0 && !t.run.settings.headers)
      cannotTest("the agent lists nothing to an anonymous caller");
    demandEqual(idsOf(page.tasks).sort(), idsOf(made).sort(), "the tasks listed");
    return { contextId, tasks: page.tasks, page };
  },
});

function list(t: Tester, { contextId }: Pick<Listed, "contextId">, params: object = {}): Promise<ListTasksResponse> {
  return t.ok("listTasks", { contextId, ...params });
}

/** The ids on this page and those after it, one task a page. */
async function walk(t: Tester, context: Listed, first: ListTasksResponse): Promise<string[]> {
  const ids = idsOf(first.tasks);
  // A server may need one empty page to find that it is done.
  for (let page = first, pages = 1; page.nextPageToken; pages++) {
    demand(pages <= TASKS + 1, "pages that come to an end", `a token after ${pages} pages`);
    page = await list(t, context, { pageSize: 1, pageToken: page.nextPageToken });
    ids.push(...idsOf(page.tasks));
  }
  return ids;
}

function timed({ tasks }: Listed): Task[] {
  return tasks.every(({ status }) => status.timestamp)
    ? tasks
    : notApplicable("the agent's statuses have no timestamps");
}

const paging = [
  check("list.answers", "Listing without a filter succeeds, with at most 50 tasks", {
    rule: "list-page-size",
    async run(t) {
      const { tasks } = await t.ok("listTasks", {});
      demand(tasks.length <= 50, "at most 50 tasks", `${tasks.length} tasks`);
    },
  }),
  check("list.unknown-context", "Listing a context that does not exist gives an empty last page", {
    rule: "list-tasks",
    async run(t) {
      const { tasks, nextPageToken } = await list(t, { contextId: randomUUID() });
      demandEqual({ tasks: idsOf(tasks), nextPageToken }, { tasks: [], nextPageToken: "" }, "the page");
    },
  }),
  listed,
  check("list.order", "Tasks are listed newest first", {
    rule: "list-order",
    given: listed,
    run(_, context) {
      const times = timed(context).map(timeOf);
      demandEqual(
        times,
        times.toSorted((a, b) => b - a),
        "the times of the statuses",
      );
    },
  }),
  check("list.last-page", "A page with every task has no token for another", {
    rule: "list-last-page",
    given: listed,
    run: (_, { page }) => demandEqual(page.nextPageToken, "", "nextPageToken"),
  }),
  check("list.page-size", "A page holds no more tasks than asked, and has a token for the rest", {
    rule: "list-page-size",
    given: listed,
    async run(t, context) {
      const { tasks, nextPageToken } = await list(t, context, { pageSize: 2 });
      demand(tasks.length <= 2 && nextPageToken, "at most 2 tasks, and a token", {
        tasks: tasks.length,
        nextPageToken,
      });
    },
  }),
  check("list.total-size", "The total counts every match, not one page", {
    rule: "list-tasks",
    given: listed,
    async run(t, context) {
      const { totalSize } = await list(t, context, { pageSize: 1 });
      demandEqual(totalSize || notApplicable("the agent gives no total"), TASKS, "totalSize");
    },
  }),
  check("list.walk", "Following the tokens meets each task once, in order", {
    rule: "list-cursor",
    given: listed,
    run: async (t, context) =>
      demandEqual(
        await walk(t, context, await list(t, context, { pageSize: 1 })),
        idsOf(context.tasks),
        "the tasks met",
      ),
  }),
];

const filters = [
  check("list.status", "Filtering by state gives the tasks in that state and no others", {
    rule: "list-tasks",
    given: listed,
    async run(t, context) {
      for (const status of new Set([context.tasks[0]?.status.state, "TASK_STATE_REJECTED"])) {
        const expected = context.tasks.filter((task) => task.status.state === status);
        demandEqual(idsOf((await list(t, context, { status })).tasks), idsOf(expected), `the tasks in ${status}`);
      }
    },
  }),
  check("list.since", "Filtering by time gives the tasks updated at or after it", {
    rule: "list-since",
    given: listed,
    async run(t, context) {
      const since = timeOf(timed(context)[1] as Task);
      const { tasks } = await list(t, context, { statusTimestampAfter: new Date(since).toISOString() });
      demandEqual(idsOf(tasks), idsOf(context.tasks.filter((task) => timeOf(task) >= since)), "the tasks listed");
    },
  }),
  check("list.since-precision", "A time is read with no fraction of a second, and with nine digits of one", {
    rule: "timestamps-read",
    given: listed,
    async run(t, context) {
      const expected = { "2020-01-01T00:00:00Z": timed(context).length, "2999-01-01T00:00:00.123456789Z": 0 };
      for (const [statusTimestampAfter, count] of Object.entries(expected)) {
        const { tasks } = await list(t, context, { statusTimestampAfter });
        demandEqual(tasks.length, count, `the number of tasks since ${statusTimestampAfter}`);
      }
    },
  }),
  check("list.no-artifacts", "Listed tasks have no artifacts field by default", {
    rule: "list-artifacts",
    given: listed,
    run(_, { tasks }) {
      for (const { artifacts } of tasks) demandEqual(artifacts, undefined, "artifacts");
    },
  }),
  check("list.with-artifacts", "Listed tasks have their artifacts when asked", {
    rule: "list-with-artifacts",
    given: listed,
    async run(t, context) {
      const [task] = (await list(t, context, { includeArtifacts: true })).tasks;
      demand(task, "a task", "none");
      demandEqual(contentOf(task.artifacts), contentOf((await t.getTask(task.id)).artifacts), "the artifacts listed");
    },
  }),
  check("list.no-history", "Listing with a history length of zero gives no history", {
    rule: "history-zero",
    given: listed,
    async run(t, context) {
      for (const task of (await list(t, context, { historyLength: 0 })).tasks) demandHistoryAtMost(task, 0);
    },
  }),
];

/** Two paused tasks in a context of their own, the older first. */
async function twoDialogues(t: Tester): Promise<{ contextId: string; older: Task; newer: Task }> {
  const older = await startDialogue(t);
  await tick();
  const newer = await startDialogue(t, { contextId: older.contextId });
  await tick();
  if (timeOf(older) === timeOf(newer)) cannotTest("the agent's clock is too coarse to order the tasks");
  return { contextId: older.contextId ?? "", older, newer };
}

const changes = [
  check("list.stable-cursor", "A task made between two pages does not shift the second", {
    rule: "list-cursor",
    tier: "scripted",
    given: listed,
    messages: 3,
    async run(t) {
      const { contextId, older } = await twoDialogues(t);
      const first = await list(t, { contextId }, { pageSize: 1 });
      await startDialogue(t, { contextId });
      const second = await list(t, { contextId }, { pageSize: 1, pageToken: first.nextPageToken });
      demandEqual(idsOf(second.tasks), [older.id], "the second page");
    },
  }),
  check("list.by-update", "An older task that is updated moves to the front", {
    rule: "list-order",
    tier: "scripted",
    given: listed,
    messages: 3,
    async run(t) {
      const { contextId, older, newer } = await twoDialogues(t);
      await t.ok("sendMessage", { message: nextTurn(t, older, "done") });
      demandEqual(idsOf((await list(t, { contextId })).tasks), [older.id, newer.id], "the order");
    },
  }),
];

export const listChecks = [...paging, ...filters, ...changes];
