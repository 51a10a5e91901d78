// Real servers on loopback, closed when the test that asked for them ends.
import { once } from "node:events";
import http from "node:http";
import { connect } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { serve } from "@a2a-es/node";
import { agent, memoryStore } from "@a2a-es/server";
import { onTestFinished } from "vitest";

export const TRANSPORTS = ["JSONRPC", "HTTP+JSON", "GRPC"] as const;
export const MATRIX = (["1.0", "0.3"] as const).flatMap((version) =>
  TRANSPORTS.map((transport) => ({ transport, version })),
);

export function recordingLogger() {
  const lines = [];
  const log = (message, fields) => void lines.push({ message, ...fields });
  return { lines, info() {}, warn: log, error: log };
}

/** Serves an agent, a bare handler, or by default the reference agent. */
export async function start(subject = referenceAgent, options = {}) {
  const logger = recordingLogger();
  const servable =
    typeof subject === "function" ? agent({ name: "Test", description: "A test agent" }, subject) : subject;
  const server = await serve(servable, { store: memoryStore(), logger, ...options });
  onTestFinished(() => server.close({ graceMs: 0 }));
  return { ...server, logs: logger.lines, client: (own = {}) => connect(server.url, { cache: false, ...own }) };
}

/** A plain HTTP server. Its handler gets the request's body as `request.text`. */
export async function mock(handler) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    request.text = Buffer.concat(await request.toArray()).toString();
    requests.push(request);
    handler(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

export const userMessage = (text, fields = {}) => ({
  messageId: crypto.randomUUID(),
  role: "ROLE_USER",
  parts: [{ text }],
  ...fields,
});

/** Each event as one word: its state, its text, or its kind. */
export const outline = (events) =>
  events.map(
    (event) =>
      event.statusUpdate?.status.state.slice(11) ??
      event.artifactUpdate?.artifact.parts[0].text ??
      Object.keys(event)[0],
  );

export function gate() {
  let open = (_value?: unknown) => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export function post(url, body, headers = {}) {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", "a2a-version": "1.0", ...headers },
    body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
}

export async function rpc(url, method, params, headers = {}) {
  return (await post(url, { jsonrpc: "2.0", id: 1, method, params }, headers)).json();
}
