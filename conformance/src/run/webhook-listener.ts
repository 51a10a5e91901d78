// The suite's own webhook endpoint, which is the only one that it ever registers.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { parseJson } from "../json.js";
import { type Listening, listen, readText } from "../listen.js";
import type { WebhookOptions } from "../options.js";
import type { Headers } from "../wire/exchange.js";

/** What one webhook keeps of a server that never stops posting. */
const MAX_DELIVERIES = 1000;

export interface Delivery {
  method: string;
  headers: Headers;
  body: string;
  json: unknown;
}

export interface Webhook {
  url: string;
  deliveries: Delivery[];
  /** False when the time runs out first. */
  waitFor(condition: (deliveries: Delivery[]) => boolean, timeoutMs: number): Promise<boolean>;
}

export class WebhookListener {
  readonly #receivers = new Map<string, (delivery: Delivery) => number>();
  #listening: Promise<Listening> | undefined;

  constructor(private readonly options: WebhookOptions = {}) {}

  /** A fresh URL. The first `refusals` deliveries to it are answered with 503. */
  async create({ refusals = 0 } = {}): Promise<Webhook> {
    this.#listening ??= listen((request, response) => this.#receive(request, response), this.options);
    const { url } = await this.#listening;
    const key = randomUUID();
    const deliveries: Delivery[] = [];
    const arrivals = new EventEmitter();
    this.#receivers.set(key, (delivery) => {
      if (deliveries.length < MAX_DELIVERIES) deliveries.push(delivery);
      arrivals.emit("delivery");
      return deliveries.length > refusals ? 204 : 503;
    });
    return {
      url: `${(this.options.url ?? url).replace(/\/+$/, "")}/${key}`,
      deliveries,
      async waitFor(condition, timeoutMs) {
        const signal = AbortSignal.timeout(timeoutMs);
        while (!condition(deliveries) && !signal.aborted) await once(arrivals, "delivery", { signal }).catch(() => {});
        return condition(deliveries);
      },
    };
  }

  async close(): Promise<void> {
    await this.#listening?.then(
      ({ close }) => close(),
      () => {},
    );
  }

  async #receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const receiver = this.#receivers.get(request.url?.split("/").at(-1) ?? "");
    const body = receiver ? await readText(request) : "";
    const delivery = { method: request.method ?? "", headers: request.headers as Headers, body, json: parseJson(body) };
    response.writeHead(receiver?.(delivery) ?? 404).end();
  }
}
