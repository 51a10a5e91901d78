// 0.3 as its protobuf schema spells it, for REST and gRPC.
import * as stubs from "@a2a-es/proto/v03/grpc-js";
import { compact, type Fields, fieldsOf } from "../json.js";
import type { Operation } from "../wire/exchange.js";
import { grpcMethod } from "../wire/grpc.js";
import type { RestRoute } from "../wire/rest.js";
import type { ProtoDialect } from "./dialect.js";
import { validator } from "./schema.js";
import { mapList, readWebhook, writeWebhook } from "./v03-common.js";

const problemIn = validator("v03/a2a.schema.json");

function writePart({ text, data, raw, url, filename, mediaType, metadata }: Fields): Fields {
  if (text !== undefined) return { text, metadata };
  if (data !== undefined) return { data: { data }, metadata };
  return { file: { fileWithBytes: raw, fileWithUri: url, name: filename, mimeType: mediaType }, metadata };
}

function writeSend({ message, configuration, ...rest }: Fields): Fields {
  const { parts, ...fields } = fieldsOf(message);
  const { returnImmediately, taskPushNotificationConfig: webhook, ...others } = fieldsOf(configuration);
  return {
    ...rest,
    message: { ...fields, content: mapList(parts, writePart) },
    configuration: { ...others, blocking: !returnImmediately, pushNotification: webhook && writeWebhook(webhook) },
  };
}

function readPart({ text, data, file, metadata }: Fields): Fields {
  const { fileWithBytes: raw, fileWithUri: url, name, mimeType } = fieldsOf(file);
  return { text, data: data && (fieldsOf(data).data ?? {}), raw, url, filename: name, mediaType: mimeType, metadata };
}

function readMessage(message: unknown): Fields {
  const { content, ...fields } = fieldsOf(message);
  return { ...fields, parts: mapList(content, readPart) };
}

function readArtifact(artifact: unknown): Fields {
  return { ...fieldsOf(artifact), parts: mapList(fieldsOf(artifact).parts, readPart) };
}

function readStatus(status: unknown): Fields {
  const { state, message, timestamp } = fieldsOf(status);
  const spelled = state === "TASK_STATE_CANCELLED" ? "TASK_STATE_CANCELED" : state;
  return { state: spelled, message: message && readMessage(message), timestamp };
}

function readTask(payload: unknown): Fields {
  const { status, artifacts, history, ...task } = fieldsOf(payload);
  return {
    ...task,
    status: readStatus(status),
    artifacts: mapList(artifacts, readArtifact),
    history: mapList(history, readMessage),
  };
}

function readEvent(payload: unknown): Fields {
  const { task, message, statusUpdate, artifactUpdate, ...unknown } = fieldsOf(payload);
  const { final: _, status, ...update } = fieldsOf(statusUpdate);
  const { artifact, ...chunk } = fieldsOf(artifactUpdate);
  return {
    ...unknown,
    task: task && readTask(task),
    message: message && readMessage(message),
    statusUpdate: statusUpdate && { ...update, status: readStatus(status) },
    artifactUpdate: artifactUpdate && { ...chunk, artifact: readArtifact(artifact) },
  };
}

function readConfig(payload: unknown): Fields {
  const { name, pushNotificationConfig } = fieldsOf(payload);
  const [, taskId, id] = /^tasks\/(.+)\/pushNotificationConfigs\/(.*)$/.exec(String(name)) ?? [];
  const config = readWebhook(pushNotificationConfig);
  return { ...config, taskId, id: config.id ?? id };
}

const taskName = (id: unknown): string | undefined => (id === undefined ? undefined : `tasks/${id}`);
const byTask = ({ id, ...rest }: Fields): Fields => ({ ...rest, name: taskName(id) });
const byConfig = ({ taskId, id }: Fields): Fields => ({ name: `tasks/${taskId}/pushNotificationConfigs/${id}` });

function writeCreate(params: Fields): Fields {
  // The schema requires an id from the caller.
  const config = { id: crypto.randomUUID(), ...params };
  return {
    parent: taskName(params.taskId),
    configId: config.id,
    config: { ...byConfig(config), pushNotificationConfig: writeWebhook(config) },
  };
}

const pathOf = (name: unknown): string => `/v1/${String(name).split("/").map(encodeURIComponent).join("/")}`;

interface Method {
  rpc: string;
  /** Default: the method's name, then `Request`. */
  input?: string;
  output: string;
  write(params: Fields): Fields;
  read?(payload: unknown): unknown;
  route(request: Fields): RestRoute;
}

const METHODS: Partial<Record<Operation, Method>> = {
  sendMessage: {
    rpc: "SendMessage",
    output: "SendMessageResponse",
    write: writeSend,
    read: readEvent,
    route: (body) => ({ verb: "POST", path: "/v1/message:send", body }),
  },
  sendStreamingMessage: {
    rpc: "SendStreamingMessage",
    input: "SendMessageRequest",
    output: "StreamResponse",
    write: writeSend,
    read: readEvent,
    route: (body) => ({ verb: "POST", path: "/v1/message:stream", body }),
  },
  getTask: {
    rpc: "GetTask",
    output: "Task",
    write: byTask,
    read: readTask,
    route: ({ name, ...query }) => ({ verb: "GET", path: pathOf(name), query }),
  },
  cancelTask: {
    rpc: "CancelTask",
    output: "Task",
    write: byTask,
    read: readTask,
    route: ({ name }) => ({ verb: "POST", path: `${pathOf(name)}:cancel`, body: {} }),
  },
  subscribeToTask: {
    rpc: "TaskSubscription",
    output: "StreamResponse",
    write: byTask,
    read: readEvent,
    route: ({ name }) => ({ verb: "GET", path: `${pathOf(name)}:subscribe` }),
  },
  createTaskPushNotificationConfig: {
    rpc: "CreateTaskPushNotificationConfig",
    output: "TaskPushNotificationConfig",
    write: writeCreate,
    read: readConfig,
    route: ({ parent, configId, config }) => ({
      verb: "POST",
      path: `${pathOf(parent)}/pushNotificationConfigs`,
      query: { configId },
      // The schema makes the config the body, and the prose (section 7.5) puts it in a `config` member.
      body: config,
      otherBody: { parent, configId, config },
    }),
  },
  getTaskPushNotificationConfig: {
    rpc: "GetTaskPushNotificationConfig",
    output: "TaskPushNotificationConfig",
    write: byConfig,
    read: readConfig,
    route: ({ name }) => ({ verb: "GET", path: pathOf(name) }),
  },
  listTaskPushNotificationConfigs: {
    rpc: "ListTaskPushNotificationConfig",
    output: "ListTaskPushNotificationConfigResponse",
    write: ({ taskId }) => ({ parent: taskName(taskId) }),
    read: (payload) => ({ configs: mapList(fieldsOf(payload).configs, readConfig) }),
    route: ({ parent }) => ({ verb: "GET", path: `${pathOf(parent)}/pushNotificationConfigs` }),
  },
  deleteTaskPushNotificationConfig: {
    rpc: "DeleteTaskPushNotificationConfig",
    output: "Empty",
    write: byConfig,
    route: ({ name }) => ({ verb: "DELETE", path: pathOf(name) }),
  },
  getExtendedAgentCard: {
    rpc: "GetAgentCard",
    output: "AgentCard",
    write: () => ({}),
    route: () => ({ verb: "GET", path: "/v1/card" }),
  },
};

/** The schema lists webhooks in an object, and the prose (section 7.7) in a bare array. */
function inSchemaForm(operation: Operation, payload: unknown): unknown {
  return operation === "listTaskPushNotificationConfigs" && Array.isArray(payload) ? { configs: payload } : payload;
}

function methodOf(operation: Operation): Method {
  const method = METHODS[operation];
  if (!method) throw new Error(`0.3 has no ${operation}`);
  return method;
}

export const V03_PROTO: ProtoDialect = {
  extensionsHeader: "x-a2a-extensions",
  partsKey: "content",
  nameOf: (operation) => METHODS[operation]?.rpc,
  write: (operation, params) => methodOf(operation).write(params),
  read: (operation, payload) => compact(methodOf(operation).read?.(inSchemaForm(operation, payload)) ?? payload),
  problemIn(operation, payload) {
    const { output } = methodOf(operation);
    return output === "Empty" ? undefined : problemIn(output, inSchemaForm(operation, payload));
  },
  route: (operation, request) => methodOf(operation).route(request),
  grpcMethod(operation) {
    const { rpc, input = `${rpc}Request`, output } = methodOf(operation);
    return grpcMethod(stubs, { rpc, input, output });
  },
};
