// A group of writes as one statement: one round trip, one flush, and no lock held while the client thinks.
import { ADVANCE, CREATE, type HeadStatement, type LogWrite } from "./task-rows.js";

const MAX_GROUP_BYTES = 4 * 1024 * 1024;
const MAX_GROUP_WRITES = 1000;

/** A statement can change a row only once, so a task's second write waits for the next group. */
export function groupAdmitter(): (write: LogWrite) => boolean {
  const seen = new Set<string>();
  let bytes = 0;
  return ({ id, events }) => {
    if (seen.has(id) || seen.size >= MAX_GROUP_WRITES || bytes >= MAX_GROUP_BYTES) return false;
    seen.add(id);
    for (const { body } of events) bytes += body.length;
    return true;
  };
}

export function groupStatement(writes: LogWrite[]): { sql: string; parameters: unknown[] } {
  const parameters: unknown[] = [];
  const column = <Row>(rows: Row[], type: string, cell: (row: Row) => unknown): string =>
    `$${parameters.push(rows.map(cell))}::${type}[]`;
  // Instances that lock their rows in the same order seldom deadlock.
  const sorted = writes.toSorted((a, b) => (a.id < b.id ? -1 : 1));

  const step = (statement: HeadStatement, name: string): { name: string; sql: string }[] => {
    const own = sorted.filter((write) => write.statement === statement);
    if (own.length === 0) return [];
    const columns = Object.values(statement.inputs).map((type, index) =>
      column(own, type, ({ values }) => values[index]),
    );
    const source = `unnest(${columns.join(", ")}) AS inputs (${Object.keys(statement.inputs).join(", ")})`;
    return [{ name, sql: `${name} AS (${statement.sql(source)})` }];
  };
  const steps = [...step(CREATE, "created"), ...step(ADVANCE, "advanced")];

  const events = writes.flatMap(({ id, events }) =>
    events.map(({ artifact, body }, index) => ({ id, artifact, body, fromEnd: events.length - 1 - index })),
  );
  // JSON has no bare line break, and joining the bodies spares escaping each as an array's element.
  const bodies = events.map(({ body }) => body).join("\n");
  const eventColumns = [
    column(events, "text", ({ id }) => id),
    column(events, "integer", ({ fromEnd }) => fromEnd),
    column(events, "integer", ({ artifact }) => artifact),
    `string_to_array($${parameters.push(bodies)}, chr(10))`,
  ];
  const sql = `
    WITH ${steps.map((each) => each.sql).join(", ")},
    heads AS (${steps.map(({ name }) => `SELECT * FROM ${name}`).join(" UNION ALL ")}),
    logged AS (
      INSERT INTO a2a_events
      SELECT id, length - from_end, artifact, octet_length(body), body
      FROM unnest(${eventColumns.join(", ")}) AS events (task, from_end, artifact, body) JOIN heads ON id = task
    )
    SELECT * FROM heads`;
  return { sql, parameters };
}
