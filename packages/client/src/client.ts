import {
  type AgentCard,
  type AgentInterface,
  type Content,
  isSettled,
  messageFields,
  type SendMessageRequest,
  type SendMessageResponse,
} from "@a2a-es/core";
import { serviceOf } from "@a2a-es/core/binding";
import type { A2AService } from "@a2a-es/types";
import { Access, untrusted } from "./access.js";
import { Caller } from "./caller.js";
import { streamWithDeadline, withDeadline } from "./deadline.js";
import { type CardSource, discover, type FoundCard } from "./discovery.js";
import { type Choice, negotiate } from "./negotiate.js";
import { codeFor } from "./on-demand/load.js";
import type { CallOptions, ConnectOptions, SendOptions } from "./options.js";
import { once, type Start, TaskFollower } from "./task-follower.js";
import { type TaskStream, taskStream } from "./task-stream.js";

/** A remote agent. Beside these conveniences it has the protocol's operations as they are. It needs no closing. */
export interface Client extends A2AService<CallOptions> {
  /** As a 1.0 card, whatever it was written as. */
  readonly card: AgentCard;
  /** The transport, version and tenant in use. It changes when an unreachable interface falls back to the next. */
  readonly interface: AgentInterface;
  /** Sends a message, and waits for the reply or for the task to end or pause. A failed task is a result, not an error. */
  send(content: Content, options?: SendOptions): Promise<SendMessageResponse>;
  /** Sends a message, and follows the task through dropped connections. With an agent that cannot stream, it polls. */
  stream(content: Content, options?: SendOptions): TaskStream;
  /** Follows an existing task in the same way, beginning with a snapshot. */
  watch(taskId: string, options?: CallOptions): TaskStream;
}

/** Fetches a card without choosing an interface. */
export function findCard(source: CardSource, options: ConnectOptions = {}): Promise<FoundCard> {
  return discover(source, options, new Access(options));
}

/**
 * Finds an agent's card and picks the best interface that both sides have.
 *
 * ```ts
 * const remote = await connect("http://localhost:3000");
 * console.log(textOf(await remote.send("hi")));
 * ```
 */
export async function connect(source: CardSource, options: ConnectOptions = {}): Promise<Client> {
  const access = new Access(options);
  const found = await discover(source, options, access);
  const offered = negotiate(found, options);
  if (!found.url) for (const { url } of offered) access.trust(url);
  const hasCredentials = access.identifies || Object.keys(options.headers ?? {}).length > 0;
  const allowed = offered.filter(({ origin }) => !hasCredentials || access.trusts(origin));
  // An older version at the same origin is no more reachable, and a restart there must not leave the client on it.
  const choices = allowed.filter(
    (choice) =>
      choice.interface.protocolVersion ===
      allowed.find(({ origin }) => origin === choice.origin)?.interface.protocolVersion,
  );
  const [first] = choices;
  if (!first) throw untrusted((offered[0] as Choice).origin);
  // Now, while the network is known to work: a browser may remember a failed import until the page is reloaded.
  await codeFor(first.interface);
  return clientOf(found.card, new Caller(found.card, choices, access, options), options.timeoutMs);
}

/** Each method starts one deadline, which covers all the calls that it makes. */
function clientOf(card: AgentCard, caller: Caller, timeoutMs: number | undefined): Client {
  const service = serviceOf(caller);
  const canStream = card.capabilities.streaming === true;

  function follow(start: Start, options: CallOptions): TaskStream {
    const follower = new TaskFollower(service, canStream);
    const events = streamWithDeadline(options, timeoutMs, (timed) => follower.events(start, timed));
    return taskStream(follower, events);
  }

  async function send(content: Content, options: SendOptions): Promise<SendMessageResponse> {
    const result = await service.sendMessage(requestOf(content, options), options);
    if (!result.task || options.returnImmediately || isSettled(result.task.status.state)) return result;
    // Some agents answer before they are done, whatever they are asked.
    const follower = new TaskFollower(service, canStream);
    return taskStream(follower, follower.events(result.task.id, options)).result();
  }

  return {
    ...serviceOf({
      unary: (method, request, own) => withDeadline(own, timeoutMs, (timed) => caller.unary(method, request, timed)),
      stream: (method, request, own) =>
        streamWithDeadline(own, timeoutMs, (timed) => caller.stream(method, request, timed)),
    }),
    card,
    get interface() {
      return caller.interface;
    },
    send: (content, own = {}) => withDeadline(own, timeoutMs, (timed) => send(content, timed)),
    stream(content, own = {}) {
      if (canStream) return follow((context) => service.sendStreamingMessage(requestOf(content, own), context), own);
      // An early answer to a continued task may still show its pause, which would pass for the next one.
      const request = requestOf(content, { ...own, returnImmediately: !(own.taskId ?? messageFields(content).taskId) });
      return follow((context) => once(service.sendMessage(request, context)), own);
    },
    watch: (taskId, own = {}) => follow(taskId, own),
  };
}

function requestOf(content: Content, options: SendOptions): SendMessageRequest {
  // All that is not named here is the schema's, so a field that a later version adds is passed on too.
  const { taskId, contextId, metadata, signal, headers, extensions, lastEventId, reply, timeoutMs, ...configuration } =
    options;
  return {
    message: { messageId: crypto.randomUUID(), role: "ROLE_USER", taskId, contextId, ...messageFields(content) },
    configuration: Object.values(configuration).some((value) => value !== undefined) ? configuration : undefined,
    metadata,
  };
}
