// Deletes what has had its time, a little at a go so that other writes get in between.
import type { Database, Parameter } from "./database.js";
import { TERMINAL } from "./task-rows.js";

const BATCH = 200;

export async function dropExpired(database: Database): Promise<void> {
  const { now, nextChange } = database.dialect;
  // The expiry is tested twice, as a record may be written again after it was chosen.
  const expired = (kind: string): string => `expires_at <= ${now} AND (collection, key) IN (
    SELECT collection, key FROM a2a_records WHERE expires_at <= ${now} AND ${kind} LIMIT ${BATCH})`;
  await repeat(database, `DELETE FROM a2a_records WHERE ${expired("change = 0")}`);
  const marked = `value = NULL, expires_at = NULL, change = ${nextChange("a2a_records.collection")}`;
  await repeat(database, `UPDATE a2a_records SET ${marked} WHERE ${expired("change <> 0")}`);
  await database.write(`DELETE FROM a2a_instances WHERE expires_at <= ${now}`);
}

/** Deletes the tasks that ended more than `retentionMs` ago, except those whose webhooks are still owed events. */
export function dropFinished(database: Database, retentionMs: number): Promise<void> {
  // Going by scope and state uses the lists' index, so retention needs none of its own.
  const sql = `DELETE FROM a2a_tasks WHERE id IN (
    SELECT t.id FROM (SELECT DISTINCT scope, state FROM a2a_counts WHERE state IN ${TERMINAL}) AS kinds
    CROSS JOIN a2a_tasks t
    WHERE t.scope = kinds.scope AND t.state = kinds.state AND t.updated_at < $1
      AND NOT EXISTS (SELECT 1 FROM a2a_webhooks w WHERE w.task_id = t.id AND w.delivered < w.wanted)
    LIMIT ${BATCH})`;
  return repeat(database, sql, [Math.max(0, Math.floor(Date.now() - retentionMs)) * 1000]);
}

async function repeat(database: Database, sql: string, parameters?: Parameter[]): Promise<void> {
  for (let done = BATCH; done === BATCH; ) done = (await database.write(`${sql} RETURNING 1`, parameters)).length;
}
