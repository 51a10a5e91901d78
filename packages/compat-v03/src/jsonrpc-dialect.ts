// 0.3 over JSON-RPC: the name and the translation of each method.
import type { SendMessageRequest, TaskPushNotificationConfig } from "@a2a-es/core";
import type { JsonRpcDialect } from "@a2a-es/jsonrpc";
import { bool, field, list, missing, object } from "@a2a-es/types/read";
import type * as v03 from "@a2a-es/types/v03/jsonrpc";
import { draft, draftEvent, draftMessage, writeEvent, writeMessage, writeTask } from "./json-values.js";
import { draftCard } from "./read-card.js";
import { operationsOf, type Translations } from "./translation.js";
import type { Json } from "./walk.js";
import { draftWebhook, writeWebhook } from "./webhooks.js";
import { writeJsonCard } from "./write-card.js";

function draftConfiguration(input: unknown): Json {
  const { acceptedOutputModes, historyLength, blocking, pushNotificationConfig } = object(input);
  return {
    acceptedOutputModes,
    historyLength,
    returnImmediately: field("blocking", blocking, bool) === false,
    taskPushNotificationConfig: field("pushNotificationConfig", pushNotificationConfig, draftWebhook),
  };
}

const send = {
  draftRequest(input: unknown): Json {
    const { message, configuration, metadata } = object(input);
    return {
      message: field("message", message, draftMessage),
      configuration: field("configuration", configuration, draftConfiguration),
      metadata,
    };
  },
  writeRequest({ message, configuration = {}, metadata }: SendMessageRequest): v03.MessageSendParams {
    const {
      acceptedOutputModes = [],
      historyLength,
      returnImmediately,
      taskPushNotificationConfig: webhook,
    } = configuration;
    // `blocking` is always sent, as servers disagree on its default. 0.2 servers insist on `acceptedOutputModes`.
    const pushNotificationConfig = webhook && writeWebhook(webhook);
    return {
      message: writeMessage(message),
      metadata,
      configuration: { acceptedOutputModes, historyLength, blocking: !returnImmediately, pushNotificationConfig },
    };
  },
};

const events = { draftResponse: draftEvent, writeResponse: writeEvent };
const task = { draftResponse: draft.task, writeResponse: writeTask };
const same = { draftRequest: (json: unknown) => json, writeRequest: (request: unknown) => request };

/** As in the official SDKs, a webhook that is given no id has its task's. */
function draftTaskWebhook(input: unknown): Json {
  const { taskId, pushNotificationConfig } = object(input);
  const webhook = field("pushNotificationConfig", pushNotificationConfig ?? {}, draftWebhook) as Json;
  return { ...webhook, taskId, id: webhook.id || taskId };
}

function writeTaskWebhook(config: TaskPushNotificationConfig): v03.TaskPushNotificationConfig {
  return { taskId: config.taskId ?? "", pushNotificationConfig: writeWebhook(config) };
}

const webhook = { draftResponse: draftTaskWebhook, writeResponse: writeTaskWebhook };

const webhookName = {
  draftRequest(input: unknown): Json {
    const { id, pushNotificationConfigId } = object(input);
    return { taskId: id, id: pushNotificationConfigId ?? id };
  },
  writeRequest: ({ taskId, id }: { taskId: string; id: string }): v03.GetTaskPushNotificationConfigParams => ({
    id: taskId,
    pushNotificationConfigId: id,
  }),
};

const translations: Translations = {
  sendMessage: { name: "message/send", ...send, ...events },
  sendStreamingMessage: { name: "message/stream", ...send, ...events },
  getTask: { name: "tasks/get", ...same, ...task },
  cancelTask: { name: "tasks/cancel", ...same, ...task },
  subscribeToTask: { name: "tasks/resubscribe", ...same, ...events },
  createTaskPushNotificationConfig: {
    name: "tasks/pushNotificationConfig/set",
    draftRequest: draftTaskWebhook,
    // Without an id of its own, it would replace the task's earlier webhook.
    writeRequest: (config) => writeTaskWebhook({ id: crypto.randomUUID(), ...config }),
    ...webhook,
  },
  getTaskPushNotificationConfig: { name: "tasks/pushNotificationConfig/get", ...webhookName, ...webhook },
  listTaskPushNotificationConfigs: {
    name: "tasks/pushNotificationConfig/list",
    draftRequest: (json) => ({ taskId: object(json).id }),
    writeRequest: ({ taskId }): v03.TaskIdParams => ({ id: taskId }),
    draftResponse: (json) => ({ configs: list("result", json, draftTaskWebhook) }),
    writeResponse: ({ configs = [] }) => configs.map(writeTaskWebhook),
  },
  deleteTaskPushNotificationConfig: {
    name: "tasks/pushNotificationConfig/delete",
    ...webhookName,
    draftRequest(input) {
      if (!object(input).pushNotificationConfigId) missing("pushNotificationConfigId", "a non-empty string");
      return webhookName.draftRequest(input);
    },
    draftResponse: () => ({}),
    writeResponse: () => null,
  },
  getExtendedAgentCard: {
    name: "agent/getAuthenticatedExtendedCard",
    draftRequest: () => ({}),
    writeRequest: () => undefined,
    draftResponse: draftCard,
    writeResponse: writeJsonCard,
  },
};

export const JSONRPC_V03: JsonRpcDialect = {
  version: "0.3",
  extensionsHeader: "x-a2a-extensions",
  // 0.3 clients expect an object there, where 1.0 has a list.
  errorData: (details) => ({ details }),
  operations: operationsOf(translations, [
    [/\]\.raw$/, "].file.bytes"],
    [/\]\.url$/, "].file.uri"],
    [/\]\.filename$/, "].file.name"],
    [/\]\.mediaType$/, "].file.mimeType"],
    [/taskPushNotificationConfig/, "pushNotificationConfig"],
    [/^(url|token|authentication)/, "pushNotificationConfig.$1"],
    [/\.scheme$/, ".schemes"],
  ]),
};
