import type * as a2a from "@a2a-es/core";
import { A2AError, type A2AService, type CallContext, invalidParams, isTerminal } from "@a2a-es/core";
import type { Agent } from "../agent.js";
import { statusChange } from "./events.js";
import { startOnce } from "./idempotency.js";
import { writePageToken } from "./page-token.js";
import { listQueryOf, viewOf } from "./queries.js";
import { type Runtime, scopeOf } from "./runtime.js";
import type { StartedTask } from "./send.js";
import { startTurn } from "./start-turn.js";
import { outcomeOf, streamTask, subscription } from "./task-streams.js";
import { addWebhook, checkWebhook, getWebhook, listWebhooks } from "./webhook-configs.js";

export interface AgentServiceSetup {
  runtime: Runtime;
  agent: Agent;
  extendedCard(context: CallContext): Promise<a2a.AgentCard>;
}

/** The operations of one agent (section 3.1). Requests are canonical, and have passed the endpoint's checks. */
export class AgentService implements Partial<A2AService> {
  readonly #runtime: Runtime;

  constructor(private readonly setup: AgentServiceSetup) {
    this.#runtime = setup.runtime;
  }

  async sendMessage(request: a2a.SendMessageRequest, context: CallContext = {}): Promise<a2a.SendMessageResponse> {
    const view = viewOf(request.configuration, "configuration.");
    const started = await this.#start(request, context);
    if ("parts" in started) return { message: started };
    const immediately = request.configuration?.returnImmediately;
    return { task: await outcomeOf(this.#runtime, started, { view, immediately, context }) };
  }

  sendStreamingMessage(request: a2a.SendMessageRequest, context: CallContext = {}): AsyncIterable<a2a.StreamResponse> {
    return streamTask(this.#runtime, context, async () => {
      const view = viewOf(request.configuration, "configuration.");
      const started = await this.#start(request, context);
      if ("parts" in started) return { message: started };
      const { follower, position, folder, opening, rejoined } = started;
      return { follower, position, rejoined, first: { folder, opening, view }, untilPause: true };
    });
  }

  subscribeToTask({ id }: a2a.SubscribeToTaskRequest, context: CallContext = {}): AsyncIterable<a2a.StreamResponse> {
    return streamTask(this.#runtime, context, () => subscription(this.#runtime, id, context));
  }

  async getTask(request: a2a.GetTaskRequest, context: CallContext = {}): Promise<a2a.Task> {
    return (await this.#runtime.load(request.id, viewOf(request), context)).task;
  }

  async listTasks(request: a2a.ListTasksRequest, context: CallContext = {}): Promise<a2a.ListTasksResponse> {
    const query = listQueryOf(request, scopeOf(context));
    const { contextId, limit: pageSize } = query;
    // Anonymous callers cannot be told apart, so each sees only the contexts whose ids it knows.
    if (!context.principal && !contextId) return { tasks: [], nextPageToken: "", pageSize, totalSize: 0 };
    const { tasks, total, more } = await this.#runtime.store.list(query);
    const last = tasks.at(-1);
    const nextPageToken = more && last ? writePageToken(last.head) : "";
    return { tasks: tasks.map(({ task }) => task), nextPageToken, pageSize, totalSize: total };
  }

  async cancelTask({ id }: a2a.CancelTaskRequest, context: CallContext = {}): Promise<a2a.Task> {
    const head = await this.#runtime.head(id, context);
    // This takes the task from its writer, wherever that runs, so nothing can be appended afterwards.
    await this.#runtime.store.append(id, { ...statusChange(head, "TASK_STATE_CANCELED"), expect: {} });
    const { task } = await this.#runtime.load(id, {}, context);
    if (task.status.state === "TASK_STATE_CANCELED") return task;
    throw new A2AError("TASK_NOT_CANCELABLE", `The task has already ended (${task.status.state})`, {
      metadata: { taskId: id },
    });
  }

  async createTaskPushNotificationConfig(
    config: a2a.TaskPushNotificationConfig,
    context: CallContext = {},
  ): Promise<a2a.TaskPushNotificationConfig> {
    const { taskId } = config;
    if (!taskId) throw invalidParams("taskId", "is required: expected a non-empty string");
    const head = await this.#runtime.head(taskId, context);
    await checkWebhook(this.#runtime, config, "");
    // A task can end before its caller has had time to register, which should still hear that it has.
    const delivered = isTerminal(head.state) ? head.length - 1 : head.length;
    return addWebhook(this.#runtime, { ...config, taskId }, delivered, context);
  }

  async getTaskPushNotificationConfig(
    { taskId, id }: a2a.GetTaskPushNotificationConfigRequest,
    context: CallContext = {},
  ): Promise<a2a.TaskPushNotificationConfig> {
    await this.#runtime.head(taskId, context);
    return getWebhook(this.#runtime, taskId, id);
  }

  async listTaskPushNotificationConfigs(
    request: a2a.ListTaskPushNotificationConfigsRequest,
    context: CallContext = {},
  ): Promise<a2a.ListTaskPushNotificationConfigsResponse> {
    await this.#runtime.head(request.taskId, context);
    return listWebhooks(this.#runtime, request);
  }

  async deleteTaskPushNotificationConfig(
    { taskId, id }: a2a.DeleteTaskPushNotificationConfigRequest,
    context: CallContext = {},
  ): Promise<a2a.Empty> {
    await this.#runtime.head(taskId, context);
    await this.#runtime.store.webhooks.delete(taskId, id);
    return {};
  }

  getExtendedAgentCard(_request: a2a.GetExtendedAgentCardRequest, context: CallContext = {}): Promise<a2a.AgentCard> {
    return this.setup.extendedCard(context);
  }

  #start(request: a2a.SendMessageRequest, context: CallContext): Promise<StartedTask | a2a.Message> {
    if (request.message.role !== "ROLE_USER")
      throw invalidParams("message.role", "expected ROLE_USER in a message to an agent");
    const send = { runtime: this.#runtime, agent: this.setup.agent, request, context };
    const key = context.request?.header("idempotency-key");
    const start = (): Promise<StartedTask | a2a.Message> => (key ? startOnce(send, key) : startTurn(send));
    const webhook = request.configuration?.taskPushNotificationConfig;
    if (!webhook) return start();
    return checkWebhook(this.#runtime, webhook, "configuration.taskPushNotificationConfig.").then(start);
  }
}
