import { randomUUID } from "node:crypto";
import {
  type ClaimOptions,
  type Delivery,
  originOf,
  type Progress,
  type PutOptions,
  type Webhook,
  type WebhookStore,
} from "@a2a-es/server/store";
import type { Database } from "./database.js";
import { chooseDue } from "./due-webhooks.js";
import { lookupKey, toColumn } from "./text.js";

type Row<Shape> = Omit<Shape, "config"> & { config: string };

const DELIVERY = "config, version, delivered, failures, claim";

function parsed<Shape extends Webhook>(row: Row<Shape>): Shape {
  return { ...row, config: JSON.parse(row.config) } as Shape;
}

export class SqlWebhooks implements WebhookStore {
  readonly #listeners = new Set<() => void>();

  constructor(private readonly database: Database) {}

  async put(webhook: Webhook, { limit, withMessage }: PutOptions = {}): Promise<boolean> {
    const { config, version, delivered } = webhook;
    const { now, forShare, otherWebhooks } = this.database.dialect;
    const restarts = withMessage ? "old.config <> excluded.config" : "false";
    const keys = [toColumn(config.taskId), toColumn(config.id)];
    // With the task's row locked, an append comes wholly before this or after it, and "wanted" misses neither.
    const rows = await this.database.write(
      `INSERT INTO a2a_webhooks AS old (task_id, id, delivered, wanted, due_at, version, origin, config)
       SELECT id, $2, $3, length, ${now}, $4, $5, $6 FROM a2a_tasks
       WHERE id = $1 AND coalesce(${otherWebhooks("$1", "$2")} < $7, true) ${forShare}
       ON CONFLICT (task_id, id) DO UPDATE SET
         version = excluded.version, origin = excluded.origin, config = excluded.config, failures = 0,
         delivered = CASE WHEN ${restarts} AND excluded.delivered < old.delivered
           THEN excluded.delivered ELSE old.delivered END,
         claim = CASE WHEN ${restarts} THEN '' ELSE old.claim END,
         due_at = CASE WHEN ${restarts} OR old.claim = '' THEN excluded.due_at ELSE old.due_at END
       RETURNING 1`,
      [...keys, delivered, version, lookupKey(originOf(webhook)), JSON.stringify(config), limit ?? null],
    );
    this.wake();
    return rows.length > 0;
  }

  async list(taskId: string): Promise<Webhook[]> {
    const sql = "SELECT config, version, delivered FROM a2a_webhooks WHERE task_id = $1 ORDER BY id";
    return (await this.database.read<Row<Webhook>>(sql, [toColumn(taskId)])).map(parsed<Webhook>);
  }

  async delete(taskId: string, id: string): Promise<void> {
    await this.database.write("DELETE FROM a2a_webhooks WHERE task_id = $1 AND id = $2", [
      toColumn(taskId),
      toColumn(id),
    ]);
  }

  async claim(options: ClaimOptions): Promise<Delivery[]> {
    const { now, skipLocked } = this.database.dialect;
    const { condition, order, origins } = await chooseDue(this.database, options);
    const rows = await this.database.write<Row<Delivery>>(
      `WITH due AS MATERIALIZED (
         SELECT task_id, id FROM a2a_webhooks WHERE ${condition} ORDER BY ${order} LIMIT $2 ${skipLocked}
       )
       UPDATE a2a_webhooks SET claim = $3, due_at = ${now} + $4
       WHERE (task_id, id) IN (SELECT task_id, id FROM due) RETURNING ${DELIVERY}`,
      [origins, options.limit, randomUUID(), options.holdMs],
    );
    return rows.map(parsed<Delivery>);
  }

  async report({ config, claim }: Delivery, progress: Progress): Promise<Delivery | undefined> {
    const { delivered, failures, holdMs, release } = progress;
    const [row] = await this.database.write<Row<Delivery>>(
      `UPDATE a2a_webhooks SET delivered = $4, failures = $5, due_at = ${this.database.dialect.now} + $6, claim = $7
       WHERE task_id = $1 AND id = $2 AND claim = $3 RETURNING ${DELIVERY}`,
      [toColumn(config.taskId), toColumn(config.id), claim, delivered, failures, holdMs, release ? "" : claim],
    );
    return row && parsed(row);
  }

  onDue(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  wake(): void {
    for (const listener of this.#listeners) listener();
  }
}
