// Builds a task's events, with the ids and times that the runtime owns.
import {
  type Content,
  isTerminal,
  type Message,
  messageFields,
  type StreamResponse,
  type TaskState,
  type TaskStatus,
} from "@a2a-es/core";
import { readMessage } from "@a2a-es/types";
import type { Append, TaskHead } from "../store/task-store.js";
import type { Ticket } from "./admission.js";
import { now, timestampOf } from "./clock.js";

export type TaskIds = Pick<TaskHead, "id" | "contextId">;

/** Events, and what they do to the head. */
export type Change = Omit<Append, "expect">;

export function newId(): string {
  return crypto.randomUUID();
}

/** Checks what an agent says, and makes it a message of the agent's. */
export function agentMessage(fields: Partial<Message>, contextId: string, taskId?: string): Message {
  return readMessage({ ...fields, messageId: fields.messageId ?? newId(), role: "ROLE_AGENT", contextId, taskId });
}

export function statusChange({ id, contextId }: TaskIds, state: TaskState, message?: Message): Change {
  const updatedAt = now();
  const timestamp = timestampOf(updatedAt);
  const status = message ? { state, message, timestamp } : { state, timestamp };
  const events: StreamResponse[] = [{ statusUpdate: { taskId: id, contextId, status } }];
  return {
    events,
    set: isTerminal(state) ? { state, updatedAt, writer: null, listening: false } : { state, updatedAt },
  };
}

/** How a turn begins: working, or waiting in its agent's queue. */
export function openingStatus(task: TaskIds, ticket: Ticket | undefined): Change & { status: TaskStatus } {
  const { events, set } = statusChange(task, ticket?.ready ? "TASK_STATE_SUBMITTED" : "TASK_STATE_WORKING");
  return { events, set, status: events[0]?.statusUpdate?.status as TaskStatus };
}

export function failure(task: TaskIds, reason: Content): Change {
  return statusChange(task, "TASK_STATE_FAILED", agentMessage(messageFields(reason), task.contextId, task.id));
}
