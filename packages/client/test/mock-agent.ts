// An agent scripted at the HTTP level, for behaviour that no correct server has.
import { connect } from "@a2a-es/client";
import { mock } from "../../node/test/harness.js";

export function cardAt(...interfaces) {
  return {
    name: "Mock",
    capabilities: { streaming: true },
    supportedInterfaces: interfaces.map((each) => ({
      protocolBinding: "JSONRPC",
      protocolVersion: "1.0",
      ...(typeof each === "string" ? { url: each } : each),
    })),
  };
}

export function json(response, body, status = 200, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Answers each JSON-RPC method with the next of its scripts; the last one repeats. */
export async function scriptedAgent(scripts, options = {}) {
  const calls = [];
  const server = await mock((request, response) => {
    const { id, method, params } = JSON.parse(request.text);
    const own = [scripts[method]].flat();
    const script = own[Math.min(calls.filter((call) => call.method === method).length, own.length - 1)];
    calls.push({ method, params, headers: request.headers, at: Date.now() });
    const envelope = (result) => ({ jsonrpc: "2.0", id, ...(result.error ? result : { result }) });
    script({
      response,
      answer: (result) => json(response, envelope(result)),
      /** Sends events, then ends the stream cleanly or cuts the connection. */
      stream(events, ending = "end") {
        response.writeHead(200, { "content-type": "text/event-stream" });
        const text = events.map((event) => `data: ${JSON.stringify(envelope(event))}\n\n`).join("");
        response.write(text, () => (ending === "end" ? response.end() : setTimeout(() => response.destroy(), 20)));
      },
    });
  });
  return { calls, remote: await connect(cardAt(server.url), options) };
}

const ids = { taskId: "t", contextId: "c" };
const parts = (texts) => texts.map((text) => ({ text }));

export const task = (state, ...texts) => ({
  id: "t",
  contextId: "c",
  status: { state: `TASK_STATE_${state}` },
  artifacts: texts.length > 0 ? [{ artifactId: "a", parts: parts(texts) }] : [],
});
export const chunk = (...texts) => ({
  artifactUpdate: { ...ids, artifact: { artifactId: "a", parts: parts(texts) }, append: true },
});
export const status = (state) => ({ statusUpdate: { ...ids, status: { state: `TASK_STATE_${state}` } } });
