// A message on its way to a task, and what its sender is given to follow the task with.
import { type CallContext, type SendMessageRequest, type StreamResponse, type Task, TaskFolder } from "@a2a-es/core";
import type { Agent } from "../agent.js";
import type { Snapshot, TaskHead } from "../store/task-store.js";
import type { Follower } from "./follower.js";
import type { Runtime } from "./runtime.js";

export interface Send {
  runtime: Runtime;
  agent: Agent;
  request: SendMessageRequest;
  context: CallContext;
  /** The id for a new task, if it has been chosen already. */
  newTaskId?: string;
  /** Picks the task up if it has taken this very message already, from an earlier attempt to send it. */
  rejoinIfTaken?(snapshot: Snapshot): Promise<StartedTask | undefined>;
}

/** A task that is under way. Its follower must be released. */
export interface StartedTask {
  /** Holds the events up to number `position`; the follower gives those after it. */
  folder: TaskFolder;
  position: number;
  follower: Follower;
  /** The number of the event as of which the sender's first snapshot is taken. */
  opening: number;
  /** Present when the message was sent before: the head as of `position`, where the task may have settled already. */
  rejoined?: TaskHead;
}

/** Picks up a task where it is now, for a caller that has sent its message a second time. */
export function rejoin(runtime: Runtime, { head, task }: Snapshot): StartedTask {
  const follower = runtime.follow(head.id, { after: head.length });
  return { folder: folderOf(task), position: head.length, follower, opening: head.length, rejoined: head };
}

export function folderOf(task: Task, events: StreamResponse[] = []): TaskFolder {
  const folder = new TaskFolder();
  for (const event of [{ task }, ...events]) folder.add(event);
  return folder;
}
