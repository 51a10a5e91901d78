// A task's webhooks as resources (sections 3.1.7 to 3.1.10).
import {
  A2AError,
  type CallContext,
  invalidParams,
  type ListTaskPushNotificationConfigsRequest,
  type ListTaskPushNotificationConfigsResponse,
  type SendMessageRequest,
  type TaskPushNotificationConfig,
} from "@a2a-es/core";
import { PROTOCOL_VERSION, quoted } from "@a2a-es/types";
import type { Webhook } from "../store/webhook-store.js";
import { newId } from "./events.js";
import { taskNotFound } from "./follower.js";
import { readPageToken, writePageToken } from "./page-token.js";
import type { Runtime } from "./runtime.js";
import type { Send } from "./send.js";

const MAX_WEBHOOKS_PER_TASK = 100;
const MAX_ID_LENGTH = 256;
const MAX_FIELD_LENGTH = 8192;

/** Refuses a config that could never be delivered to, or must not be. `path` is where it lies in the request. */
export async function checkWebhook(
  { sender }: Pick<Runtime, "sender">,
  config: TaskPushNotificationConfig,
  path: string,
): Promise<void> {
  const { id = "", url, token, authentication } = config;
  if (!sender) throw new A2AError("PUSH_NOTIFICATION_NOT_SUPPORTED", "This agent does not send push notifications");
  if (id.length > MAX_ID_LENGTH) throw invalidParams(`${path}id`, `expected at most ${MAX_ID_LENGTH} characters`);
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol))
    throw invalidParams(`${path}url`, "expected an http or https URL");
  const inHeaders = {
    token,
    "authentication.scheme": authentication?.scheme,
    "authentication.credentials": authentication?.credentials,
  };
  for (const [field, value = ""] of Object.entries({ url, ...inHeaders })) {
    if (value.length > MAX_FIELD_LENGTH)
      throw invalidParams(path + field, `expected at most ${MAX_FIELD_LENGTH} characters`);
  }
  for (const [field, value] of Object.entries(inHeaders)) {
    if (value && /[^\x20-\x7e]/.test(value))
      throw invalidParams(path + field, "expected printable ASCII, as it goes in a header");
  }
  const refusal = await sender.refusal(url);
  if (refusal) throw invalidParams(`${path}url`, refusal);
}

/** Registers a webhook for the events after number `delivered`. */
export async function addWebhook(
  runtime: Runtime,
  request: TaskPushNotificationConfig & { taskId: string },
  delivered: number,
  context: CallContext,
): Promise<TaskPushNotificationConfig> {
  const config = { ...request, id: request.id ?? newId() };
  await put(runtime, { config, delivered, version: versionOf(context) }, false);
  return config;
}

/** Registers the webhook that came with a message, if one did, once the message is in the log after event `delivered`. */
export async function addSentWebhook(
  { runtime, request, context }: Send,
  taskId: string,
  delivered: number,
): Promise<void> {
  const config = sentConfig(request, taskId);
  if (config) await put(runtime, { config, delivered, version: versionOf(context) }, true);
}

/** Refuses a message, before it is logged, if its webhook would be one too many. */
export async function checkRoomForSentWebhook({ runtime, request }: Send, taskId: string): Promise<void> {
  const sent = sentConfig(request, taskId);
  if (!sent) return;
  const others = (await runtime.store.webhooks.list(taskId)).filter(({ config }) => config.id !== sent.id);
  if (others.length >= MAX_WEBHOOKS_PER_TASK) throw tooMany();
}

/** Unless it has an id of its own, it takes the task's. */
function sentConfig({ configuration }: SendMessageRequest, taskId: string): Webhook["config"] | undefined {
  const sent = configuration?.taskPushNotificationConfig;
  return sent && { id: taskId, ...sent, taskId };
}

function versionOf(context: CallContext): string {
  return context.version ?? PROTOCOL_VERSION;
}

async function put({ store }: Runtime, webhook: Webhook, withMessage: boolean): Promise<void> {
  const { taskId } = webhook.config;
  if (await store.webhooks.put(webhook, { limit: MAX_WEBHOOKS_PER_TASK, withMessage })) return;
  throw (await store.head(taskId)) ? tooMany() : taskNotFound(taskId);
}

function tooMany(): A2AError {
  return new A2AError("RESOURCE_EXHAUSTED", `A task can have at most ${MAX_WEBHOOKS_PER_TASK} webhooks`);
}

export async function getWebhook({ store }: Runtime, taskId: string, id: string): Promise<TaskPushNotificationConfig> {
  const found = (await store.webhooks.list(taskId)).find(({ config }) => config.id === id);
  if (found) return found.config;
  throw new A2AError("TASK_NOT_FOUND", `The task has no push notification config ${quoted(id)}`, {
    metadata: { taskId },
  });
}

export async function listWebhooks(
  { store }: Runtime,
  { taskId, pageSize = MAX_WEBHOOKS_PER_TASK, pageToken }: ListTaskPushNotificationConfigsRequest,
): Promise<ListTaskPushNotificationConfigsResponse> {
  if (pageSize < 0) throw invalidParams("pageSize", "expected zero or more");
  const after = pageToken ? readPageToken(pageToken).id : "";
  const rest = (await store.webhooks.list(taskId)).map(({ config }) => config).filter(({ id }) => id > after);
  const configs = rest.slice(0, pageSize);
  const last = configs.at(-1);
  return last && rest.length > pageSize
    ? { configs, nextPageToken: writePageToken({ updatedAt: 0, id: last.id }) }
    : { configs };
}
