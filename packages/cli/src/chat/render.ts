// A turn's events, for a person to read.
import { isInterrupted, isSettled, type Part, type StreamResponse, type TaskStatus, textOf } from "@a2a-es/core";
import { safeJson } from "../output/escape.js";
import { fileSummary, stateName } from "../words.js";
import type { Screen, Style } from "./screen.js";

/** `shown` holds the artifacts of earlier turns, which the snapshot of a continued task repeats. */
export function turnRenderer(screen: Screen, shown: ReadonlySet<string>): (event: StreamResponse) => void {
  let flowing: string | undefined;

  function parts(all: Part[], style?: Style): void {
    for (const part of all) {
      if (part.text !== undefined) screen.write(part.text, style);
      else if (part.data !== undefined) screen.line(safeJson(part.data, 2), style ?? "cyan");
      else screen.line(`[file] ${fileSummary(part)}`, style ?? "magenta");
    }
  }

  function message(all: Part[], style?: Style): void {
    for (const part of all) {
      screen.endLine();
      parts([part], style);
    }
    screen.endLine();
  }

  function status({ state, message: note }: TaskStatus): void {
    if (!isSettled(state)) screen.busy((note && textOf(note)) || stateName(state));
    else if (state === "TASK_STATE_COMPLETED") message(note?.parts ?? []);
    else {
      const style = isInterrupted(state) ? "yellow" : "red";
      if (state !== "TASK_STATE_INPUT_REQUIRED" || !note) screen.line(`[${stateName(state)}]`, style);
      message(note?.parts ?? [], style);
    }
  }

  return ({ task, message: reply, statusUpdate, artifactUpdate }) => {
    if (reply) message(reply.parts);
    else if (statusUpdate) status(statusUpdate.status);
    else if (task) {
      for (const artifact of task.artifacts ?? []) {
        if (shown.has(artifact.artifactId)) continue;
        screen.endLine();
        parts(artifact.parts);
        flowing = artifact.artifactId;
      }
      if (!task.status.message || !shown.has(task.status.message.messageId)) status(task.status);
    } else {
      const { artifact, append } = artifactUpdate;
      if (!append || artifact.artifactId !== flowing) screen.endLine();
      if (!append && artifact.name) screen.line(artifact.name, "bold");
      parts(artifact.parts);
      flowing = artifact.artifactId;
    }
  };
}
