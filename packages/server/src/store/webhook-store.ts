import type { TaskPushNotificationConfig } from "@a2a-es/core";

export interface Webhook {
  config: TaskPushNotificationConfig & { id: string; taskId: string };
  /** The protocol version that it was registered in, and gets its payloads in. */
  version: string;
  /** The number of the last event that it needs no delivery of. */
  delivered: number;
}

/** A webhook that is behind its task's log, in the hands of one deliverer. */
export interface Delivery extends Webhook {
  /** Attempts that have failed in a row. */
  failures: number;
  /** Tells this hold on the webhook from any later one. */
  claim: string;
}

export interface ClaimOptions {
  limit: number;
  /** How long nobody else gets them. A deliverer that dies loses its webhooks after this. */
  holdMs: number;
  /** Leaves out the webhooks at these origins. */
  except: readonly string[];
}

export interface Progress extends Pick<Delivery, "delivered" | "failures"> {
  /** How long from now nobody can claim the webhook. */
  holdMs: number;
  /** Ends the claim. */
  release: boolean;
}

/** Each task's webhooks, and the queue of those that have events to be delivered. */
export interface WebhookStore {
  /** Replacing a webhook keeps its place in the log and ends its backoff. It does nothing for a missing task. */
  put(webhook: Webhook): Promise<void>;
  /** Ordered by id. */
  list(taskId: string): Promise<Webhook[]>;
  delete(taskId: string, id: string): Promise<void>;
  /** Takes webhooks that are behind and not on hold. */
  claim(options: ClaimOptions): Promise<Delivery[]>;
  /** Gives the webhook as it is now; or undefined, changing nothing, if it was deleted or claimed again. */
  report(delivery: Delivery, progress: Progress): Promise<Delivery | undefined>;
  /** Calls `listener` whenever there may be something to claim, until the function returned is called. */
  onDue(listener: () => void): () => void;
}

export function originOf({ config }: Webhook): string {
  return new URL(config.url).origin;
}
