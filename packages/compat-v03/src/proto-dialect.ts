// 0.3 over REST and gRPC: the translation of each method of its protobuf service.
import { invalidParams, type SendMessageRequest, type TaskPushNotificationConfig } from "@a2a-es/core";
import type { Dialect } from "@a2a-es/core/binding";
import { unexpected } from "@a2a-es/types/read";
import * as v03 from "@a2a-es/types/v03";
import { draft, draftEvent, out, writeEvent } from "./proto-values.js";
import { draftCard } from "./read-card.js";
import { operationsOf, type PathRenames, type Translations } from "./translation.js";
import type { Json } from "./walk.js";
import { draftWebhook, writeWebhook } from "./webhooks.js";
import { writeProtoCard } from "./write-card.js";

const taskName = (id: string): string => `tasks/${id}`;
const webhookName = ({ taskId, id }: { taskId?: string; id?: string }): string =>
  `tasks/${taskId}/pushNotificationConfigs/${id}`;

/** The ids in a resource name: a task's, and perhaps a webhook's. */
function idsIn(name: string | undefined, key = "name"): { taskId: string; id?: string } {
  const [, taskId, id] = /^tasks\/([^/]+)(?:\/pushNotificationConfigs(?:\/(.*))?)?$/s.exec(name ?? "") ?? [];
  if (!taskId) throw unexpected("a resource name such as tasks/ID", name, true).under(key);
  return { taskId, id };
}

const send = {
  draftRequest(json: unknown): Json {
    const { message, configuration: given, metadata } = v03.readSendMessageRequest(json);
    // Protobuf cannot tell `blocking: false` from none. As in the official SDKs, a send with no configuration blocks.
    const configuration = given && {
      acceptedOutputModes: given.acceptedOutputModes,
      historyLength: given.historyLength,
      returnImmediately: !given.blocking,
      taskPushNotificationConfig: given.pushNotification && draftWebhook(given.pushNotification),
    };
    return { message: draft.message(message), configuration, metadata };
  },
  writeRequest({ message, configuration = {}, metadata }: SendMessageRequest): v03.SendMessageRequest {
    const {
      acceptedOutputModes,
      historyLength,
      returnImmediately,
      taskPushNotificationConfig: webhook,
    } = configuration;
    const pushNotification = webhook && writeWebhook(webhook);
    return {
      message: out.message(message),
      metadata,
      configuration: { acceptedOutputModes, historyLength, blocking: !returnImmediately, pushNotification },
    };
  },
};

const events = {
  draftResponse: (json: unknown) => draftEvent(v03.readStreamResponse(json)),
  writeResponse: writeEvent,
};
const task = { draftResponse: (json: unknown) => draft.task(v03.readTask(json)), writeResponse: out.task };

const namedTask = {
  draftRequest(json: unknown): Json {
    const { name, historyLength } = v03.readGetTaskRequest(json);
    return { id: idsIn(name).taskId, historyLength };
  },
  writeRequest({
    id,
    historyLength,
    metadata,
  }: {
    id: string;
    historyLength?: number;
    metadata?: unknown;
  }): v03.GetTaskRequest {
    if (metadata) throw invalidParams("metadata", "A2A 0.3 has no field for it on this transport");
    return { name: taskName(id), historyLength };
  },
};

function draftTaskWebhook({ name, pushNotificationConfig = {} }: v03.TaskPushNotificationConfig): Json {
  const { taskId, id } = idsIn(name);
  return { ...draftWebhook(pushNotificationConfig), taskId, id: pushNotificationConfig.id ?? id };
}

function writeTaskWebhook(config: TaskPushNotificationConfig): v03.TaskPushNotificationConfig {
  return { name: webhookName(config), pushNotificationConfig: writeWebhook(config) };
}

const webhook = {
  draftResponse: (json: unknown) => draftTaskWebhook(v03.readTaskPushNotificationConfig(json)),
  writeResponse: writeTaskWebhook,
};

const namedWebhook = {
  draftRequest: (json: unknown): Json => idsIn(v03.readGetTaskPushNotificationConfigRequest(json).name),
  writeRequest: (ids: { taskId: string; id: string }): v03.GetTaskPushNotificationConfigRequest => ({
    name: webhookName(ids),
  }),
};

const wire = v03.operations;

export const PROTO_TRANSLATIONS = {
  sendMessage: { ...wire.sendMessage, ...send, ...events },
  sendStreamingMessage: { ...wire.sendStreamingMessage, ...send, ...events },
  getTask: { ...wire.getTask, ...namedTask, ...task },
  cancelTask: { ...wire.cancelTask, ...namedTask, ...task },
  subscribeToTask: { ...wire.taskSubscription, ...namedTask, ...events },
  createTaskPushNotificationConfig: {
    ...wire.createTaskPushNotificationConfig,
    draftRequest(json): Json {
      const { parent, configId, config } = v03.readCreateTaskPushNotificationConfigRequest(json);
      const { taskId } = idsIn(parent, "parent");
      const given = draftWebhook(config.pushNotificationConfig ?? {});
      return { ...given, taskId, id: given.id || configId || taskId };
    },
    writeRequest({ id = crypto.randomUUID(), taskId, ...config }): v03.CreateTaskPushNotificationConfigRequest {
      if (!taskId) throw invalidParams("taskId", "is required: expected a non-empty string");
      return { parent: taskName(taskId), configId: id, config: writeTaskWebhook({ ...config, id, taskId }) };
    },
    ...webhook,
  },
  getTaskPushNotificationConfig: { ...wire.getTaskPushNotificationConfig, ...namedWebhook, ...webhook },
  listTaskPushNotificationConfigs: {
    ...wire.listTaskPushNotificationConfig,
    draftRequest(json): Json {
      const { parent, ...page } = v03.readListTaskPushNotificationConfigRequest(json);
      return { ...page, taskId: idsIn(parent, "parent").taskId };
    },
    writeRequest: ({ taskId, ...page }): v03.ListTaskPushNotificationConfigRequest => ({
      ...page,
      parent: taskName(taskId),
    }),
    draftResponse(json): Json {
      const { configs, nextPageToken } = v03.readListTaskPushNotificationConfigResponse(json);
      return { configs: configs?.map(draftTaskWebhook), nextPageToken };
    },
    writeResponse: ({ configs = [], nextPageToken }) => ({ configs: configs.map(writeTaskWebhook), nextPageToken }),
  },
  deleteTaskPushNotificationConfig: {
    ...wire.deleteTaskPushNotificationConfig,
    ...namedWebhook,
    draftResponse: () => ({}),
    writeResponse: () => ({}),
  },
  getExtendedAgentCard: {
    ...wire.getAgentCard,
    draftRequest: () => ({}),
    writeRequest: () => ({}),
    draftResponse: (json) => draftCard(v03.readAgentCard(json)),
    writeResponse: writeProtoCard,
  },
} satisfies Translations;

const RENAMES: PathRenames = [
  [/(message|history\[\d+\])\.parts/, "$1.content"],
  [/taskPushNotificationConfig/, "pushNotification"],
  [/^(url|token|authentication)/, "config.pushNotificationConfig.$1"],
  [/\.scheme$/, ".schemes"],
];

export function protoDialect(translations: Translations): Dialect {
  return {
    version: v03.PROTOCOL_VERSION,
    extensionsHeader: "x-a2a-extensions",
    operations: operationsOf(translations, RENAMES),
    // The statuses by which the official 0.3 SDKs' clients recognize these errors.
    errors: {
      TASK_NOT_CANCELABLE: { http: 409 },
      PUSH_NOTIFICATION_NOT_SUPPORTED: { grpc: "UNIMPLEMENTED" },
      UNSUPPORTED_OPERATION: { grpc: "UNIMPLEMENTED" },
    },
  };
}
