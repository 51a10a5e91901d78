// A task's webhooks as resources (sections 3.1.7 to 3.1.10).
import {
  A2AError,
  type CallContext,
  invalidParams,
  type ListTaskPushNotificationConfigsRequest,
  type ListTaskPushNotificationConfigsResponse,
  type TaskPushNotificationConfig,
} from "@a2a-es/core";
import { PROTOCOL_VERSION, quoted } from "@a2a-es/types";
import { newId } from "./events.js";
import { readPageToken, writePageToken } from "./page-token.js";
import type { Runtime } from "./runtime.js";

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
  { store }: Runtime,
  request: TaskPushNotificationConfig & { taskId: string },
  delivered: number,
  context: CallContext,
): Promise<TaskPushNotificationConfig> {
  const config = { ...request, id: request.id ?? newId() };
  const existing = await store.webhooks.list(config.taskId);
  const replaces = existing.some((each) => each.config.id === config.id);
  if (!replaces && existing.length >= MAX_WEBHOOKS_PER_TASK) {
    throw new A2AError("RESOURCE_EXHAUSTED", `A task can have at most ${MAX_WEBHOOKS_PER_TASK} webhooks`);
  }
  await store.webhooks.put({ config, version: context.version ?? PROTOCOL_VERSION, delivered });
  return config;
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
