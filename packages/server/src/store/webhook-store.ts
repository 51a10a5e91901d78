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

export interface PutOptions {
  /** The most webhooks that the task may have, however many are put at once. */
  limit?: number;
  /**
   * It came with a message that has just been logged, so a full store has let it in already. If it replaces another
   * config, it also ends that one's claim, and goes back to `delivered` if that one has got further meanwhile.
   */
  withMessage?: boolean;
}

export interface ClaimOptions {
  limit: number;
  /** How long nobody else gets them. A deliverer that dies loses its webhooks after this. */
  holdMs: number;
  /** Leaves out the webhooks at these origins. */
  except: readonly string[];
  /** Leaves out the webhooks at any other origin. */
  only?: readonly string[];
}

export interface Progress extends Pick<Delivery, "delivered" | "failures"> {
  /** How long from now nobody can claim the webhook. */
  holdMs: number;
  /** Ends the claim. */
  release: boolean;
}

/** Each task's webhooks, and the queue of those that have events to be delivered. */
export interface WebhookStore {
  /**
   * Replacing a webhook keeps its place in the log and ends its backoff. False, changing nothing, if the task is missing
   * or at its limit.
   */
  put(webhook: Webhook, options?: PutOptions): Promise<boolean>;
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
