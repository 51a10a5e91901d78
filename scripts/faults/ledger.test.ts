import { describe, expect, test } from "vitest";
import { chunk } from "../../packages/server/src/store/contract/tools.js";
import { audit } from "./ledger.js";

describe("the audit", () => {
  const ids = { id: "t", contextId: "context" };
  const task = { ...ids, status: { state: "TASK_STATE_WORKING" }, history: [{ parts: [{ text: "chunks 2" }] }] };
  const end = { statusUpdate: { taskId: "t", contextId: "context", status: { state: "TASK_STATE_COMPLETED" } } };
  const [zero, one] = [chunk("0 "), chunk("1 ")];
  const sound = [{ task }, zero, one, end];
  const told = (...numbers) => numbers.map((number) => [number, sound[number - 1]]);

  test.each([
    [undefined, { account: { streamed: told(2, 3, 4), pushed: told(1, 2, 2, 3, 4), snapshots: [task] } }],
    ["made 2 tasks", { copies: 2 }],
    ["stranded", { head: { writer: "instance/1" } }],
    ["head disagrees", { head: { length: 3 } }],
    ["follows the end", { log: [...sound, end] }],
    ["never was", { account: { snapshots: [{ ...task, status: { state: "TASK_STATE_FAILED" } }] } }],
    ["a stream lost", { account: { streamed: told(2, 4) } }],
    ["a stream lost", { account: { streamed: told(2, 2) } }],
    ["a message was lost", { account: { messages: 2 } }],
    ["chunks were lost", { log: [{ task }, one, zero, end] }],
    ["chunks were lost", { log: [{ task }, zero, end] }],
    ["a webhook missed", { account: { pushed: told(1, 3, 2, 4) } }],
  ])("finds: %s", (finding, { account, head, log = sound, copies = 1 }) => {
    const stored = { head: { ...ids, writer: null, state: "TASK_STATE_COMPLETED", length: log.length, ...head }, log };
    const found = audit({ messages: 1, snapshots: [], streamed: [], ...account }, Array(copies).fill(stored));
    expect(found).toEqual(finding ? [expect.stringContaining(finding)] : []);
  });
});
