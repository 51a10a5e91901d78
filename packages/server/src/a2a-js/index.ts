// Runs an AgentExecutor of the official SDK, @a2a-js/sdk 1.x, as an agent of ours.
import type { AgentCard, Message, Task } from "@a2a-es/core";
import * as sdk from "@a2a-js/sdk";
import { type Agent, type AgentProfile, agent } from "../agent.js";
import type { TaskStore } from "../store/task-store.js";
import { type ExecutionOptions, execute } from "./execute.js";
import { outputsOf } from "./outputs.js";
import { requestContextOf } from "./request-context.js";

export interface ExecutorOptions extends ExecutionOptions {
  /** The card that the SDK served. Its interfaces, security and push capability give way to the server's own. */
  card: sdk.AgentCard;
  /** The server's store, in which a task's earlier turns and the tasks that a message refers to are looked up. */
  store: TaskStore;
}

/**
 * An agent from the official SDK's card and executor, both unchanged.
 *
 * ```ts
 * await serve(fromExecutor({ card, executor, store }), { store });
 * ```
 */
export function fromExecutor(options: ExecutorOptions): Agent {
  return agent(profileOf(options.card), async (turn) => {
    const context = await requestContextOf(turn, options.store);
    // A copy, since the executor may change its own.
    const before = context.task && structuredClone(sdk.Task.toJSON(context.task) as Task);
    const events = execute(options, context, turn.signal);
    const first = events.next();
    // Only the first event tells a direct reply from a task. An executor that throws before it has a failed task.
    const event = await first.then(({ value }) => value).catch(() => undefined);
    if (event?.kind !== "message" || before) return outputsOf(first, events, before);
    await events.return();
    return sdk.Message.toJSON(event.data) as Message;
  });
}

function profileOf(source: sdk.AgentCard): AgentProfile {
  const card = sdk.AgentCard.toJSON(source) as AgentCard;
  const { name, description, version, provider, documentationUrl, iconUrl, skills, capabilities } = card;
  const secured = [card, ...(skills ?? [])].some((each) => each.securityRequirements?.length);
  return {
    // Any scopes, even none, keep a server without `auth` from starting, so moving in cannot leave the agent open.
    scopes: secured ? { "*": [] } : undefined,
    name,
    description,
    version,
    provider,
    documentationUrl,
    iconUrl,
    skills,
    inputModes: card.defaultInputModes,
    outputModes: card.defaultOutputModes,
    extensions: capabilities?.extensions,
    streaming: capabilities?.streaming === true,
  };
}
