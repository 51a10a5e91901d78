// Reading tasks: heads, stretches of a log, snapshots and lists.
import { TaskFolder, type TaskView } from "@a2a-es/core";
import type { Slice, Snapshot, TaskHead, TaskPage, TaskQuery } from "@a2a-es/server/store";
import type { Database, Parameter } from "./database.js";
import { HEAD, type HeadRow, headOf } from "./task-rows.js";
import { lookupKey, toColumn } from "./text.js";

/** A read stops at the event that passes this, so that a slow reader of large events holds few. */
const MAX_READ_BYTES = 1024 * 1024;

export async function readHead(database: Database, id: string): Promise<TaskHead | undefined> {
  const [row] = await database.read<HeadRow>(`SELECT ${HEAD} FROM a2a_tasks WHERE id = $1`, [toColumn(id)]);
  return row && headOf(row);
}

export async function readSlice(
  database: Database,
  id: string,
  after: number,
  limit: number,
): Promise<Slice | undefined> {
  const head = await readHead(database, id);
  if (!head || after >= head.length) return head && { head, events: [] };
  const rows = await database.read<{ body: string }>(
    `SELECT body FROM a2a_events WHERE task_id = $1 AND number > $2 AND number <= (
       SELECT max(number) FROM (
         SELECT number, sum(size) OVER (ORDER BY number) - size AS bytes_before
         FROM a2a_events WHERE task_id = $1 AND number > $2 AND number <= $3
       ) AS sizes WHERE bytes_before < ${MAX_READ_BYTES}
     ) ORDER BY number`,
    [toColumn(id), after, Math.min(after + limit, head.length)],
  );
  // It can have been deleted in between.
  return rows.length > 0 ? { head, events: rows.map(({ body }) => JSON.parse(body)) } : undefined;
}

/** One statement, in which the head comes with the first event. */
export async function readSnapshot(database: Database, id: string, view: TaskView): Promise<Snapshot | undefined> {
  const rows = await database.read<HeadRow & { body: string }>(
    `SELECT ${HEAD}, body FROM a2a_events LEFT JOIN a2a_tasks ON number = 1 AND id = $1
     WHERE task_id = $1 ${within(view)} ORDER BY number`,
    [toColumn(id)],
  );
  const folder = new TaskFolder();
  for (const { body } of rows) folder.add(JSON.parse(body));
  const task = folder.snapshot(view);
  return task && { head: headOf(rows[0] as HeadRow), task };
}

function within({ artifacts }: TaskView): string {
  return artifacts === false ? "AND artifact = 0" : "";
}

/** Folds each task's log up to its head. A task that has been deleted meanwhile is left out. */
async function snapshotsOf(database: Database, heads: TaskHead[], view: TaskView): Promise<Snapshot[]> {
  if (heads.length === 0) return [];
  const folds = new Map(heads.map((head) => [toColumn(head.id), { head, folder: new TaskFolder() }]));
  const rows = await database.read<{ task_id: string; number: number; body: string }>(
    `SELECT task_id, number, body FROM a2a_events
     WHERE ${database.dialect.isIn("task_id", "$1")} ${within(view)}
     ORDER BY task_id, number`,
    [[...folds.keys()]],
  );
  for (const { task_id, number, body } of rows) {
    const fold = folds.get(task_id);
    if (fold && number <= fold.head.length) fold.folder.add(JSON.parse(body));
  }
  return [...folds.values()].flatMap(({ head, folder }) => {
    const task = folder.snapshot(view);
    return task ? [{ head, task }] : [];
  });
}

export async function listTasks(database: Database, query: TaskQuery): Promise<TaskPage> {
  const { tenant, owner, contextId, state, since, after, limit, view } = query;
  const parameters: Parameter[] = [];
  const bind = (value: Parameter): string => `$${parameters.push(value)}`;
  const inContext = contextId !== undefined;
  const filters = [
    inContext ? `context = ${bind(lookupKey(tenant, owner, contextId))}` : `scope = ${bind(lookupKey(tenant, owner))}`,
  ];
  if (state) filters.push(`state = ${bind(state)}`);
  if (since !== undefined) filters.push(`updated_at >= ${bind(since)}`);
  const total =
    inContext || since !== undefined
      ? "count(*) AS total FROM a2a_tasks"
      : "CAST(sum(tasks) AS bigint) AS total FROM a2a_counts";
  const counting = database.read<{ total: number | null }>(`SELECT ${total} WHERE ${filters.join(" AND ")}`, [
    ...parameters,
  ]);

  if (after) filters.push(`(updated_at, id) < (${bind(after.updatedAt)}, ${bind(toColumn(after.id))})`);
  const paging = database.read<HeadRow>(
    `SELECT ${HEAD} FROM a2a_tasks WHERE ${filters.join(" AND ")} ORDER BY updated_at DESC, id DESC LIMIT ${bind(limit + 1)}`,
    parameters,
  );
  const [[counted], rows] = await Promise.all([counting, paging]);
  const tasks = await snapshotsOf(database, rows.slice(0, limit).map(headOf), view);
  return { tasks, total: counted?.total ?? 0, more: rows.length > limit };
}
