// A message's way to an agent, and the answer's way back.
import type { CallOptions, Client } from "@a2a-es/client";
import { A2AError, invalidParams, type SendMessageRequest, type StreamResponse, type Task } from "@a2a-es/core";
import { digest } from "../node/digest.js";
import type { Entry } from "../registry/entry.js";
import { aliasOf, restoreContext } from "./aliases.js";
import { checkTask, holderOf, ownTask, type Visit } from "./backstage.js";
import type { Route, Stub } from "./ledger.js";

/** The agents that may take a new conversation, in the order to try them. */
export type Chooser = (request: SendMessageRequest, visit: Visit) => Entry[] | Promise<Entry[]>;

/** What is known of the conversation that an answer belongs to. */
export interface Thread {
  entry: Entry;
  route: Route;
  contextId?: string;
  stub?: Stub;
  /** Of the webhook that went with the message. */
  secret?: string;
}

type Send<Result> = (client: Client, request: SendMessageRequest, options: CallOptions) => Promise<Result>;

/** Sends a message where its task or context is, or else to the first chosen agent that can be connected to. */
export async function deliver<Result>(
  visit: Visit,
  request: SendMessageRequest,
  choose: Chooser,
  send: Send<Result>,
): Promise<[Result, Thread]> {
  const { ledger, scope, context } = visit;
  const { contextId, taskId, referenceTaskIds } = request.message;
  const key = context.request?.header("idempotency-key");
  const attempt = async (thread: Thread): Promise<[Result, Thread]> => [
    await sendTo(visit, thread, request, key, send),
    thread,
  ];
  if (taskId || contextId || referenceTaskIds?.length) {
    const known = await threadOf(visit, request);
    if (known) return attempt(known);
  }

  // Pinned before it is sent, so that a message that races this one, or repeats it, goes the same way.
  const pin = contextId ?? (key && digest("idempotency", key));
  const alias = contextId && aliasOf(scope, contextId);
  const pinned = async (): Promise<Thread | undefined> => {
    const route = pin && (await ledger.pinned(scope, pin));
    return route ? { entry: holderOf(visit, route), route, contextId } : undefined;
  };
  const repeated = pin && !contextId && (await pinned());
  if (repeated) return attempt(repeated);

  let failure: A2AError | undefined;
  for (const entry of await choose(request, visit)) {
    const route: Route = { agent: entry.name, registrant: entry.owner, ...(alias && { alias }) };
    const overtaken = pin && !(await ledger.pin(scope, pin, route)) && (await pinned());
    if (overtaken) return attempt(overtaken);
    try {
      return await attempt({ entry, route, contextId });
    } catch (error) {
      if (!(error instanceof A2AError) || !error.unsent) throw error;
      if (pin) await ledger.unpin(scope, pin);
      failure = error;
    }
  }
  throw failure ?? new A2AError("UNAVAILABLE", "No healthy agent can take this message", { retryAfterMs: 1000 });
}

/** Every id in a message must be the caller's own. */
async function threadOf(visit: Visit, { message }: SendMessageRequest): Promise<Thread | undefined> {
  const stub = message.taskId ? await ownTask(visit, message.taskId) : undefined;
  const contextId = stub ? stub.task.contextId : message.contextId;
  if (message.contextId && contextId && message.contextId !== contextId)
    throw invalidParams("message.contextId", "expected the context of the task that message.taskId names");
  let route = stub?.route ?? (contextId ? await visit.ledger.routeOf(visit.scope, contextId) : undefined);

  for (const id of new Set(message.referenceTaskIds)) {
    const { agent, registrant } = (await ownTask(visit, id)).route;
    route ??= { agent, registrant, ...(contextId && { alias: aliasOf(visit.scope, contextId) }) };
    if (agent !== route.agent || registrant !== route.registrant)
      throw invalidParams("message.referenceTaskIds", "expected tasks of the one agent that has this conversation");
  }
  return route && { entry: holderOf(visit, route), route, contextId, stub };
}

async function sendTo<Result>(
  visit: Visit,
  thread: Thread,
  request: SendMessageRequest,
  key: string | undefined,
  send: Send<Result>,
): Promise<Result> {
  const { upstreams, relay, scope, context } = visit;
  const { entry, route, contextId } = thread;
  const options = upstreams.optionsFor(entry, context);
  // Keys are each caller's own, like context ids.
  if (key) options.headers["idempotency-key"] = digest(scope, key);
  let { message, configuration } = request;
  if (message.contextId) message = { ...message, contextId: route.alias ?? (contextId || undefined) };
  const webhook = configuration?.taskPushNotificationConfig;
  // The webhook is for the message's own task. An agent might believe one that names another caller's.
  const own = webhook && { ...webhook, taskId: undefined };
  const hook = own && (await relay?.open(visit, thread, own, "configuration.taskPushNotificationConfig."));
  thread.secret = hook?.secret;
  if (hook) configuration = { ...configuration, taskPushNotificationConfig: hook.config };
  try {
    return await send(await upstreams.clientOf(entry), { ...request, message, configuration }, options);
  } catch (error) {
    throw upstreams.publicError(entry, error, thread.secret);
  }
}

/** Makes an event the caller's. What it gives must be awaited before the caller sees the event. */
export function takeIn(visit: Visit, thread: Thread, event: StreamResponse): Promise<unknown> | undefined {
  return record(visit, thread, event)?.catch((cause) => {
    if (cause instanceof A2AError && cause.code === "INVALID_AGENT_RESPONSE") throw cause;
    // A store's own error may invite the caller to send again what the agent already has.
    throw new A2AError("INTERNAL", "The agent has answered, but the gateway could not record its answer", { cause });
  });
}

function record({ ledger, scope }: Visit, thread: Thread, event: StreamResponse): Promise<unknown> | undefined {
  const { stub, contextId } = thread;
  restoreContext(event, { contextId, alias: thread.route.alias });
  const update = event.statusUpdate ?? event.artifactUpdate;
  const status = event.task?.status ?? event.statusUpdate?.status;
  if (stub && (event.task?.id ?? update?.taskId) === stub.task.id) {
    if (event.task) checkTask(event.task, stub);
    // Progress notes are many, and a list asks the agent for the latest time.
    return status && status.state !== stub.task.status.state ? ledger.update(scope, stub, status) : undefined;
  }

  const given = (event.task ?? event.message ?? update)?.contextId;
  // An agent may begin a context of its own in place of the one that it was given.
  const { alias: _, ...unaliased } = thread.route;
  const route = given === contextId ? thread.route : unaliased;
  if (event.message) return given && !stub ? ledger.pin(scope, given, route) : undefined;
  const { state = "TASK_STATE_WORKING", timestamp } = status ?? {};
  const task: Task = {
    id: (event.task?.id ?? update?.taskId) as string,
    contextId: given,
    status: { state, timestamp },
  };
  thread.stub = { task, route };
  return ledger.add(scope, task, route);
}
