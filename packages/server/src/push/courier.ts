import type { Logger } from "@a2a-es/core";
import type { TaskStore } from "../store/task-store.js";
import { type Delivery, originOf, type Progress } from "../store/webhook-store.js";
import { headersOf, type Notification, nextNotifications } from "./notifications.js";
import type { PushOptions } from "./options.js";
import { TURN_MS } from "./places.js";

const LONGEST_RETRY_MS = 300_000;
/** The time that a deliverer has, beyond a request's own, to say how it went. */
const REPORT_MS = 5000;
const TOO_LARGE = 413;

/** Takes a claimed webhook's events to it, one request at a time. */
export class Courier {
  /** How long a claim lasts without a report. */
  readonly holdMs: number;
  readonly #options: Required<Pick<PushOptions, "sender" | "timeoutMs" | "retryMs" | "maxAttempts">>;
  readonly #requests = new Set<AbortController>();
  #stopped = false;

  constructor(
    private readonly store: TaskStore,
    private readonly logger: Logger,
    { sender, timeoutMs = 10_000, retryMs = 1000, maxAttempts = 400 }: PushOptions,
  ) {
    this.#options = { sender, timeoutMs, retryMs, maxAttempts };
    this.holdMs = timeoutMs + REPORT_MS;
  }

  /** Delivers for one turn, and lets go of the webhook. True if it went to its end without a failure. */
  async deliver(claimed: Delivery): Promise<boolean> {
    const { webhooks } = this.store;
    const turnEnd = performance.now() + TURN_MS;
    const notifications = await nextNotifications(this.store, claimed);
    let delivery = claimed;
    for (const notification of notifications) {
      const problem = await this.#post(delivery, notification);
      if (problem && this.#stopped) break;
      if (problem) {
        await webhooks.report(delivery, await this.#afterFailure(delivery, problem));
        return false;
      }
      const release = notification === notifications.at(-1) || performance.now() >= turnEnd;
      const progress = { delivered: notification.position, failures: 0, holdMs: release ? 0 : this.holdMs, release };
      // Each report also finds out whether the webhook has been deleted or changed.
      const latest = await webhooks.report(delivery, progress);
      if (!latest || release) return true;
      delivery = latest;
      if (delivery.version !== claimed.version) break;
    }
    const { delivered, failures } = delivery;
    await webhooks.report(delivery, { delivered, failures, holdMs: 0, release: true });
    return false;
  }

  /** Breaks off the requests under way. Their events stay undelivered. */
  stop(): void {
    this.#stopped = true;
    for (const request of this.#requests) request.abort();
    this.#options.sender.close?.();
  }

  /** Gives what went wrong, if the event has to be sent again. */
  async #post(delivery: Delivery, { position, payload }: Notification): Promise<string | undefined> {
    if (this.#stopped) return "the server is shutting down";
    if (!payload) return undefined;
    const { sender, timeoutMs } = this.#options;
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(), timeoutMs);
    this.#requests.add(request);
    try {
      const { url } = delivery.config;
      const headers = headersOf(delivery, position);
      const status = await sender.send({ url, headers, body: JSON.stringify(payload), signal: request.signal });
      // Sending it again cannot help, and would keep back the events after it.
      if (status === TOO_LARGE)
        this.#warn("A webhook refused an event as too large, so it is skipped", delivery, { position });
      return (status >= 200 && status < 300) || status === TOO_LARGE ? undefined : `HTTP ${status}`;
    } catch (error) {
      return request.signal.aborted ? `no answer in ${timeoutMs} ms` : String(error);
    } finally {
      clearTimeout(timer);
      this.#requests.delete(request);
    }
  }

  async #afterFailure(delivery: Delivery, problem: string): Promise<Progress> {
    const { retryMs, maxAttempts } = this.#options;
    const failures = delivery.failures + 1;
    if (failures >= maxAttempts) {
      this.#warn("A webhook kept failing, so its waiting events are given up", delivery, { problem, failures });
      const head = await this.store.head(delivery.config.taskId);
      return { delivered: head?.length ?? delivery.delivered, failures: 0, holdMs: 0, release: true };
    }
    if (failures === 1) this.#warn("A webhook failed, and will be tried again", delivery, { problem });
    const backoff = Math.min(retryMs * 2 ** (failures - 1), LONGEST_RETRY_MS);
    const holdMs = Math.ceil(backoff * (0.5 + Math.random() / 2));
    return { delivered: delivery.delivered, failures, holdMs, release: true };
  }

  /** Only the origin is logged, as the rest of a webhook's URL is often its secret. */
  #warn(message: string, delivery: Delivery, fields: Record<string, unknown>): void {
    this.logger.warn(message, { taskId: delivery.config.taskId, origin: originOf(delivery), ...fields });
  }
}
