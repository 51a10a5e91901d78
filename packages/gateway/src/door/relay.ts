// Webhooks go through the gateway. The agent is given a secret URL here in place of the caller's, and what it posts is
// passed on: through the guard, in the caller's version and with the caller's context id.
import { taskToV03 } from "@a2a-es/compat-v03";
import { A2AError, type StreamResponse, type Task, type TaskPushNotificationConfig } from "@a2a-es/core";
import { asParams, type HttpRequest, type HttpResponse, isObject, parseJson, readJsonText } from "@a2a-es/core/binding";
import type { Records, TaskStore, WebhookSender } from "@a2a-es/server";
import { checkWebhook, headersOf } from "@a2a-es/server/proxy";
import type { Scope } from "@a2a-es/server/store";
import { readStreamResponse } from "@a2a-es/types";
import { digest } from "../node/digest.js";
import { restoreContext } from "./aliases.js";
import { type Backstage, forward, type Visit } from "./backstage.js";
import type { Route } from "./ledger.js";

/** From when it was made or last used. */
const KEPT = { ttlMs: 30 * 24 * 3600 * 1000 };
const RENEW_AFTER_MS = 24 * 3600 * 1000;
const SEND_TIMEOUT_MS = 10_000;

type Target = Pick<TaskPushNotificationConfig, "url" | "token" | "authentication">;

interface Hook {
  target: Target;
  version: string;
  scope: Scope;
  route: Route;
  contextId?: string;
}

export interface RelaySetup {
  store: TaskStore;
  sender: WebhookSender;
  maxMessageBytes: number;
  /** What each secret is appended to. */
  baseUrl(): string;
}

export class Relay {
  readonly #hooks: Records<Hook>;
  #salt: string | undefined;

  constructor(private readonly setup: RelaySetup) {
    this.#hooks = setup.store.records("gateway.hooks");
  }

  /** Gives the config for the agent. The same request gives the same one, as an idempotency key needs. */
  async open(
    { scope, context }: Visit,
    { route, contextId }: Pick<Hook, "route" | "contextId">,
    config: TaskPushNotificationConfig,
    path = "",
  ): Promise<{ config: TaskPushNotificationConfig; secret: string }> {
    await checkWebhook({ sender: this.setup.sender }, config, path);
    const { url, token, authentication, tenant: _, ...rest } = config;
    const hook = { target: { url, token, authentication }, version: context.version ?? "1.0", scope, route, contextId };
    const secret = digest(await this.#sharedSalt(), hook);
    await this.#hooks.put(secret, hook, KEPT);
    return { config: { ...rest, url: this.setup.baseUrl() + secret }, secret };
  }

  /** The caller's config, from the agent's. Undefined for one that the caller did not make here. */
  async restore({ scope }: Visit, config: TaskPushNotificationConfig): Promise<TaskPushNotificationConfig | undefined> {
    const hook = (await this.#hooks.get(config.url.slice(config.url.lastIndexOf("/") + 1)))?.value;
    return hook?.scope.owner === scope.owner ? { id: config.id, taskId: config.taskId, ...hook.target } : undefined;
  }

  /** Answers with the webhook's own status, so that the agent retries as it would without a gateway. */
  async receive(backstage: Backstage, request: HttpRequest, secret: string): Promise<HttpResponse> {
    const record = request.method === "POST" ? await this.#hooks.get(secret) : undefined;
    if (!record) throw new A2AError("METHOD_NOT_FOUND", "There is no such webhook");
    const hook = record.value;
    if ((record.expiresAt ?? 0) < Date.now() + KEPT.ttlMs - RENEW_AFTER_MS) await this.#hooks.put(secret, hook, KEPT);
    const posted = parseJson(await readJsonText(request, {}, this.setup.maxMessageBytes));
    const payload = await payloadOf({ ...backstage, scope: hook.scope, context: {} }, hook, posted);

    const config = { id: "", taskId: "", ...hook.target };
    const headers = headersOf({ config, version: hook.version, delivered: 0 }, 0);
    // Only the agent can number its events.
    const eventId = request.header("x-a2a-event-id");
    if (eventId) headers["x-a2a-event-id"] = eventId;
    else delete headers["x-a2a-event-id"];
    const signal = AbortSignal.timeout(SEND_TIMEOUT_MS);
    const sent = this.setup.sender.send({ url: hook.target.url, headers, body: JSON.stringify(payload), signal });
    return { status: await sent.catch(() => 502), headers: {} };
  }

  /** Keeps a caller from working out its own hook's URL, and posting there as the agent. */
  async #sharedSalt(): Promise<string> {
    if (this.#salt) return this.#salt;
    const secrets = this.setup.store.records<string>("gateway.secrets");
    await secrets.create("hooks", crypto.randomUUID());
    this.#salt = (await secrets.get("hooks"))?.value as string;
    return this.#salt;
  }
}

/** 1.0 posts events and 0.3 whole tasks. Between the two, and from 0.3, the task is asked for. */
async function payloadOf(visit: Visit, hook: Hook, posted: unknown): Promise<unknown> {
  const wholeTaskId = isObject(posted) && typeof posted.id === "string" ? posted.id : undefined;
  let event: StreamResponse | undefined = wholeTaskId ? undefined : asParams(() => readStreamResponse(posted));
  const id = wholeTaskId ?? event?.task?.id ?? (event?.statusUpdate ?? event?.artifactUpdate ?? event?.message)?.taskId;
  if (id && (await visit.ledger.isAnothers(visit.scope, id)))
    throw new A2AError("PERMISSION_DENIED", "The webhook is not that task's");
  if (!event || hook.version === "0.3") event = { task: await forward<Task>(visit, hook.route, "getTask", { id }) };
  restoreContext(event, { contextId: hook.contextId, alias: hook.route.alias });
  return hook.version === "0.3" ? taskToV03(event.task as Task) : event;
}
