import type { Leases } from "@a2a-es/server/store";
import type { Database } from "./database.js";
import { HEAD, type HeadRow, headOf } from "./task-rows.js";
import { toColumn } from "./text.js";

const URGENT = { urgent: true };

/** "0" is the character after "/", so this range holds exactly the tokens that begin `INSTANCE/`. */
const belongsTo = (instance: string): string => `writer >= ${instance} || '/' AND writer < ${instance} || '0'`;

export function sqlLeases(database: Database, durationMs: number): Leases {
  const { now } = database.dialect;
  // The condition is that of the index of running tasks.
  const running = `SELECT ${HEAD} FROM a2a_tasks WHERE writer <> ''`;
  return {
    durationMs,
    async renew(instance) {
      const sql = `INSERT INTO a2a_instances VALUES ($1, ${now} + $2)
        ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at`;
      await database.write(sql, [toColumn(instance), durationMs], URGENT);
    },
    async resign(instance) {
      await database.write("DELETE FROM a2a_instances WHERE id = $1", [toColumn(instance)], URGENT);
    },
    async orphans() {
      const lease = `SELECT 1 FROM a2a_instances i WHERE i.expires_at > ${now} AND ${belongsTo("i.id")}`;
      return (await database.read<HeadRow>(`${running} AND NOT EXISTS (${lease})`)).map(headOf);
    },
    async heldBy(instance) {
      return (await database.read<HeadRow>(`${running} AND ${belongsTo("$1")}`, [toColumn(instance)])).map(headOf);
    },
  };
}
