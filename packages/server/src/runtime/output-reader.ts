import { isSettled, messageFields, type Part, type StreamResponse } from "@a2a-es/core";
import { ReadError, readTaskArtifactUpdateEvent, readTaskStatusUpdateEvent } from "@a2a-es/types";
import type { ArtifactOutput, Output, StatusOutput } from "../outputs.js";
import { agentMessage, type Change, newId, statusChange, type TaskIds } from "./events.js";

const NO_CHANGE = {};

/** Turns one turn's outputs into events. It throws a `ReadError` for an output that would not be valid A2A. */
export class OutputReader {
  #textArtifactId: string | undefined;

  constructor(private readonly task: TaskIds) {}

  read(output: Output): Change {
    if (typeof output === "string") return { events: [this.#text(output)], set: NO_CHANGE };
    if (typeof output !== "object" || output === null)
      throw new ReadError(`expected text, a part or an event, got ${output}`);
    if ("statusUpdate" in output) return this.#status(output.statusUpdate);
    const update = "artifactUpdate" in output ? output.artifactUpdate : wholeArtifact(output);
    const { id: taskId, contextId } = this.task;
    const artifact = merged(update.artifact, { artifactId: update.artifact?.artifactId ?? newId() });
    const artifactUpdate = readTaskArtifactUpdateEvent(merged(update, { taskId, contextId, artifact }));
    if (artifactUpdate.artifact.parts.length === 0) throw new ReadError("an artifact needs at least one part");
    return { events: [{ artifactUpdate }], set: NO_CHANGE };
  }

  #text(text: string): StreamResponse {
    const { id: taskId, contextId } = this.task;
    const append = this.#textArtifactId !== undefined;
    this.#textArtifactId ??= newId();
    const artifact = { artifactId: this.#textArtifactId, parts: [{ text }] };
    return { artifactUpdate: append ? { taskId, contextId, artifact, append } : { taskId, contextId, artifact } };
  }

  #status(update: StatusOutput["statusUpdate"]): Change {
    const { status } = update;
    const { id, contextId } = this.task;
    if (status?.state !== "TASK_STATE_WORKING" && !isSettled(status?.state)) {
      throw new ReadError(`a running task cannot go to the state ${status?.state}`);
    }
    const { events, set } = statusChange(
      this.task,
      status?.state,
      status?.message && agentMessage(status.message, contextId, id),
    );
    const own = events[0]?.statusUpdate;
    const statusUpdate = readTaskStatusUpdateEvent(
      merged(update, merged(own, { status: merged(status, own?.status) })),
    );
    return { events: [{ statusUpdate }], set };
  }
}

/** A spread that is followed by new properties is several times slower on Node.js 20. */
function merged(given: object | undefined, own: object | undefined): object {
  return Object.assign({}, given, own);
}

function wholeArtifact(content: Part | (string | Part)[]): ArtifactOutput["artifactUpdate"] {
  return { artifact: { parts: messageFields(content).parts }, lastChunk: true };
}
