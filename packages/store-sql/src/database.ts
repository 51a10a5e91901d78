// What differs between SQLite and PostgreSQL. All other SQL is written once, with parameters as $1, $2 and so on.
import { A2AError } from "@a2a-es/core";
import type { HeadRow, LogWrite } from "./task-rows.js";

export type Parameter = string | number | null | readonly string[];

export interface Dialect {
  /** The database's time, in milliseconds since 1970. */
  now: string;
  /** Tests a column against a parameter that is a list. */
  isIn(column: string, list: string): string;
  /** The number for a collection's next change. Numbers must become visible in their order. */
  nextChange(collection: string): string;
  /** Counts a task's webhooks but for one. The count must hold until the statement is committed. */
  otherWebhooks(task: string, webhook: string): string;
  /** Ends a SELECT whose rows must not change until the statement is committed. */
  forShare: string;
  /** Ends a SELECT whose rows are about to be changed, passing over any that someone else is changing. */
  skipLocked: string;
}

/** Every write is one atomic step, durable when it resolves. None holds a lock while it waits for this process. */
export interface Database {
  readonly dialect: Dialect;
  read<Row>(sql: string, parameters?: Parameter[]): Promise<Row[]>;
  /** An urgent write does not queue behind callers' queries. */
  write<Row>(sql: string, parameters?: Parameter[], options?: { urgent: boolean }): Promise<Row[]>;
  /** Creates or advances a task and logs its events. Undefined when the change is refused. */
  log(write: LogWrite): Promise<HeadRow | undefined>;
  /** Hears which tasks other instances have changed. It may miss any. */
  onNews?(listener: (ids: string[]) => void): void;
  close(): Promise<void>;
}

export function outage(cause: unknown): A2AError {
  return new A2AError("UNAVAILABLE", "The task store is unavailable", { retryAfterMs: 1000, cause });
}
