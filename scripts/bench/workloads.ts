// What the benchmark asks of a server. Each prepares its data and gives an operation that checks its own result.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { type Client, file } from "@a2a-es/client";
import type { Part, SendMessageRequest, Task, TaskState } from "@a2a-es/types";
import { load } from "./measure.js";

export type Workload = (remote: Client) => Promise<() => Promise<unknown>>;

export const SMALL_TEXT = "A message of one hundred bytes. ".repeat(4).slice(0, 100);

export function requestOf(parts: Part[], contextId?: string): SendMessageRequest {
  return { message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts, contextId } };
}

function checkEcho(task: Task | undefined, parts: Part[]): void {
  const echoed = task?.artifacts?.[0]?.parts;
  const [sent, got] = [parts.at(-1), echoed?.at(-1)];
  assert(
    task?.status.state === "TASK_STATE_COMPLETED" && echoed?.length === parts.length,
    "the task is not a completed echo",
  );
  assert(
    got?.text === sent?.text && got?.raw === sent?.raw && typeof got?.data === typeof sent?.data,
    "the echo differs",
  );
}

export function send(parts: Part[] = [{ text: SMALL_TEXT }]): Workload {
  return async (remote) => async () => checkEcho((await remote.sendMessage(requestOf(parts))).task, parts);
}

export function sendFile(bytes: number): Workload {
  return (remote) => send([file(randomBytes(bytes), { mediaType: "application/octet-stream" })])(remote);
}

export const getTask: Workload = async (remote) => {
  const parts = [{ text: SMALL_TEXT }];
  const ids: string[] = [];
  for (let count = 0; count < 100; count++) ids.push((await remote.sendMessage(requestOf(parts))).task?.id ?? "");
  let next = 0;
  return async () => checkEcho(await remote.getTask({ id: ids[next++ % ids.length] as string }), parts);
};

export function stream(chunks: number, pauseMs = 0): Workload {
  const text = pauseMs > 0 ? `chunks ${chunks} ${pauseMs}` : `chunks ${chunks}`;
  return async (remote) => async () => {
    let seen = 0;
    for await (const { artifactUpdate } of remote.sendStreamingMessage(requestOf([{ text }]))) {
      if (artifactUpdate) assert.equal(artifactUpdate.artifact.parts[0]?.text, `${seen++} `);
    }
    assert.equal(seen, chunks);
  };
}

/** Makes `count` tasks, one in ten of them paused. */
export async function seed(remote: Client, count: number, contextId?: string): Promise<void> {
  let made = 0;
  const one = (): Promise<unknown> =>
    remote.sendMessage(requestOf([{ text: made++ % 10 === 0 ? "ask" : SMALL_TEXT }], contextId));
  await load(one, 16, (started) => started < count);
}

export function list(tasks: number, status?: TaskState): Workload {
  return async (remote) => {
    await seed(remote, tasks, "listed");
    return async () => {
      const page = await remote.listTasks({ contextId: "listed", pageSize: 50, status });
      assert.deepEqual([page.tasks.length, page.totalSize], [50, status ? tasks / 10 : tasks]);
    };
  };
}
