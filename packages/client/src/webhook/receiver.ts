import { A2AError, type StreamResponse, type TaskPushNotificationConfig } from "@a2a-es/core";
import { ERRORS } from "@a2a-es/core/binding";
import { type Notification, readNotification, type WebhookSecrets } from "./read-notification.js";

/** How many tasks' latest event ids are remembered. */
const REMEMBERED_TASKS = 10_000;

export interface WebhookReceiverOptions extends WebhookSecrets {
  /** Events from any other task are refused (section 4.3.3). Default: the secrets are proof enough. */
  expects?(taskId: string | undefined): boolean | Promise<boolean>;
  /** With this many events unread, agents are told to try again later. Default 1,000. */
  maxUnread?: number;
}

/** The parts of `node:http`'s request and response that the receiver uses. */
interface NodeRequest extends AsyncIterable<Uint8Array> {
  method?: string;
  headers: Record<string, string | string[] | undefined>;
}
interface NodeResponse {
  writeHead(status: number, headers: Record<string, string>): { end(body: string): unknown };
}

/** Iterate it for the events, in the order of their arrival and without repeats. */
export interface WebhookReceiver extends AsyncIterable<StreamResponse> {
  /** What to register with an agent, given the URL at which it reaches this receiver. */
  config(url: string): TaskPushNotificationConfig;
  /** For hosts that speak `Request` and `Response`. */
  fetch(request: Request): Promise<Response>;
  /** For `node:http`, or a framework's route that has no body parser. */
  listener(request: NodeRequest, response: NodeResponse): Promise<void>;
  /** Takes no more events. Loops end once they have had those that were taken. */
  close(): void;
}

/**
 * Receives push notifications. Unless it is given a token or credentials, it makes up a token.
 *
 * ```ts
 * const receiver = webhookReceiver();
 * http.createServer(receiver.listener).listen(4000);
 * await remote.send("hi", { taskPushNotificationConfig: receiver.config("https://me.example/hook") });
 * for await (const event of receiver) console.log(event);
 * ```
 */
export function webhookReceiver(options: WebhookReceiverOptions = {}): WebhookReceiver {
  const { authentication, expects, maxUnread = 1000 } = options;
  const token = options.token || (authentication?.credentials ? undefined : crypto.randomUUID());
  const unread: StreamResponse[] = [];
  const latestIds = new Map<string | undefined, number>();
  const waiting: (() => void)[] = [];
  let closed = false;

  function take({ event, taskId, eventId }: Notification): void {
    if (eventId !== undefined && eventId <= (latestIds.get(taskId) ?? 0)) return;
    if (closed || unread.length >= maxUnread) throw new A2AError("UNAVAILABLE", "The receiver takes no events now");
    latestIds.delete(taskId);
    if (eventId !== undefined) latestIds.set(taskId, eventId);
    if (latestIds.size > REMEMBERED_TASKS) latestIds.delete(latestIds.keys().next().value);
    unread.push(event);
    waiting.shift()?.();
  }

  async function fetch(request: Request): Promise<Response> {
    if (request.method !== "POST")
      return new Response("A webhook takes POST", { status: 405, headers: { allow: "POST" } });
    try {
      const notification = await readNotification(request, { ...options, token });
      if (expects && !(await expects(notification.taskId)))
        throw new A2AError("TASK_NOT_FOUND", "The task is not expected");
      take(notification);
      return new Response(null, { status: 204 });
    } catch (error) {
      if (error instanceof A2AError) return new Response(error.message, { status: ERRORS[error.code].http });
      throw error;
    }
  }

  async function listener(source: NodeRequest, target: NodeResponse): Promise<void> {
    const headers = Object.entries(source.headers).filter(([name]) => !name.startsWith(":"));
    // Anything but a POST is refused alike, and `Request` will not take every method.
    const init = source.method === "POST" ? { method: "POST", headers, body: source, duplex: "half" } : {};
    const answer = async (): Promise<Response> => fetch(new Request("http://webhook", init as RequestInit));
    const response = await answer().catch(
      // Nobody awaits a listener, so a body that broke off, or was read already, must not become an unhandled rejection.
      () => new Response("The event could not be taken", { status: 500 }),
    );
    target.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  }

  return {
    config: (url) => ({ url, token, authentication }),
    fetch,
    listener,
    close() {
      closed = true;
      for (const wake of waiting.splice(0)) wake();
    },
    async *[Symbol.asyncIterator]() {
      while (unread.length > 0 || !closed) {
        const event = unread.shift();
        if (event) yield event;
        else await new Promise<void>((resolve) => waiting.push(resolve));
      }
    },
  };
}
