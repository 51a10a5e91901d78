// Tasks, messages and events as text.
import {
  type Artifact,
  isSettled,
  type Message,
  type Part,
  type StreamResponse,
  type Task,
  type TaskStatus,
} from "@a2a-es/core";
import { fileSummary } from "../words.js";
import { safeJson } from "./escape.js";
import type { Printer } from "./printer.js";

export function printHead(out: Printer, { id, contextId, status }: Task): void {
  out.field("Task ID", id);
  out.field("Context ID", contextId);
  out.field("State", status.state);
}

export function printTask(out: Printer, task: Task, withHistory = out.flags.verbose): void {
  printHead(out, task);
  out.detail("Metadata", task.metadata);
  for (const message of (withHistory && task.history) || []) {
    out.field("History", message.role);
    printMessageBody(out, message, "Message");
  }
  for (const artifact of task.artifacts ?? []) printArtifact(out, artifact);
  printStatusNote(out, task.status);
}

export function printReply(out: Printer, message: Message): void {
  out.field("Task ID", message.taskId);
  out.field("Context ID", message.contextId);
  printMessageBody(out, message, "Message");
}

/** Prints events as they come. The chunks of an artifact's text flow into one block. */
export function eventPrinter(out: Printer): (event: StreamResponse) => void {
  let flowing: string | undefined;
  return ({ task, message, statusUpdate, artifactUpdate }) => {
    if (task) printTask(out, task);
    else if (message) printReply(out, message);
    else if (statusUpdate) {
      const { taskId: id, contextId, status } = statusUpdate;
      // Whoever reads only the tail must find the ids there.
      if (isSettled(status.state)) printHead(out, { id, contextId, status });
      else out.field("State", status.state);
      printStatusNote(out, status);
    } else if (artifactUpdate.append && artifactUpdate.artifact.artifactId === flowing) {
      for (const part of artifactUpdate.artifact.parts) printPart(out, part, "Text");
    } else printArtifact(out, artifactUpdate.artifact);
    flowing = artifactUpdate?.artifact.artifactId;
  };
}

function printStatusNote(out: Printer, { timestamp, message }: TaskStatus): void {
  out.detail("Updated", timestamp);
  if (message) printMessageBody(out, message, "Message");
}

function printMessageBody(out: Printer, message: Message, label: string): void {
  out.detail("Message ID", message.messageId);
  out.detail("Metadata", message.metadata);
  for (const part of message.parts) {
    out.close();
    printPart(out, part, label);
  }
  out.close();
}

function printArtifact(out: Printer, artifact: Artifact): void {
  out.field("Artifact", artifact.name || artifact.artifactId);
  if (artifact.name) out.detail("Artifact ID", artifact.artifactId);
  out.detail("Description", artifact.description);
  out.detail("Metadata", artifact.metadata);
  for (const part of artifact.parts) printPart(out, part, "Text");
}

function printPart(out: Printer, part: Part, textLabel: string): void {
  out.detail("Part", part.mediaType || Object.keys(part)[0]);
  out.detail("Metadata", part.metadata);
  if (part.text !== undefined) out.block(textLabel, part.text);
  else if (part.data !== undefined) {
    out.block("Data", safeJson(part.data, 2));
    out.close();
  } else out.field("File", fileSummary(part));
}
