import { expect, test } from "vitest";
import { bytesOf, file, TaskFolder, textOf } from "./index.js";

const ids = { taskId: "t", contextId: "c" };
const chunk = (artifactId, text, append, fields = {}) => ({
  artifactUpdate: { ...ids, artifact: { artifactId, parts: [{ text }], ...fields }, append },
});
const said = (text) => ({ messageId: text, role: "ROLE_AGENT", parts: [{ text }] });
const status = (state, text) => ({ statusUpdate: { ...ids, status: { state, message: said(text) } } });

function fold(...events) {
  const folder = new TaskFolder();
  for (const event of events) folder.add(event);
  return folder;
}

test("chunks are neither doubled nor lost, and the events stay as they were", () => {
  const events = [
    chunk("a", "1", false),
    chunk("b", "x", true),
    chunk("a", "2", true, { name: "A" }),
    chunk("b", "y", false),
  ];
  const before = structuredClone(events);
  expect(fold(...events).snapshot().artifacts).toEqual([
    { artifactId: "a", name: "A", parts: [{ text: "1" }, { text: "2" }] },
    { artifactId: "b", parts: [{ text: "y" }] },
  ]);
  expect(events).toEqual(before);
});

test("a snapshot does not change afterwards, and a task event replaces what came before", () => {
  const folder = fold(chunk("a", "1", false));
  const early = folder.snapshot();
  folder.add(chunk("a", "2", true));
  folder.add({ task: folder.snapshot() });
  folder.add(chunk("a", "3", true));
  expect([textOf(early), textOf(folder.snapshot())]).toEqual(["1", "123"]);
});

test("history keeps questions but not progress notes, and can be cut to its latest messages", () => {
  const folder = fold(
    { message: said("hi") },
    status("TASK_STATE_WORKING", "busy"),
    status("TASK_STATE_INPUT_REQUIRED", "why?"),
  );
  expect(folder.snapshot().history.map(textOf)).toEqual(["hi", "why?"]);
  expect(folder.snapshot({ historyLength: 1 }).history.map(textOf)).toEqual(["why?"]);
  expect(folder.snapshot({ historyLength: 0 })).not.toHaveProperty("history");
});

test("a paused task's text includes its question, even when it has artifacts", () => {
  expect(textOf(fold(chunk("a", "Draft", false), status("TASK_STATE_INPUT_REQUIRED", "Send it?")).snapshot())).toBe(
    "Draft\nSend it?",
  );
});

test("a file's bytes come back as they went in, also from a view into a larger buffer", () => {
  const bytes = Uint8Array.of(9, 0, 255, 128, 9).subarray(1, 4);
  expect(bytesOf(file(bytes))).toEqual(Uint8Array.of(0, 255, 128));
});
