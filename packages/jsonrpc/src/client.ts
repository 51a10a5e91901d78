import type { A2AService } from "@a2a-es/core";
import {
  errorFromWire,
  type HttpClientOptions,
  type HttpReply,
  invalidResponse,
  isObject,
  MAX_MESSAGE_BYTES,
  type OutgoingCall,
  readJsonReply,
  remoteService,
  sendHttp,
  unexpectedReply,
  V1,
} from "@a2a-es/core/binding";
import { isEventStream, readEvents } from "@a2a-es/sse";

/** The client half of the JSON-RPC binding. */
export function jsonRpcClient(options: HttpClientOptions): A2AService {
  const { url, http, dialect = V1, maxMessageBytes = MAX_MESSAGE_BYTES } = options;
  let lastId = 0;

  function post(call: OutgoingCall, id: number): Promise<HttpReply> {
    const { operation, request, headers } = call;
    headers["content-type"] = "application/json";
    headers.accept = operation.streaming ? "text/event-stream" : "application/json";
    const body = JSON.stringify({ jsonrpc: "2.0", id, method: operation.name, params: request });
    return sendHttp(http, call, { method: "POST", url, body });
  }

  return remoteService(dialect, {
    async unary(call) {
      const id = ++lastId;
      const reply = await post(call, id);
      return resultOf(await readJsonReply(reply, maxMessageBytes), id, reply);
    },
    async *stream(call) {
      const id = ++lastId;
      const reply = await post(call, id);
      if (!isEventStream(reply)) yield resultOf(await readJsonReply(reply, maxMessageBytes), id, reply);
      else
        for await (const json of readEvents(reply.chunks(), maxMessageBytes, call.context.reply))
          yield resultOf(json, id, reply);
    },
  });
}

function resultOf(json: unknown, id: number, reply: HttpReply): unknown {
  if (isObject(json) && isObject(json.error)) {
    const { code, message, data } = json.error;
    throw errorFromWire({ jsonRpc: code, message, details: data, http: reply.status, header: reply.header });
  }
  if (!isObject(json) || json.error || !("result" in json) || reply.status >= 300)
    throw unexpectedReply(reply, JSON.stringify(json) ?? "");
  // Some servers turn the id into a string.
  if (String(json.id) !== String(id)) throw invalidResponse(`it answers request ${JSON.stringify(json.id)}, not ${id}`);
  return json.result ?? {};
}
