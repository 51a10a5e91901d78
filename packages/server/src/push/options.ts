import { checkWholeNumber, LARGEST_OPTION } from "@a2a-es/core/binding";

export interface WebhookRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal;
}

/** Makes the requests to webhooks. Callers choose the URLs, so a sender must refuse private addresses and redirects. */
export interface WebhookSender {
  /** Why a URL may not be registered, if it may not. */
  refusal(url: string): Promise<string | undefined>;
  /** Makes one POST, and gives the status of its response. */
  send(request: WebhookRequest): Promise<number>;
  close?(): void;
}

export interface DeliveryOptions {
  /** For one request. Default 10 s. */
  timeoutMs?: number;
  /** The wait after a first failure. It doubles with each further one, up to five minutes. Default 1 s. */
  retryMs?: number;
  /** After this many failures in a row, a webhook's waiting events are given up. Default 400, which is about a day. */
  maxAttempts?: number;
  /** Places for deliveries, on each instance. A request that is slow gives up its place after a second. Default 512. */
  concurrency?: number;
  /** Requests under way to one origin, slow ones included. Default 64. */
  concurrencyPerOrigin?: number;
}

export interface PushOptions extends DeliveryOptions {
  sender: WebhookSender;
}

/** A wrong value would stop all delivery without a word. */
export function checkDeliveryOptions(options: DeliveryOptions): void {
  for (const name of ["timeoutMs", "retryMs", "maxAttempts", "concurrency", "concurrencyPerOrigin"] as const) {
    checkWholeNumber(`push.${name}`, options[name] ?? 1, 1, LARGEST_OPTION);
  }
}
