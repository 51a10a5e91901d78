import type { ListTasksResponse, TaskState } from "@a2a-es/core";
import { readListTasksRequest } from "@a2a-es/types";
import type { AgentFlags } from "../commands/shared.js";
import { CliError, messageOf } from "../errors.js";
import { say } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";
import { printHead } from "../output/task.js";
import { withAgent } from "../remote/command.js";
import { pages } from "../remote/pages.js";
import { EMPTY_LIST_NOTE } from "../words.js";

export interface ListFlags extends AgentFlags {
  contextId?: string;
  status?: string;
  pageSize?: number;
  pageToken?: string;
  all?: boolean;
}

export async function listTasks(flags: ListFlags): Promise<void> {
  const { contextId, pageSize } = flags;
  const status = flags.status === undefined ? undefined : stateOf(flags.status);
  const out = new Printer(flags);
  const whole: ListTasksResponse = { tasks: [], nextPageToken: "", pageSize: 0, totalSize: 0 };
  let count = 0;

  await withAgent(flags, async (client, signal) => {
    const getPage = (pageToken?: string) => client.listTasks({ contextId, status, pageSize, pageToken }, { signal });
    for await (const { tasks, ...page } of pages(getPage, flags.pageToken)) {
      Object.assign(whole, page);
      for (const task of tasks) {
        count++;
        if (flags.output === "json" && !flags.stream) whole.tasks.push(task);
        else
          out.result(task, () => {
            printHead(out, task);
            out.field("Updated", task.status.timestamp);
            out.gap();
          });
      }
      if (!flags.all) break;
    }
  });

  if (flags.output === "text" || !flags.stream) {
    out.result(whole, () => {
      out.field("Total", whole.totalSize);
      out.field("Next page token", whole.nextPageToken);
    });
  } else if (whole.nextPageToken) say("note", "There are more tasks: add --all to list them");
  if (count === 0 && !contextId) say("note", `${EMPTY_LIST_NOTE} Add --context-id, or credentials.`);
}

/** Takes `input-required` as well as `TASK_STATE_INPUT_REQUIRED`. */
function stateOf(name: string): TaskState | undefined {
  const status = name
    .toUpperCase()
    .replaceAll(/[ -]/g, "_")
    .replace(/^(TASK_STATE_)?/, "TASK_STATE_");
  try {
    return readListTasksRequest({ status }).status;
  } catch (error) {
    throw new CliError("USAGE", `--${messageOf(error)}`);
  }
}
