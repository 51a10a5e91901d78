// Tasks and events as rows, and the two statements that write a task's head.
import type { StreamResponse, TaskState } from "@a2a-es/core";
import type { Append, TaskHead } from "@a2a-es/server/store";
import { fromColumn, lookupKey, toColumn } from "./text.js";

export const TERMINAL = "('TASK_STATE_COMPLETED', 'TASK_STATE_FAILED', 'TASK_STATE_CANCELED', 'TASK_STATE_REJECTED')";

export interface HeadRow {
  id: string;
  /** The tenant, the owner and the context's id, as JSON. */
  names: string;
  state: TaskState;
  updated_at: number;
  length: number;
  /** Empty for none. */
  writer: string;
  listening: number;
  /** Counts the changes, including those that log no event. */
  revision: number;
  /** After a write: 1 if the task has webhooks. */
  hooked?: number | null;
}

export const HEAD = "id, names, state, updated_at, length, writer, listening, revision";

export function headOf(row: HeadRow): TaskHead {
  const [tenant, owner, contextId] = JSON.parse(row.names);
  return {
    id: fromColumn(row.id),
    contextId,
    tenant,
    owner,
    state: row.state,
    updatedAt: row.updated_at,
    length: row.length,
    writer: row.writer === "" ? null : fromColumn(row.writer),
    listening: row.listening === 1,
  };
}

export interface HeadStatement {
  /** The SQL type of each input. */
  inputs: Record<string, "text" | "integer" | "bigint">;
  /** `source` is a table of the inputs. It gives the heads that it wrote. */
  sql(source: string): string;
}

export const CREATE: HeadStatement = {
  inputs: {
    task: "text",
    scope: "text",
    context: "text",
    names: "text",
    state: "text",
    updated_at: "bigint",
    length: "integer",
    writer: "text",
    listening: "integer",
  },
  sql: (source) => `
    INSERT INTO a2a_tasks (id, scope, context, names, state, updated_at, length, writer, listening)
    SELECT * FROM ${source} WHERE true
    ON CONFLICT DO NOTHING
    RETURNING ${HEAD}, 0 AS hooked`,
};

/** The rule of `advance` in @a2a-es/server/store. A null input expects nothing, or sets nothing. */
export const ADVANCE: HeadStatement = {
  inputs: {
    task: "text",
    added: "integer",
    if_writer: "text",
    if_listening: "integer",
    if_length: "integer",
    new_state: "text",
    new_updated_at: "bigint",
    new_writer: "text",
    new_listening: "integer",
  },
  sql: (source) => `
    UPDATE a2a_tasks SET
      state = coalesce(new_state, state),
      updated_at = coalesce(new_updated_at, updated_at),
      writer = coalesce(new_writer, writer),
      listening = coalesce(new_listening, listening),
      length = length + added,
      revision = revision + 1
    FROM ${source}
    WHERE id = task AND state NOT IN ${TERMINAL}
      AND writer = coalesce(if_writer, writer)
      AND listening = coalesce(if_listening, listening)
      AND length = coalesce(if_length, length)
    RETURNING ${HEAD}, (SELECT 1 FROM a2a_webhooks w WHERE w.task_id = a2a_tasks.id LIMIT 1) AS hooked`,
};

interface EventRow {
  /** 1 for an event that only a task's artifacts depend on. */
  artifact: number;
  body: string;
}

export interface LogWrite {
  id: string;
  statement: HeadStatement;
  /** In the order of the statement's inputs. */
  values: (string | number | null)[];
  /** They end at the new head's length. */
  events: EventRow[];
}

export function creation(head: TaskHead, events: StreamResponse[]): LogWrite {
  const { tenant, owner, contextId, state, updatedAt, length, writer, listening } = head;
  const id = toColumn(head.id);
  const keys = [lookupKey(tenant, owner), lookupKey(tenant, owner, contextId)];
  const names = JSON.stringify([tenant, owner, contextId]);
  const values = [id, ...keys, names, state, updatedAt, length, writerColumn(writer), flag(listening)];
  return { id, statement: CREATE, values, events: events.map(eventRow) };
}

export function advancement(taskId: string, { events, expect, set }: Append): LogWrite {
  const id = toColumn(taskId);
  const expected = [writerColumn(expect.writer), flag(expect.listening), expect.length ?? null];
  const changed = [set.state ?? null, set.updatedAt ?? null, writerColumn(set.writer), flag(set.listening)];
  return { id, statement: ADVANCE, values: [id, events.length, ...expected, ...changed], events: events.map(eventRow) };
}

/** `JSON.stringify` escapes NUL, line breaks and lone surrogates, so any text column can hold what it gives. */
function eventRow(event: StreamResponse): EventRow {
  return { artifact: event.artifactUpdate ? 1 : 0, body: JSON.stringify(event) };
}

function writerColumn(writer: string | null | undefined): string | null {
  return writer === undefined ? null : toColumn(writer ?? "");
}

function flag(value: boolean | undefined): number | null {
  return value === undefined ? null : Number(value);
}
