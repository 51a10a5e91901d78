import type { Logger } from "@a2a-es/core";
import { checkWholeNumber, LARGEST_OPTION } from "@a2a-es/core/binding";

export interface SqlStoreOptions {
  /** Deletes each task this long after it has ended. By default nothing is deleted. */
  retentionMs?: number;
  /** An instance that is silent for this long loses its running tasks. Default 10 s. */
  leaseMs?: number;
  /** How often to look for other instances' changes, and for webhooks that are due. Default 1 s. */
  pollMs?: number;
  /** How long to wait for the database before a call is UNAVAILABLE. Default 5 s. */
  timeoutMs?: number;
  /** Default `console`. */
  logger?: Logger;
}

export interface PostgresOptions extends SqlStoreOptions {
  /** Connections for queries. Each instance opens up to three more: for its log, its lease and LISTEN. Default 8. */
  poolSize?: number;
  /** Where to LISTEN, if the main URL is that of a pooler in transaction mode. False relies on polling alone. */
  listenUrl?: string | false;
}

export const DEFAULT_TIMEOUT_MS = 5000;

export function checkOptions({ retentionMs, leaseMs, pollMs, timeoutMs, poolSize }: PostgresOptions): void {
  checkWholeNumber("retentionMs", retentionMs, 0, Number.MAX_SAFE_INTEGER);
  for (const [name, value] of Object.entries({ leaseMs, pollMs, timeoutMs, poolSize }))
    checkWholeNumber(name, value, 1, LARGEST_OPTION);
}
