// All that callers were told, and its audit against the logs.
import { isDeepStrictEqual } from "node:util";
import { isSettled, isTerminal, type StreamResponse, type Task, TaskFolder } from "@a2a-es/core";
import type { TaskHead } from "@a2a-es/server/store";

export type Numbered = [number, StreamResponse];

/** One conversation, which has a context of its own and so must have exactly one task. */
export interface Account {
  contextId: string;
  /** How many of the caller's messages were acknowledged. */
  messages: number;
  snapshots: Task[];
  /** The events of one stream, across its resumptions. */
  streamed: Numbered[];
  /** Present if it has a webhook. */
  pushed?: Numbered[];
}

export interface StoredTask {
  head: TaskHead;
  log: StreamResponse[];
}

/** Each way in which the store contradicts what the caller was told, or itself. */
export function audit(account: Account, tasks: StoredTask[]): string[] {
  const [stored] = tasks;
  if (!stored || tasks.length > 1) return [`one send made ${tasks.length} tasks`];
  const { head, log } = stored;
  const folder = new TaskFolder();
  const past = log.map((event) => {
    folder.add(event);
    return folder.snapshot() as Task;
  });
  // Callers' messages are in the log, but in no stream.
  const told = log.map((event, index): Numbered => [index + 1, event]).filter(([, event]) => !event.message);
  const streamedFrom = told.findIndex(([number]) => number === account.streamed[0]?.[0]);
  const firstArrivals = [...new Map(account.pushed)];

  const promises = {
    "the task is stranded": head.writer === null && isSettled(head.state),
    "the head disagrees with the log": head.length === log.length && head.state === past.at(-1)?.status.state,
    "an event follows the end": past.slice(0, -1).every(({ status }) => !isTerminal(status.state)),
    "a caller was shown a task that the log never was": account.snapshots.every((shown) =>
      past.some((task) => isDeepStrictEqual(task, shown)),
    ),
    "a stream lost, doubled or reordered an event": account.streamed.every((each, index) =>
      isDeepStrictEqual(each, told[streamedFrom + index]),
    ),
    "a message was lost or doubled": 1 + log.length - told.length === account.messages,
    "the agent's chunks were lost, doubled or reordered": past.every(hasItsChunks),
    "a webhook missed an event, or got one out of order": !account.pushed || isDeepStrictEqual(firstArrivals, told),
  };
  return Object.entries(promises).flatMap(([breach, kept]) => (kept ? [] : `${breach} (task ${head.id})`));
}

function hasItsChunks({ history, artifacts = [], status }: Task): boolean {
  const wanted = /^chunks (\d+)/.exec(history?.[0]?.parts[0]?.text ?? "")?.[1];
  if (!wanted) return artifacts.length <= 1;
  const chunks = artifacts.flatMap(({ parts }) => parts);
  const whole = status.state !== "TASK_STATE_COMPLETED" || chunks.length === Number(wanted);
  return whole && chunks.every(({ text }, index) => text === `${index} `);
}
