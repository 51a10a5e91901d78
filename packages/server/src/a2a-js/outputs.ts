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
import type { ArtifactOutput, StatusOutput } from "../outputs.js";
import type { Events } from "./execute.js";

type Output = StatusOutput | ArtifactOutput;

/** `first` is the step already taken from `events`, and `before` the task that the turn continues, still paused. */
export async function* outputsOf(
  first: ReturnType<Events["next"]>,
  events: Events,
  before: Task | undefined,
): AsyncGenerator<Output, void, undefined> {
  let state = "TASK_STATE_WORKING";
  /** In the SDK a continued task stays paused, and is published so, until it is given another status. */
  let pause = before && statusOutput({ status: before.status });
  try {
    for (let step = await first; !step.done; step = await events.next()) {
      for (const output of translate(step.value, before, pause)) {
        if (!("statusUpdate" in output)) {
          yield output;
          continue;
        }
        const { status, metadata } = output.statusUpdate;
        pause = step.value.kind === "task" && isInterrupted(status.state) ? output : undefined;
        if (pause) {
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
  if (pause) yield pause;
  else if (state === "TASK_STATE_WORKING") throw new Error("The executor returned without ending or pausing its task");
}

function translate(event: AgentExecutionEvent, before: Task | undefined, pause: StatusOutput | undefined): Output[] {
  switch (event.kind) {
    case "artifactUpdate":
      return [artifactOutput(sdk.TaskArtifactUpdateEvent.toJSON(event.data) as TaskArtifactUpdateEvent)];
    case "statusUpdate":
      return [statusOutput(sdk.TaskStatusUpdateEvent.toJSON(event.data) as TaskStatusUpdateEvent)];
    case "message": {
      // A bare message ends the turn, and leaves a paused task paused.
      const state = pause?.statusUpdate.status.state ?? "TASK_STATE_COMPLETED";
      return [statusOutput({ status: { state, message: sdk.Message.toJSON(event.data) as Message } })];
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
  return JSON.stringify(known) === JSON.stringify(artifact);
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
