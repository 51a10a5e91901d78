// A context id that a caller chooses could be another caller's at the agent. The agent gets an alias for it, which only
// this caller leads to, and the caller gets its own id back.
import type { Message, StreamResponse, Task, TaskStatus } from "@a2a-es/core";
import type { Scope } from "@a2a-es/server/store";
import { digest } from "../node/digest.js";

export interface Aliased {
  /** As the caller knows it. */
  contextId?: string;
  alias?: string;
}

export function aliasOf({ tenant, owner }: Scope, contextId: string): string {
  return digest("context", tenant, owner, contextId);
}

/** Changes the event, which has come from the wire and is nobody else's. */
export function restoreContext(event: StreamResponse, { contextId, alias }: Aliased): void {
  if (alias === undefined) return;
  const { task, message, statusUpdate, artifactUpdate } = event;
  const status: TaskStatus | undefined = task?.status ?? statusUpdate?.status;
  const holders: (Pick<Task | Message, "contextId"> | undefined)[] = [
    ...[task, message, statusUpdate, artifactUpdate, status?.message],
    ...(task?.history ?? []),
  ];
  for (const holder of holders) if (holder?.contextId === alias) holder.contextId = contextId;
}
