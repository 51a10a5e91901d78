// One request from an agent to a webhook (sections 4.3.3 and 13.2).
import { JSONRPC_V03 } from "@a2a-es/compat-v03";
import { A2AError, type StreamResponse, type TaskPushNotificationConfig } from "@a2a-es/core";
import {
  asParams,
  decodeText,
  isObject,
  MAX_MESSAGE_BYTES,
  parseJson,
  readWebBody,
  sha256,
  V1,
} from "@a2a-es/core/binding";

/** What the webhook was registered with. A request must present each one that is given. */
export interface WebhookSecrets extends Pick<TaskPushNotificationConfig, "token" | "authentication"> {
  /** Default 32 MiB. */
  maxMessageBytes?: number;
}

export interface Notification {
  /** In 1.0's form. From a 0.3 agent it is always the whole task. */
  event: StreamResponse;
  /** Absent only from a message that belongs to no task. */
  taskId: string | undefined;
  /** The event's number in its task, if the agent says. One that is no higher than an earlier one is a repeat. */
  eventId: number | undefined;
}

/**
 * Checks a request's secrets, and then reads its event. It throws an `A2AError`: UNAUTHENTICATED for a wrong secret.
 *
 * ```ts
 * const { event } = await readNotification(request, { token });
 * ```
 */
export async function readNotification(request: Request, secrets: WebhookSecrets): Promise<Notification> {
  await checkSecrets(request.headers, secrets);
  const json = parseJson(decodeText(await readWebBody(request, secrets.maxMessageBytes ?? MAX_MESSAGE_BYTES)));
  // A 1.0 payload wraps its one member. In 0.3 the task itself is the body.
  const dialect = isObject(json) && ("kind" in json || "status" in json) ? JSONRPC_V03 : V1;
  const streamed = dialect.operations.find(({ streaming }) => streaming);
  const event = asParams(() => streamed?.readResponse(json)) as StreamResponse;
  const { task, message, statusUpdate, artifactUpdate } = event;
  return {
    event,
    taskId: task?.id ?? (message ?? statusUpdate ?? artifactUpdate)?.taskId,
    eventId: Number(request.headers.get("x-a2a-event-id")) || undefined,
  };
}

async function checkSecrets(headers: Headers, { token, authentication }: WebhookSecrets): Promise<void> {
  if (!token && !authentication?.credentials) {
    throw new TypeError("A webhook needs a token or credentials, or else anyone could post to it");
  }
  if (token && !(await isSecret(headers.get("x-a2a-notification-token") ?? "", token))) {
    throw new A2AError("UNAUTHENTICATED", "X-A2A-Notification-Token is missing or wrong");
  }
  if (!authentication?.credentials) return;
  const [, scheme = "", credentials = ""] = /^(\S+) +(.*)$/.exec(headers.get("authorization") ?? "") ?? [];
  const sameScheme = scheme.toLowerCase() === authentication.scheme.toLowerCase();
  if (!sameScheme || !(await isSecret(credentials, authentication.credentials))) {
    throw new A2AError("UNAUTHENTICATED", "Authorization is missing or wrong");
  }
}

/** Digests are compared, so the time that it takes says nothing of the secret. */
async function isSecret(presented: string, secret: string): Promise<boolean> {
  const [left, right] = await Promise.all([presented, secret].map((text) => sha256(text)));
  return left === right;
}
