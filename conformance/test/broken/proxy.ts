// The reference agent behind a proxy that breaks it in one chosen way.
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { text } from "node:stream/consumers";
import { agent } from "@a2a-es/server";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { parseJson } from "../../src/json.js";
import { referenceAgent } from "../../src/reference-agent/index.js";
import { serveSubject } from "../../src/self-test.js";
import { certificate } from "../certificate.js";
import { grpcProxy } from "./grpc-proxy.js";

const HOP_BY_HOP = ["host", "connection", "content-length", "transfer-encoding", "keep-alive"];

const endToEnd = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name)));

/** A call is `{ verb, path, headers, json | text }`, and a reply is `{ status, headers, json | text | events }`. */
async function forward(origin, call, signal) {
  const body = call.json === undefined ? call.text || undefined : JSON.stringify(call.json);
  const response = await fetch(origin + call.path, { method: call.verb, headers: call.headers, body, signal });
  const reply = { status: response.status, headers: endToEnd(Object.fromEntries(response.headers)) };
  if (reply.headers["content-type"]?.startsWith("text/event-stream")) return { ...reply, events: eventsOf(response) };
  const received = await response.text();
  return { ...reply, text: received, json: parseJson(received) };
}

async function* eventsOf(response) {
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) yield JSON.parse(data);
}

async function respond(
  response,
  { status = 200, headers = { "content-type": "application/json" }, json, text, events },
) {
  response.writeHead(status, headers);
  if (!events) return response.end(json === undefined ? text : JSON.stringify(json));
  response.flushHeaders();
  for await (const event of events) {
    if (!response.write(`data: ${JSON.stringify(event)}\n\n`)) await once(response, "drain");
  }
  response.end();
}

/**
 * A fault may have:
 * - `profile` and `serve`, which set the agent up, and `options` for the run;
 * - `card(json, reply, call, url)`, which edits the card, or `cardCall(call, next)`, which stands in front of it;
 * - `call(call, next)`, which stands between the suite and any other HTTP call;
 * - `deliver(call, next)`, the same between the agent and a webhook;
 * - `grpc(outcome, path)`, which edits how a gRPC call ends;
 * - `tls`, the settings with which the proxy speaks HTTPS.
 */
export async function brokenServer(fault = {}) {
  const subject = await serveSubject(
    agent({ ...referenceAgent.profile, ...fault.profile }, referenceAgent.handler),
    fault.serve,
  );
  const upstream = subject.server.url;
  const grpc = fault.grpc && (await grpcProxy(new URL(upstream).host, fault.grpc));
  const server = fault.tls ? createSecureServer({ ...certificate(), ...fault.tls }) : createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `${fault.tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;

  async function card(call, next) {
    const reply = await next(call);
    const moved = reply.text.replaceAll(upstream, url);
    reply.json = parseJson(grpc ? moved.replaceAll(new URL(upstream).host, grpc.address) : moved);
    if (reply.json) await fault.card?.(reply.json, reply, call, url);
    return reply;
  }

  function handle(call, signal) {
    const next = (each) => forward(upstream, each, signal);
    if (call.path.startsWith("/relay/")) {
      const target = decodeURIComponent(call.path.slice("/relay/".length));
      return fault.deliver({ ...call, path: "" }, (each) => forward(target, each, signal));
    }
    const isCard = call.path.includes("/.well-known/");
    if (isCard) return fault.cardCall ? fault.cardCall(call, (each) => card(each, next)) : card(call, next);
    const webhook = call.json?.params?.pushNotificationConfig ?? call.json?.params;
    if (fault.deliver && webhook?.url) webhook.url = `${url}/relay/${encodeURIComponent(webhook.url)}`;
    return fault.call ? fault.call(call, next) : next(call);
  }

  server.on("request", async (request, response) => {
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    try {
      const body = await text(request);
      const call = {
        verb: request.method,
        path: request.url,
        headers: endToEnd(request.headers),
        text: body,
        json: parseJson(body),
      };
      Object.assign(call, {
        rawHeaders: request.rawHeaders,
        signal: hangUp.signal,
        own: subject.options.headers,
        upstream,
      });
      await respond(response, await handle(call, hangUp.signal));
    } catch {
      response.destroy();
    }
  });

  return {
    url,
    options: {
      ...subject.options,
      trust: [upstream, ...(grpc ? [`http://${grpc.address}`] : [])],
      tls: fault.tls && { ca: certificate().cert },
      ...fault.options,
    },
    async close() {
      server.close();
      server.closeAllConnections();
      grpc?.close();
      await subject.server.close({ graceMs: 0 });
    },
  };
}
