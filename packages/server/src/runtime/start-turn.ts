// What a sent message sets going: a direct reply, a new task, or the next turn of a task.
import type { Message } from "@a2a-es/core";
import { startWork } from "./first-turn.js";
import { continueTask } from "./next-turn.js";
import type { Send, StartedTask } from "./send.js";

export function startTurn(send: Send): Promise<StartedTask | Message> {
  send.runtime.checkOpen();
  const { taskId } = send.request.message;
  return taskId ? continueTask(send, taskId) : startWork(send);
}
