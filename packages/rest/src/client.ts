import { A2AError, type A2AService, invalidParams } from "@a2a-es/core";
import {
  errorFromWire,
  type HttpClientOptions,
  type HttpReply,
  MAX_MESSAGE_BYTES,
  type Operation,
  type OutgoingCall,
  readJsonReply,
  remoteService,
  sendHttp,
  unexpectedReply,
} from "@a2a-es/core/binding";
import { isEventStream, readEvents } from "@a2a-es/sse";
import { REST_V1, type RestDialect } from "./dialect.js";
import { PathTemplate } from "./path-template.js";
import { toHttp } from "./transcode.js";

/** The client half of the REST binding. */
export function restClient(options: HttpClientOptions<RestDialect>): A2AService {
  const { url, http, dialect = REST_V1, maxMessageBytes = MAX_MESSAGE_BYTES } = options;
  const [, base = "", ownQuery] = /^([^?#]*?)\/*(?:\?([^#]*))?(?:#.*)?$/.exec(url) ?? [];
  const choices = new Map(dialect.operations.map((operation) => [operation, rulesOf(operation)]));

  function send(call: OutgoingCall, verb?: string): Promise<HttpReply> {
    const { operation, headers } = call;
    const request = call.request as Record<string, unknown>;
    const rules = choices.get(operation) ?? [];
    const choice = rules.find(({ path }) => path.variables.every((name) => request[name]));
    if (!choice) {
      const missing = rules.at(-1)?.path.variables.find((name) => !request[name]);
      throw missing
        ? invalidParams(missing, "is required")
        : new A2AError("UNSUPPORTED_OPERATION", `${operation.name} has no HTTP rule`);
    }
    const { target, body } = toHttp(operation, choice.rule, choice.path, request);
    if (body !== undefined) headers["content-type"] = dialect.mediaType;
    headers.accept = operation.streaming ? "text/event-stream" : `${dialect.mediaType}, application/json`;
    const address = base + target + (ownQuery ? (target.includes("?") ? "&" : "?") + ownQuery : "");
    return sendHttp(http, call, { method: verb ?? choice.rule.verb, url: address, body });
  }

  function resultOf(json: unknown, reply: HttpReply): unknown {
    const error = dialect.readError(json);
    if (error)
      throw errorFromWire({ ...error, http: reply.status >= 400 ? reply.status : error.http, header: reply.header });
    if (reply.status >= 300 || reply.status < 200) throw unexpectedReply(reply, JSON.stringify(json) ?? "");
    return json ?? {};
  }

  async function* stream(call: OutgoingCall, verb?: string): AsyncIterable<unknown> {
    const reply = await send(call, verb);
    if (!isEventStream(reply)) yield resultOf(await readJsonReply(reply, maxMessageBytes), reply);
    else
      for await (const json of readEvents(reply.chunks(), maxMessageBytes, call.context.reply))
        yield resultOf(json, reply);
  }

  /** The schema subscribes with GET and the prose with POST; servers follow one or the other. */
  async function* subscribe(call: OutgoingCall): AsyncIterable<unknown> {
    try {
      yield* stream(call);
    } catch (error) {
      // A server without the GET route either says so, or takes `:subscribe` for the end of a task's id.
      const routeMissing = error instanceof A2AError && ["METHOD_NOT_FOUND", "TASK_NOT_FOUND"].includes(error.code);
      if (!routeMissing) throw error;
      try {
        yield* stream(call, "POST");
      } catch (second) {
        throw second instanceof A2AError && second.code === "METHOD_NOT_FOUND" ? error : second;
      }
    }
  }

  return remoteService(dialect, {
    async unary(call) {
      const reply = await send(call);
      return resultOf(await readJsonReply(reply, maxMessageBytes), reply);
    },
    stream: (call) => (call.operation.http[0]?.verb === "GET" ? subscribe(call) : stream(call)),
  });
}

/** An operation's rules, those that put the most fields in the path first. */
function rulesOf(operation: Operation): { rule: Operation["http"][number]; path: PathTemplate }[] {
  const rules = operation.http.map((rule) => ({ rule, path: new PathTemplate(rule.path) }));
  return rules.sort((a, b) => b.path.variables.length - a.path.variables.length);
}
