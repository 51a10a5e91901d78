import type { StreamResponse, TaskState } from "@a2a-es/core";
import { sleep } from "../../runtime/clock.js";
import { sortedJson } from "../../runtime/sorted-json.js";
import type { Append, TaskHead, TaskStore } from "../task-store.js";

export interface Subject {
  store: TaskStore;
  /** The same data as another instance sees it. Default: `store` itself. */
  other?: TaskStore;
}

export type Cases = Record<string, (store: TaskStore, other: TaskStore) => Promise<void>>;

/** Legal in JSON, and trouble for a database. */
export const ODD_TEXT = "\u0000 \u0001 \ud800 \udc00 😀 é \u007f0000 '\" \\ \\u0000 \n\r\u2028 {,} NULL $1 %_";

const PATIENCE_MS = 20_000;

export function same(actual: unknown, expected: unknown, what: string): void {
  const [got, wanted] = [sortedJson(actual), sortedJson(expected)];
  if (got !== wanted) throw new Error(`${what}: expected ${wanted?.slice(0, 1000)}, got ${got?.slice(0, 1000)}`);
}

export async function eventually(probe: () => unknown, expected: unknown, what: string): Promise<void> {
  let actual = await probe();
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; actual = await probe()) {
    if (sortedJson(actual) === sortedJson(expected)) return;
    await sleep(10);
  }
  same(actual, expected, what);
}

export function headOf(id: string, fields: Partial<TaskHead> = {}): TaskHead {
  const head = { id, contextId: "context", tenant: "", owner: "", updatedAt: 1_800_000_000_000_001, length: 1 };
  return { ...head, state: "TASK_STATE_WORKING", writer: "instance/1", listening: false, ...fields };
}

export function opening({ id, contextId, state }: TaskHead): StreamResponse {
  const history = [{ messageId: "first", role: "ROLE_USER" as const, parts: [{ text: "hi" }] }];
  return { task: { id, contextId, status: { state }, history } };
}

export async function addTask(store: TaskStore, id: string, fields?: Partial<TaskHead>): Promise<TaskHead> {
  const head = headOf(id, fields);
  same(await store.create(head, [opening(head)]), true, "create");
  return head;
}

export function chunk(text: string): StreamResponse {
  const artifact = { artifactId: "a", parts: [{ text }] };
  return { artifactUpdate: { taskId: "t", contextId: "context", artifact, append: true } };
}

export function chunks(...texts: string[]): Append {
  return { events: texts.map(chunk), expect: {}, set: {} };
}

export function moveTo(state: TaskState, updatedAt = 1_800_000_000_000_002): Append {
  const events = [{ statusUpdate: { taskId: "t", contextId: "context", status: { state } } }];
  return { events, expect: {}, set: { state, updatedAt, writer: null } };
}

/** The whole log, however many reads it takes. */
export async function logOf(store: TaskStore, id: string): Promise<StreamResponse[]> {
  const log: StreamResponse[] = [];
  for (;;) {
    const events = (await store.read(id, log.length, 100))?.events ?? [];
    if (events.length === 0) return log;
    log.push(...events);
  }
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}
