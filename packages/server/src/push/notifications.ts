// What a webhook is sent (section 4.3.3).
import { taskToV03 } from "@a2a-es/compat-v03";
import type { TaskStore } from "../store/task-store.js";
import type { Webhook } from "../store/webhook-store.js";

/** A webhook gives up its place to others after this many events. */
const BATCH = 64;

export interface Notification {
  /** The number of the last event that it stands for. */
  position: number;
  /** Absent for an event that webhooks are not told of. */
  payload?: unknown;
}

/** The next few notifications that a webhook is owed. */
export async function nextNotifications(store: TaskStore, webhook: Webhook): Promise<Notification[]> {
  const { config, version, delivered } = webhook;
  if (version === "0.3") {
    // 0.3 posts the whole task, so one request stands for all the events until now.
    const snapshot = await store.load(config.taskId, {});
    return snapshot ? [{ position: snapshot.head.length, payload: taskToV03(snapshot.task) }] : [];
  }
  const slice = await store.read(config.taskId, delivered, BATCH);
  // As in a stream, a caller's own message would pass for the agent's reply.
  return (slice?.events ?? []).map((event, index) => ({
    position: delivered + index + 1,
    payload: event.message ? undefined : event,
  }));
}

export function headersOf({ config, version }: Webhook, position: number): Record<string, string> {
  const { token, authentication } = config;
  return {
    "content-type": version === "0.3" ? "application/json" : "application/a2a+json",
    "a2a-version": version,
    "x-a2a-event-id": String(position),
    ...(token && { "x-a2a-notification-token": token }),
    ...(authentication?.credentials && { authorization: `${authentication.scheme} ${authentication.credentials}` }),
  };
}
