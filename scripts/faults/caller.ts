// One caller of the fault run. It takes each step of a conversation to any instance, until one answers.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@a2a-es/client";
import { A2AError, type CallReply, isTerminal, type SendMessageRequest, type Task } from "@a2a-es/core";
import type { Cluster } from "./cluster.js";
import type { Account } from "./ledger.js";
import type { Random } from "./random.js";

/** What a call may fail with while its instance or the database is away. */
const EXCUSES = ["UNAVAILABLE", "DEADLINE_EXCEEDED"];
const GIVE_UP_MS = 90_000;

export interface CallerSetup {
  cluster: Cluster;
  random: Random;
  /** A webhook's URL is this and its context's id. */
  webhookBase: string;
  accounts: Map<string, Account>;
}

export class Conversation {
  readonly #account: Account = { contextId: crypto.randomUUID(), messages: 0, snapshots: [], streamed: [] };
  readonly #tenant: string | undefined;

  constructor(private readonly setup: CallerSetup) {
    this.#tenant = setup.random.pick([undefined, "again"]);
    if (setup.random.below(3) === 0) this.#account.pushed = [];
    setup.accounts.set(this.#account.contextId, this.#account);
  }

  hold(): Promise<unknown> {
    const { random } = this.setup;
    const chunks = `chunks ${5 + random.below(30)} ${random.below(40)}`;
    return random.pick([
      () => this.#send("hello \u0000"),
      () => this.#send(chunks),
      () => this.#stream(chunks),
      () => this.#stream(chunks),
      () => this.#answer(),
      () => this.#cancel(chunks),
    ])();
  }

  async #answer(): Promise<void> {
    const { id, status } = await this.#send("ask");
    if (isTerminal(status.state)) return;
    await sleep(this.setup.random.below(500));
    await this.#send("the answer", { taskId: id });
  }

  async #cancel(text: string): Promise<void> {
    const { id } = await this.#send(text, { returnImmediately: true });
    const task = { id, tenant: this.#tenant };
    await sleep(this.setup.random.below(200));
    await this.#show((remote) =>
      remote
        .cancelTask(task)
        .catch((error) => (error.code === "TASK_NOT_CANCELABLE" ? remote.getTask(task) : Promise.reject(error))),
    );
    const { contextId } = this.#account;
    await this.#show(
      async (remote) => (await remote.listTasks({ tenant: this.#tenant, contextId, includeArtifacts: true })).tasks[0],
    );
  }

  async #send(text: string, options?: { taskId?: string; returnImmediately?: boolean }): Promise<Task> {
    const request = this.#request(text, options);
    const headers = { "idempotency-key": request.message.messageId };
    const task = await this.#show(async (remote) => (await remote.sendMessage(request, { headers })).task);
    this.#account.messages++;
    return task;
  }

  /** Follows a task to its end, resuming wherever the stream breaks. */
  async #stream(text: string): Promise<void> {
    const request = this.#request(text);
    const headers = { "idempotency-key": request.message.messageId };
    const { snapshots, streamed } = this.#account;
    let lastEventId: string | undefined;
    await this.#insist(
      async (remote) => {
        const reply: CallReply = {};
        const id = snapshots[0]?.id;
        const events = id
          ? remote.subscribeToTask({ id, tenant: this.#tenant }, { reply, lastEventId })
          : remote.sendStreamingMessage(request, { reply, headers });
        for await (const event of events) {
          // A stream that has missed nothing opens with a snapshot, which is no new event.
          if (event.task && (!lastEventId || reply.eventId === lastEventId)) snapshots.push(event.task);
          else streamed.push([Number(reply.eventId), event]);
          lastEventId = reply.eventId;
          if (isTerminal((event.task ?? event.statusUpdate)?.status.state)) return;
        }
        throw new A2AError("UNAVAILABLE", "The stream ended before its task");
      },
      { numbered: true },
    );
    this.#account.messages++;
  }

  #request(
    text: string,
    { taskId, returnImmediately }: { taskId?: string; returnImmediately?: boolean } = {},
  ): SendMessageRequest {
    const { contextId, pushed } = this.#account;
    const taskPushNotificationConfig = pushed && { url: this.setup.webhookBase + contextId };
    return {
      tenant: this.#tenant,
      message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }], contextId, taskId },
      configuration: { returnImmediately, taskPushNotificationConfig },
    };
  }

  async #show(call: (remote: Client) => Promise<Task | undefined>): Promise<Task> {
    const task = await this.#insist(call);
    if (!task) throw new Error(`No task was shown in the context ${this.#account.contextId}`);
    this.#account.snapshots.push(task);
    return task;
  }

  async #insist<Value>(call: (remote: Client) => Promise<Value>, needs?: { numbered: boolean }): Promise<Value> {
    for (const deadline = Date.now() + GIVE_UP_MS; ; await sleep(50)) {
      try {
        return await call(this.setup.cluster.anyClient(this.setup.random, needs));
      } catch (error) {
        if (!EXCUSES.includes((error as A2AError).code) || Date.now() > deadline) throw error;
      }
    }
  }
}
