// 0.3 as JSON-RPC spells it. The suite translates for itself, so a fault in the server's translation cannot cancel out.
import { compact, type Fields, fieldsOf, listOf } from "../json.js";
import type { Operation } from "../wire/exchange.js";
import type { Dialect } from "./dialect.js";
import { validator } from "./schema.js";
import { mapList, readWebhook, writeWebhook } from "./v03-common.js";

export const problemInV03 = validator("v03/jsonrpc.schema.json");

const TYPE_BY_KIND = new Map([
  ["task", "Task"],
  ["message", "Message"],
  ["status-update", "TaskStatusUpdateEvent"],
  ["artifact-update", "TaskArtifactUpdateEvent"],
]);

function writePart({ text, data, raw, url, filename, mediaType, metadata }: Fields): Fields {
  if (text !== undefined) return { kind: "text", text, metadata };
  if (data !== undefined) return { kind: "data", data, metadata };
  return { kind: "file", file: { bytes: raw, uri: url, name: filename, mimeType: mediaType }, metadata };
}

function writeSend({ message, configuration, ...rest }: Fields): Fields {
  const { parts, ...fields } = fieldsOf(message);
  const { returnImmediately, taskPushNotificationConfig: webhook, ...others } = fieldsOf(configuration);
  return {
    ...rest,
    message: { kind: "message", ...fields, role: "user", parts: mapList(parts, writePart) },
    configuration: {
      ...others,
      blocking: !returnImmediately,
      pushNotificationConfig: webhook && writeWebhook(webhook),
    },
  };
}

function readEnum(prefix: string, value: unknown): unknown {
  return typeof value === "string" ? prefix + value.toUpperCase().replaceAll("-", "_") : value;
}

function readPart({ text, data, file, metadata }: Fields): Fields {
  const { bytes, uri, name, mimeType } = fieldsOf(file);
  return { text, data, raw: bytes, url: uri, filename: name, mediaType: mimeType, metadata };
}

function readMessage({ kind: _, ...message }: Fields): Fields {
  return { ...message, role: readEnum("ROLE_", message.role), parts: mapList(message.parts, readPart) };
}

function readArtifact(artifact: Fields): Fields {
  return { ...artifact, parts: mapList(artifact.parts, readPart) };
}

function readStatus(status: unknown): Fields {
  const { state, message, timestamp } = fieldsOf(status);
  return { state: readEnum("TASK_STATE_", state), message: message && readMessage(fieldsOf(message)), timestamp };
}

function readTask(payload: unknown): Fields {
  const { kind: _, status, artifacts, history, ...task } = fieldsOf(payload);
  return {
    ...task,
    status: readStatus(status),
    artifacts: mapList(artifacts, readArtifact),
    history: mapList(history, readMessage),
  };
}

function readEvent(payload: unknown): unknown {
  const { kind, final: _, ...event } = fieldsOf(payload);
  if (kind === "task") return { task: readTask(event) };
  if (kind === "message") return { message: readMessage(event) };
  if (kind === "status-update") return { statusUpdate: { ...event, status: readStatus(event.status) } };
  if (kind === "artifact-update")
    return { artifactUpdate: { ...event, artifact: readArtifact(fieldsOf(event.artifact)) } };
  return payload;
}

function readConfig(payload: unknown): Fields {
  const { taskId, pushNotificationConfig } = fieldsOf(payload);
  return { taskId, ...readWebhook(pushNotificationConfig) };
}

interface Method {
  name: string;
  write?(params: Fields): Fields;
  read?(payload: unknown): unknown;
  problemIn?(payload: unknown): string | undefined;
}

const event = {
  read: readEvent,
  problemIn: (payload: unknown) => problemInV03(TYPE_BY_KIND.get(String(fieldsOf(payload).kind)) ?? "Task", payload),
};
const task = { read: readTask, problemIn: (payload: unknown) => problemInV03("Task", payload) };
const config = {
  read: readConfig,
  problemIn: (payload: unknown) => problemInV03("TaskPushNotificationConfig", payload),
};
const configId = ({ taskId, id }: Fields): Fields => ({ id: taskId, pushNotificationConfigId: id });

const METHODS: Partial<Record<Operation, Method>> = {
  sendMessage: { name: "message/send", write: writeSend, ...event },
  sendStreamingMessage: { name: "message/stream", write: writeSend, ...event },
  getTask: { name: "tasks/get", ...task },
  cancelTask: { name: "tasks/cancel", ...task },
  subscribeToTask: { name: "tasks/resubscribe", ...event },
  createTaskPushNotificationConfig: {
    name: "tasks/pushNotificationConfig/set",
    write: (params) => ({ taskId: params.taskId, pushNotificationConfig: writeWebhook(params) }),
    ...config,
  },
  getTaskPushNotificationConfig: { name: "tasks/pushNotificationConfig/get", write: configId, ...config },
  listTaskPushNotificationConfigs: {
    name: "tasks/pushNotificationConfig/list",
    write: configId,
    read: (payload) => ({ configs: listOf(payload).map(readConfig) }),
    problemIn: (payload) =>
      Array.isArray(payload) ? payload.map(config.problemIn).find(Boolean) : "the result must be a list",
  },
  deleteTaskPushNotificationConfig: { name: "tasks/pushNotificationConfig/delete", write: configId },
  getExtendedAgentCard: {
    name: "agent/getAuthenticatedExtendedCard",
    problemIn: (payload) => problemInV03("AgentCard", payload),
  },
};

export const V03_JSONRPC: Dialect = {
  extensionsHeader: "x-a2a-extensions",
  partsKey: "parts",
  nameOf: (operation) => METHODS[operation]?.name,
  write: (operation, params) => METHODS[operation]?.write?.(params) ?? params,
  read: (operation, payload) => compact(METHODS[operation]?.read?.(payload) ?? payload),
  problemIn: (operation, payload) => METHODS[operation]?.problemIn?.(payload),
};
