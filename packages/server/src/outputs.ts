// What an agent can yield. Each helper only builds a plain value.
import {
  type Artifact,
  type Content,
  type JsonObject,
  type Message,
  messageFields,
  type Part,
  type TaskState,
} from "@a2a-es/core";

/**
 * Text is appended to the turn's one text artifact. A part, or a list of them, is an artifact of its own. The rest are
 * the protocol's events without the ids and times, which the runtime supplies.
 */
export type Output = string | Part | (string | Part)[] | StatusOutput | ArtifactOutput;

export interface StatusOutput {
  statusUpdate: { status: { state: TaskState; message?: Partial<Message> }; metadata?: JsonObject };
}

export interface ArtifactOutput {
  artifactUpdate: { artifact: Partial<Artifact>; append?: boolean; lastChunk?: boolean; metadata?: JsonObject };
}

export interface ArtifactOptions extends Partial<Omit<Artifact, "parts">> {
  /** Adds to the artifact with this `artifactId`, instead of replacing it. */
  append?: boolean;
  /** Pass false when more chunks will follow. */
  lastChunk?: boolean;
}

/**
 * An artifact with a name or metadata, or one chunk of an artifact.
 *
 * ```ts
 * yield artifact("# Summary", { name: "summary.md" });
 * ```
 */
export function artifact(
  content: Content,
  { append, lastChunk = true, ...fields }: ArtifactOptions = {},
): ArtifactOutput {
  return { artifactUpdate: { artifact: { ...fields, parts: messageFields(content).parts }, append, lastChunk } };
}

function status(state: TaskState): (message?: Content) => StatusOutput {
  return (message) => ({ statusUpdate: { status: message ? { state, message: messageFields(message) } : { state } } });
}

/** Tells whoever is watching how the work is going. */
export const progress = status("TASK_STATE_WORKING");

/** Asks the caller a question. Return it, and the answer starts another turn of the same task. */
export const inputRequired = status("TASK_STATE_INPUT_REQUIRED");

/** Asks for an authorization. Return it to pause; yield it to keep running until the credential reaches you. */
export const authRequired = status("TASK_STATE_AUTH_REQUIRED");

/** Completes the task, with a last word. */
export const complete = status("TASK_STATE_COMPLETED");

/** Declines the task. */
export const reject = status("TASK_STATE_REJECTED");

/** Fails the task with a message that the caller may see, which a thrown error's is not. */
export const fail = status("TASK_STATE_FAILED");
