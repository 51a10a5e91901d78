// The service behind /agents/NAME: one agent's front door, or a router. They differ only in who takes new work.
import type { Client } from "@a2a-es/client";
import {
  A2AError,
  type A2AService,
  type CallContext,
  invalidParams,
  type ListTaskPushNotificationConfigsResponse,
  type ListTasksRequest,
  type OperationName,
  type SendMessageRequest,
  type SendMessageResponse,
  type StreamResponse,
  type TaskPushNotificationConfig,
} from "@a2a-es/core";
import { begun, callService, serviceOf } from "@a2a-es/core/binding";
import { isAboutWebhooks, sendOf } from "@a2a-es/server/proxy";
import { type Backstage, forward, forwardForTask, holderOf, ownTask, type Visit } from "./backstage.js";
import { type Stub, scopeAt } from "./ledger.js";
import { listTasks } from "./listing.js";
import { takeIn } from "./recording.js";
import type { RunningTasks } from "./running-tasks.js";
import { type Chooser, deliver, type Thread } from "./sending.js";

type Events = AsyncIterable<StreamResponse>;

export interface DoorSetup {
  backstage: Backstage;
  choose: Chooser;
  /** Absent when there is no quota on them. */
  running: RunningTasks | undefined;
}

export function door(name: string, { backstage, choose, running }: DoorSetup): A2AService {
  const { catalogue, ledger, claims, upstreams, relay } = backstage;
  const visitOf = (context: CallContext): Visit => {
    return { catalogue, ledger, claims, upstreams, relay, scope: scopeAt(name, context.principal), context };
  };

  async function sendMessage(visit: Visit, request: SendMessageRequest): Promise<SendMessageResponse> {
    const release = running && (await running.admit(visit));
    let thread: Thread | undefined;
    try {
      let response: SendMessageResponse;
      [response, thread] = await deliver(visit, request, choose, (client, ...call) => client.sendMessage(...call));
      await takeIn(visit, thread, response);
      return response;
    } finally {
      release?.(thread?.stub);
    }
  }

  return serviceOf({
    unary(method, request, context) {
      const visit = visitOf(context);
      const send = sendOf(method, request);
      if (send) return sendMessage(visit, send);
      return method === "listTasks" ? listTasks(visit, request as ListTasksRequest) : aboutTask(visit, method, request);
    },
    async *stream(method, request, context) {
      const visit = visitOf(context);
      const send = sendOf(method, request);
      const release = send && running && (await running.admit(visit));
      let thread: Thread | undefined;
      try {
        let events: Events | StreamResponse[];
        [events, thread] = await (send ? deliver(visit, send, choose, startStream) : follow(visit, method, request));
        for await (const event of events) {
          const recording = takeIn(visit, thread, event);
          if (recording) await recording;
          yield event;
        }
      } catch (error) {
        throw thread ? upstreams.publicError(thread.entry, error, thread.secret) : error;
      } finally {
        release?.(thread?.stub);
      }
    },
  });
}

/** A router streams whatever its agents do: the answer of one that cannot is the only event. */
async function startStream(
  client: Client,
  request: SendMessageRequest,
  options: CallContext,
): Promise<Events | StreamResponse[]> {
  if (!client.card.capabilities.streaming) return [await client.sendMessage(request, options)];
  return (await begun(client.sendStreamingMessage(request, options))) as Events;
}

/** An operation that names no task is refused: one that a later schema adds must not slip past the ledger. */
function taskNamedIn(visit: Visit, method: OperationName, request: unknown): Promise<Stub> {
  const { id, taskId } = request as { id?: string; taskId?: string };
  const named = isAboutWebhooks(method) ? taskId : (id ?? taskId);
  if (named) return ownTask(visit, named);
  throw isAboutWebhooks(method)
    ? invalidParams("taskId", "is required: expected a non-empty string")
    : new A2AError("UNSUPPORTED_OPERATION", `A gateway does not pass on ${method}`);
}

async function follow(visit: Visit, method: OperationName, request: unknown): Promise<[Events, Thread]> {
  const { upstreams, context } = visit;
  const stub = await taskNamedIn(visit, method, request);
  const entry = holderOf(visit, stub.route);
  const events = callService(await upstreams.clientOf(entry), method, request, upstreams.optionsFor(entry, context));
  return [events as Events, { entry, route: stub.route, contextId: stub.task.contextId, stub }];
}

async function aboutTask(visit: Visit, method: OperationName, request: unknown): Promise<unknown> {
  const stub = await taskNamedIn(visit, method, request);
  const { relay } = visit;
  if (!relay || !isAboutWebhooks(method)) return forwardForTask(visit, stub, method, request);

  const thread = { route: stub.route, contextId: stub.task.contextId };
  const given = request as TaskPushNotificationConfig;
  const hook = "url" in given ? await relay.open(visit, thread, given) : undefined;
  type Answer = TaskPushNotificationConfig | ListTaskPushNotificationConfigsResponse;
  const answer = await forward<Answer>(visit, stub.route, method, hook?.config ?? request, hook?.secret);
  if ("url" in answer) {
    const own = await relay.restore(visit, answer);
    if (!own) throw new A2AError("TASK_NOT_FOUND", "The task has no such push notification config");
    return own;
  }
  if (!answer.configs) return answer;
  const configs = await Promise.all(answer.configs.map((config) => relay.restore(visit, config)));
  return { ...answer, configs: configs.filter(Boolean) };
}
