import { isTerminal } from "@a2a-es/core";
import type { Append, TaskHead } from "./task-store.js";

/** The head after a change, or undefined when the change is refused. The SQL stores state the same rule in SQL. */
export function advance(head: TaskHead, { events, expect, set }: Append): TaskHead | undefined {
  const { writer = head.writer, listening = head.listening, length = head.length } = expect;
  if (isTerminal(head.state) || writer !== head.writer || listening !== head.listening || length !== head.length)
    return undefined;
  return {
    id: head.id,
    contextId: head.contextId,
    tenant: head.tenant,
    owner: head.owner,
    state: set.state ?? head.state,
    updatedAt: set.updatedAt ?? head.updatedAt,
    length: head.length + events.length,
    writer: set.writer === undefined ? head.writer : set.writer,
    listening: set.listening ?? head.listening,
  };
}
