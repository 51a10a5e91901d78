// A message's way to an agent.
import type { CallOptions, Client } from "@a2a-es/client";
import { A2AError, invalidParams, type SendMessageRequest } from "@a2a-es/core";
import { digest } from "../node/digest.js";
import type { Entry } from "../registry/entry.js";
import { aliasOf } from "./aliases.js";
import { holderOf, ownTask, type Visit } from "./backstage.js";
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
  const { ledger, claims, scope, context } = visit;
  const { message } = request;
  const idempotencyKey = context.request?.header("idempotency-key");
  // Every id in a message must be the caller's own.
  const stub = message.taskId ? await ownTask(visit, message.taskId) : undefined;
  const contextId = stub ? stub.task.contextId : message.contextId;
  if (message.contextId && contextId && message.contextId !== contextId)
    throw invalidParams("message.contextId", "expected the context of the task that message.taskId names");
  const referenced = message.referenceTaskIds && (await routeOfAll(visit, message.referenceTaskIds));

  const attempt = async (route: Route): Promise<[Result, Thread]> => {
    if (referenced) checkSameAgent(route, referenced);
    const thread = { entry: holderOf(visit, route), route, contextId, stub };
    return [await sendTo(visit, thread, request, idempotencyKey, send), thread];
  };
  const known = stub?.route ?? (contextId ? await ledger.routeOf(scope, contextId) : undefined);
  if (known) return attempt(known);

  const failures = new Map<string, A2AError>();
  let candidates: Entry[] | undefined;
  async function propose(): Promise<Route> {
    candidates ??= referenced ? [holderOf(visit, referenced)] : await choose(request, visit);
    const entry = candidates.find(({ name }) => !failures.has(name));
    if (!entry) throw [...failures.values()].at(-1) ?? noHealthyAgent();
    return { agent: entry.name, registrant: entry.owner, ...(contextId && { alias: aliasOf(scope, contextId) }) };
  }

  const subject = contextId ? { contextId } : idempotencyKey && { idempotencyKey };
  for (;;) {
    const claim = subject ? await claims.join(scope, subject, propose) : undefined;
    const route = claim?.route ?? (await propose());
    try {
      return await attempt(route);
    } catch (error) {
      if (!(error instanceof A2AError) || !error.unsent) throw error;
      if (claim && !(await claims.leave(claim))) throw error;
      failures.set(route.agent, error);
    }
  }
}

function noHealthyAgent(): A2AError {
  return new A2AError("UNAVAILABLE", "No healthy agent can take this message", { retryAfterMs: 1000 });
}

async function routeOfAll(visit: Visit, taskIds: string[]): Promise<Route | undefined> {
  let first: Route | undefined;
  for (const id of new Set(taskIds)) {
    const { route } = await ownTask(visit, id);
    first ??= route;
    checkSameAgent(first, route);
  }
  return first;
}

function checkSameAgent(route: Route, referenced: Route): void {
  if (route.agent !== referenced.agent || route.registrant !== referenced.registrant)
    throw invalidParams("message.referenceTaskIds", "expected tasks of the one agent that has this conversation");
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
