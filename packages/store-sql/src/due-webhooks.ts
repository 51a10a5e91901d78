// Finding the webhooks that a claim may take, without reading through the backlog of an origin that it may not.
import type { ClaimOptions } from "@a2a-es/server/store";
import type { Database } from "./database.js";
import { lookupKey } from "./text.js";

/** With no more than this many due, those at the wrong origins are simply passed over. */
const SHORT_QUEUE = 500;
/** The condition of both indexes of the queue. */
const BEHIND = "delivered < wanted";

/** Parts of a query of `a2a_webhooks`, in which $1 is `origins`. */
interface Choice {
  condition: string;
  order: string;
  origins: string[];
}

export async function chooseDue(database: Database, { limit, except, only }: ClaimOptions): Promise<Choice> {
  const { now, isIn } = database.dialect;
  const due = `${BEHIND} AND due_at <= ${now}`;
  const isListed = isIn("origin", "$1");
  const isWanted = only ? isListed : `NOT (${isListed})`;
  const origins = (only?.filter((origin) => !except.includes(origin)) ?? except).map((origin) => lookupKey(origin));
  const oldestFirst = { condition: `${due} AND ${isWanted}`, order: "due_at", origins };
  if (!only && except.length === 0) return oldestFirst;
  const [beyond] = await database.read(
    `SELECT 1 FROM a2a_webhooks WHERE ${due} ORDER BY due_at LIMIT 1 OFFSET ${SHORT_QUEUE}`,
  );
  if (!beyond) return oldestFirst;

  // This steps through the index from each origin to the next, and takes those that have waited longest.
  const waiting = await database.read<{ origin: string }>(
    `WITH RECURSIVE origins (origin) AS (
       SELECT min(origin) FROM a2a_webhooks WHERE ${BEHIND}
       UNION ALL
       SELECT (SELECT min(w.origin) FROM a2a_webhooks w WHERE ${BEHIND} AND w.origin > origins.origin)
       FROM origins WHERE origin IS NOT NULL
     )
     SELECT origin FROM (
       SELECT origin, (
         SELECT due_at FROM a2a_webhooks w WHERE ${BEHIND} AND w.origin >= origins.origin ORDER BY w.origin, due_at LIMIT 1
       ) AS since
       FROM origins WHERE ${isWanted}
     ) AS fronts WHERE since <= ${now} ORDER BY since LIMIT $2`,
    [origins, limit],
  );
  return { condition: `${due} AND ${isListed}`, order: "origin, due_at", origins: waiting.map(({ origin }) => origin) };
}
