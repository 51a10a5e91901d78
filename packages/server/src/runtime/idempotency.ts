// Makes a send with an `Idempotency-Key` header safe to repeat, on any instance.
import { type A2AError, invalidParams, type Message, type Task } from "@a2a-es/core";
import type { Records } from "../store/records.js";
import { sleep } from "./clock.js";
import { newId } from "./events.js";
import { isOutage } from "./outage.js";
import { scopeOf } from "./runtime.js";
import { sortedJson } from "./sorted-json.js";
import { addSentWebhook, rejoin, type Send, type StartedTask, startTurn } from "./start-turn.js";

const KEPT = { ttlMs: 24 * 3600 * 1000 };
const MAX_KEY_LENGTH = 256;
/** An attempt under way touches its record this often, and is taken for dead when it has missed three times. */
const HEARTBEAT_MS = 2000;
const LONGEST_POLL_MS = 250;

interface Keyed {
  /** Of the request. */
  digest: string;
  /** Chosen before the first attempt, so that no two attempts can make two tasks. */
  taskId: string;
  /** Before the first attempt: the length of the task's log, and how many of its messages had this one's id. */
  length: number;
  namesakes: number;
  stage: "trying" | "failed" | "done";
  reply?: Message;
}

export async function startOnce(send: Send, header: string): Promise<StartedTask | Message> {
  const { runtime, context } = send;
  runtime.checkOpen();
  if (header.length > MAX_KEY_LENGTH)
    throw invalidParams("Idempotency-Key", `expected at most ${MAX_KEY_LENGTH} characters`);
  const records = runtime.store.records<Keyed>("a2a.idempotency");
  const key = await digestOf([scopeOf(context), header]);
  const fresh = await firstAttempt(send);
  let watched = { version: "", since: 0 };
  for (let pollMs = 5; ; pollMs = Math.min(2 * pollMs, LONGEST_POLL_MS)) {
    const created = await records.create(key, fresh, KEPT);
    if (created) return attempt(send, { records, key, version: created, keyed: fresh });
    const found = await records.get(key);
    if (!found) continue;
    const { value: keyed, version } = found;
    if (keyed.digest !== fresh.digest) throw keyReused();
    const outcome = await outcomeSoFar(send, keyed);
    if (outcome) return outcome;

    if (version !== watched.version) watched = { version, since: Date.now() };
    if (keyed.stage === "failed" || Date.now() - watched.since > 3 * HEARTBEAT_MS) {
      const retried = { ...keyed, stage: "trying" } as const;
      const taken = await records.replace(key, version, retried, KEPT);
      if (taken) return attempt(send, { records, key, version: taken, keyed: retried });
    }
    await sleep(pollMs);
    context.signal?.throwIfAborted();
    runtime.checkOpen();
  }
}

function keyReused(): A2AError {
  const advice = "repeat that one exactly, messageId included, or use a new key";
  return invalidParams("Idempotency-Key", `was used before for a different request: ${advice}`);
}

async function firstAttempt({ runtime, request, context }: Send): Promise<Keyed> {
  const { taskId } = request.message;
  const before = taskId ? await runtime.load(taskId, { artifacts: false }, context) : undefined;
  return {
    digest: await digestOf(request),
    taskId: taskId ?? newId(),
    length: before?.head.length ?? 0,
    namesakes: before ? countNamesakes(before.task, request.message) : 0,
    stage: "trying",
  };
}

function countNamesakes({ history = [] }: Task, { messageId, role }: Message): number {
  return history.filter((each) => each.messageId === messageId && each.role === role).length;
}

/** The task's log, not the record, says whether an attempt took effect: a crash can come between the two. */
async function outcomeSoFar(send: Send, keyed: Keyed): Promise<StartedTask | Message | undefined> {
  const { runtime, request, context } = send;
  if (keyed.reply) return keyed.reply;
  if (keyed.stage === "done") return rejoin(runtime, await runtime.load(keyed.taskId, {}, context));
  const snapshot = await runtime.store.load(keyed.taskId, {});
  if (!snapshot || countNamesakes(snapshot.task, request.message) <= keyed.namesakes) return undefined;
  await addSentWebhook(send, keyed.taskId, keyed.length);
  return rejoin(runtime, snapshot);
}

interface Claim {
  records: Records<Keyed>;
  key: string;
  version: string;
  keyed: Keyed;
}

async function attempt(send: Send, { records, key, version, keyed }: Claim): Promise<StartedTask | Message> {
  const { runtime, request } = send;
  let latest = Promise.resolve(version);
  const save = (changes: Partial<Keyed>): Promise<string> => {
    latest = latest.then(async (held) => {
      const saved = await records.replace(key, held, { ...keyed, ...changes }, KEPT).catch((error) => {
        if (!isOutage(error)) runtime.logger.error("An idempotency key could not be stored", { error });
      });
      return saved ?? held;
    });
    return latest;
  };
  const heartbeat = setInterval(() => save({}), HEARTBEAT_MS);
  try {
    const isTaken = (task: Task): boolean => countNamesakes(task, request.message) > keyed.namesakes;
    const started = await startTurn({ ...send, newTaskId: keyed.taskId, isTaken }).finally(() =>
      clearInterval(heartbeat),
    );
    // A direct reply is kept nowhere else, so it is stored before it is given.
    if ("parts" in started)
      await latest.then(() => records.put(key, { ...keyed, stage: "done", reply: started }, KEPT));
    else void save({ stage: "done" });
    return started;
  } catch (error) {
    clearInterval(heartbeat);
    void save({ stage: "failed" });
    throw error;
  }
}

/** The order of an object's keys depends on the transport, so it must not count. */
async function digestOf(value: unknown): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(sortedJson(value)));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}
