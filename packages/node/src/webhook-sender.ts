import http from "node:http";
import https from "node:https";
import type { WebhookRequest, WebhookSender } from "@a2a-es/server";
import { type GuardOptions, outboundGuard } from "./outbound-guard.js";

/** Nothing in an answer is used but its status. A short one is read to its end so that the connection can be kept. */
const MAX_ANSWER_BYTES = 64 * 1024;
/** Shorter than the 5 s after which many servers close an idle connection, so that a request never races the close. */
const IDLE_MS = 4000;

/**
 * Posts to webhooks at public addresses, and at those in `allow`. It follows no redirect. `serve` makes one by itself;
 * this is for `createServer`.
 *
 * ```ts
 * createServer(hello, { store, publicUrl, push: { sender: webhookSender() } });
 * ```
 */
export function webhookSender(options?: GuardOptions): WebhookSender {
  const guard = outboundGuard(options);
  // Pools of its own: a shared one could hold a connection that the guard never saw.
  const plain = new http.Agent({ keepAlive: true, timeout: IDLE_MS });
  const secure = new https.Agent({ keepAlive: true, timeout: IDLE_MS });

  function send({ url, headers, body, signal }: WebhookRequest): Promise<number> {
    return new Promise((resolve, reject) => {
      const [client, agent] = new URL(url).protocol === "https:" ? [https, secure] : [http, plain];
      const request = client.request(url, { method: "POST", headers, agent, signal, lookup: guard.lookupFor(url) });
      // An answer that switches protocols gives neither a response nor an error, and no signal can end it.
      const unanswered = (): void => reject(new Error("The connection closed without an answer"));
      request.on("close", unanswered);
      request.on("error", reject).on("response", (response) => {
        let bytes = 0;
        const done = (): void => resolve(response.statusCode as number);
        response.on("data", (chunk: Buffer) => {
          bytes += chunk.length;
          if (bytes > MAX_ANSWER_BYTES) response.destroy();
        });
        request.off("close", unanswered).off("error", reject).on("error", done);
        response.on("error", done).on("close", done);
      });
      request.end(body);
    });
  }

  return {
    refusal: guard.refusal,
    send,
    close() {
      plain.destroy();
      secure.destroy();
    },
  };
}
