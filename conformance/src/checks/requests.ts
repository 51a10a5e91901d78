// Valid requests for any operation, so that one check can be written for all of them.
import { randomUUID } from "node:crypto";
import { operations } from "@a2a-es/types";
import type { Tester } from "../run/tester.js";
import { OPERATIONS, type Operation, sendsMessage } from "../wire/exchange.js";
import { isAboutWebhooks } from "./needs.js";

/** The operations that act on one existing task. */
export const TASK_OPERATIONS: Operation[] = OPERATIONS.filter(
  (each) => each !== "listTasks" && each !== "getExtendedAgentCard",
);

export const nameOf = (operation: Operation): string => operations[operation].name;

/** For the ids of checks, such as `get-task`. */
export function slugOf(operation: Operation): string {
  return operation.replace("TaskPushNotificationConfig", "Webhook").replaceAll(/[A-Z]/g, (c) => `-${c.toLowerCase()}`);
}

/** The messages that one call of the operation sends. */
export const costOf = (operation: Operation): number => (sendsMessage(operation) ? 1 : 0);

/** A request about a task, which by default is one that does not exist. */
export async function requestFor(
  t: Tester,
  operation: Operation,
  { taskId = randomUUID(), configId = randomUUID() }: { taskId?: string; configId?: string } = {},
): Promise<object> {
  if (sendsMessage(operation)) return { message: t.message({ taskId }) };
  if (operation === "createTaskPushNotificationConfig") return { taskId, url: (await t.run.webhooks.create()).url };
  if (operation === "listTaskPushNotificationConfigs") return { taskId };
  if (isAboutWebhooks(operation)) return { taskId, id: configId };
  return TASK_OPERATIONS.includes(operation) ? { id: taskId } : {};
}

/** Asks for a task that does not exist: the cheapest call that any agent must answer. */
export function lookUp(t: Tester, options?: Parameters<Tester["call"]>[2]): ReturnType<typeof t.call<"getTask">> {
  return t.call("getTask", { id: randomUUID() }, options);
}
