// Makes a send with an `Idempotency-Key` header safe to repeat, on any instance.
import { type A2AError, invalidParams, type Message, type Task } from "@a2a-es/core";
import { sha256 } from "@a2a-es/core/binding";
import type { Records } from "../store/records.js";
import type { Snapshot } from "../store/task-store.js";
import { sleep } from "./clock.js";
import { newId } from "./events.js";
import { scopeOf } from "./runtime.js";
import { rejoin, type Send, type StartedTask } from "./send.js";
import { sortedJson } from "./sorted-json.js";
import { startTurn } from "./start-turn.js";
import { addSentWebhook } from "./webhook-configs.js";

const KEPT = { ttlMs: 24 * 3600 * 1000 };
const MAX_KEY_LENGTH = 256;
/** An attempt holds a lock that expires unless it is renewed, so that one which has died is soon out of the way. */
const LOCKED = { ttlMs: 6000 };
const RENEWAL_MS = 2000;
const LONGEST_POLL_MS = 250;

interface Keyed {
  /** Of the request. */
  digest: string;
  /** Chosen before the first attempt, so that no two attempts can make two tasks. */
  taskId: string;
  /** Before the first attempt: the length of the task's log, and how many of its messages had this one's id. */
  length: number;
  namesakes: number;
  done?: true;
  reply?: Message;
}

export async function startOnce(send: Send, header: string): Promise<StartedTask | Message> {
  const { runtime, context } = send;
  runtime.checkOpen();
  if (header.length > MAX_KEY_LENGTH)
    throw invalidParams("Idempotency-Key", `expected at most ${MAX_KEY_LENGTH} characters`);
  const records = runtime.store.records<Keyed>("a2a.idempotency");
  const locks = runtime.store.records<null>("a2a.attempts");
  const key = await digestOf([scopeOf(context), header]);
  const fresh = await firstAttempt(send);
  for (let pollMs = 5; ; pollMs = Math.min(2 * pollMs, LONGEST_POLL_MS)) {
    const keyed = (await records.create(key, fresh, KEPT)) ? fresh : (await records.get(key))?.value;
    if (!keyed) continue;
    if (keyed.digest !== fresh.digest) throw keyReused();
    const outcome = keyed === fresh ? undefined : await outcomeSoFar(send, keyed);
    if (outcome) return outcome;
    const version = await locks.create(key, null, LOCKED);
    if (version) return attempt(send, { records, key, keyed, lock: hold(locks, key, version) });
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
  };
}

function countNamesakes({ history = [] }: Task, { messageId, role }: Message): number {
  return history.filter((each) => each.messageId === messageId && each.role === role).length;
}

/** The task's log, not the record, says whether an attempt took effect: a crash can come between the two. */
async function outcomeSoFar(send: Send, keyed: Keyed): Promise<StartedTask | Message | undefined> {
  const { runtime, context } = send;
  if (keyed.reply) return keyed.reply;
  if (keyed.done) return rejoin(runtime, await runtime.load(keyed.taskId, {}, context));
  const snapshot = await runtime.store.load(keyed.taskId, {});
  return snapshot && rejoinIfTaken(send, keyed, snapshot);
}

async function rejoinIfTaken(send: Send, keyed: Keyed, snapshot: Snapshot): Promise<StartedTask | undefined> {
  if (countNamesakes(snapshot.task, send.request.message) <= keyed.namesakes) return undefined;
  // The attempt that landed may not have got as far as its webhook.
  await addSentWebhook(send, keyed.taskId, keyed.length);
  return rejoin(send.runtime, snapshot);
}

interface Lock {
  /** Stops renewing it. It then keeps out those who looked at the key just before its outcome was there. */
  lapse(): void;
  release(): void;
}

/** Whatever fails here, the lock just expires. */
function hold(locks: Records<null>, key: string, version: string): Lock {
  let latest = Promise.resolve(version);
  const renewal = setInterval(() => {
    latest = latest.then(async (held) => (await locks.replace(key, held, null, LOCKED).catch(() => {})) ?? held);
  }, RENEWAL_MS);
  // A handler that never answers must not keep a closed server's process alive.
  renewal.unref?.();
  return {
    lapse: () => clearInterval(renewal),
    release: () => void latest.then((held) => locks.delete(key, held)).catch(() => {}),
  };
}

interface Attempt {
  records: Records<Keyed>;
  key: string;
  keyed: Keyed;
  lock: Lock;
}

async function attempt(send: Send, { records, key, keyed, lock }: Attempt): Promise<StartedTask | Message> {
  try {
    const started = await startTurn({
      ...send,
      newTaskId: keyed.taskId,
      rejoinIfTaken: (snapshot) => rejoinIfTaken(send, keyed, snapshot),
    });
    // A direct reply is kept nowhere else, so it is stored before it is given. A task speaks for itself.
    if ("parts" in started) await records.put(key, { ...keyed, done: true, reply: started }, KEPT);
    else records.put(key, { ...keyed, done: true }, KEPT).catch(() => {});
    return started;
  } catch (error) {
    lock.release();
    throw error;
  } finally {
    lock.lapse();
  }
}

function digestOf(value: unknown): Promise<string> {
  return sha256(sortedJson(value));
}
