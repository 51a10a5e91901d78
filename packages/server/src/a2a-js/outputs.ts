// The SDK's events as our outputs.
import {
  type Artifact,
  isInterrupted,
  isSettled,
  type Message,
  type Task,
  type TaskArtifactUpdateEvent,
  type TaskStatusUpdateEvent,
} from "@a2a-es/core";
import * as sdk from "@a2a-js/sdk";
import type { AgentExecutionEvent } from "@a2a-js/sdk/server";
import { type ArtifactOutput, complete, inputRequired, type StatusOutput } from "../outputs.js";
import type { Events } from "./execute.js";

type Output = StatusOutput | ArtifactOutput;

/** `first` is the step already taken from `events`, and `before` the task that the turn continues. */
export async function* outputsOf(
  first: ReturnType<Events["next"]>,
  events: Events,
  before: Task | undefined,
): AsyncGenerator<Output, void, undefined> {
  let state = "TASK_STATE_WORKING";
  /** A turn begins by publishing its task as it found it, still paused. That counts only if nothing follows. */
  let pausedSnapshot: Output | undefined;
  try {
    for (let step = await first; !step.done; step = await events.next()) {
      for (const output of translate(step.value, before)) {
        if (!("statusUpdate" in output)) {
          yield output;
          continue;
        }
        const { status, metadata } = output.statusUpdate;
        pausedSnapshot = step.value.kind === "task" && isInterrupted(status.state) ? output : undefined;
        if (pausedSnapshot) {
          if (metadata) yield statusOutput({ metadata });
          continue;
        }
        if (status.state !== state || status.message || metadata) yield output;
        state = status.state;
        // As in the SDK, an executor may go on after it has asked for an authorization.
        if (isSettled(status.state) && state !== "TASK_STATE_AUTH_REQUIRED") return;
      }
    }
  } finally {
    await events.return();
  }
  if (pausedSnapshot) yield pausedSnapshot;
  else if (state === "TASK_STATE_WORKING") throw new Error("The executor returned without ending or pausing its task");
}

function translate(event: AgentExecutionEvent, before: Task | undefined): Output[] {
  switch (event.kind) {
    case "artifactUpdate":
      return [artifactOutput(sdk.TaskArtifactUpdateEvent.toJSON(event.data) as TaskArtifactUpdateEvent)];
    case "statusUpdate":
      return [statusOutput(sdk.TaskStatusUpdateEvent.toJSON(event.data) as TaskStatusUpdateEvent)];
    case "message": {
      // The SDK leaves a continued task paused when the answer is a bare message.
      const message = sdk.Message.toJSON(event.data) as Message;
      return [before ? inputRequired(message) : complete(message)];
    }
    case "task": {
      const task = sdk.Task.toJSON(event.data) as Task;
      const fresh = (task.artifacts ?? []).filter((artifact) => !isIn(before, artifact));
      return [...fresh.map((artifact) => artifactOutput({ artifact })), statusOutput(task)];
    }
  }
}

function isIn(task: Task | undefined, artifact: Artifact): boolean {
  const known = task?.artifacts?.find(({ artifactId }) => artifactId === artifact.artifactId);
  const inSdkOrder = known && sdk.Artifact.toJSON(sdk.Artifact.fromJSON(known));
  return JSON.stringify(inSdkOrder) === JSON.stringify(artifact);
}

/** SDK code fills unused fields with empty values, which are left out here. SUBMITTED is the runtime's to say. */
function statusOutput({ status, metadata }: Partial<Pick<Task, "status" | "metadata">>): StatusOutput {
  const state = status && isSettled(status.state) ? status.state : "TASK_STATE_WORKING";
  return {
    statusUpdate: {
      status: { state, message: status?.message?.parts && status.message },
      metadata: Object.keys(metadata ?? {}).length > 0 ? metadata : undefined,
    },
  };
}

/** Executors often close an artifact with a chunk that has no parts, which A2A does not allow (section 4.1.7). */
function artifactOutput(update: ArtifactOutput["artifactUpdate"]): ArtifactOutput {
  return { artifactUpdate: { ...update, artifact: { parts: [{ text: "" }], ...update.artifact } } };
}
