// The official 0.3 SDK serving the `tck-…` behaviours, so that every tier of the suite runs on it.
import { setTimeout as sleep } from "node:timers/promises";
import { DefaultRequestHandler, InMemoryTaskStore } from "a2a-js-sdk-v03/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "a2a-js-sdk-v03/server/express";
import { A2AService, grpcService } from "a2a-js-sdk-v03/server/grpc";
import { listen, PEER_CARD } from "../../scripts/peers/sdk-server.js";
import { SCRIPTS } from "./official-sdk.js";

function partOf({ text, data, raw, url, filename, mediaType }) {
  if (text) return { kind: "text", text };
  if (data) return { kind: "data", data };
  return { kind: "file", file: { ...(raw ? { bytes: raw } : { uri: url }), name: filename, mimeType: mediaType } };
}

function executor() {
  const running = new Map();
  const statusOf = (state) => ({ state, timestamp: new Date().toISOString() });
  const update = (ids, state) => ({
    kind: "status-update",
    ...ids,
    status: statusOf(state),
    final: state !== "working",
  });
  return {
    async execute({ userMessage, task, taskId, contextId }, bus) {
      const ids = { taskId, contextId };
      const name = userMessage.parts?.[0]?.text;
      if (name === "tck-message-response") {
        const parts = [partOf({ text: "Hello" })];
        return bus.publish({ kind: "message", messageId: crypto.randomUUID(), contextId, role: "agent", parts });
      }
      bus.publish(
        task ?? { kind: "task", id: taskId, contextId, status: statusOf("submitted"), history: [userMessage] },
      );
      bus.publish(update(ids, "working"));
      const canceled = new Promise((cancel) => running.set(taskId, { ids, cancel }));
      if (name === "tck-cancel") return canceled;
      if (name === "tck-long-running") await sleep(1000);
      const [state, ...chunks] = SCRIPTS[name] ?? ["COMPLETED", { text: "Done" }];
      for (const [index, part] of chunks.entries()) {
        const artifact = { artifactId: "answer", parts: [partOf(part)] };
        const lastChunk = index === chunks.length - 1;
        bus.publish({ kind: "artifact-update", ...ids, artifact, append: index > 0, lastChunk });
      }
      bus.publish(update(ids, state.toLowerCase().replace("_", "-")));
    },
    async cancelTask(taskId, bus) {
      const { ids, cancel } = running.get(taskId);
      bus.publish(update(ids, "canceled"));
      cancel();
    },
  };
}

export function serveScriptedSdkV03() {
  return listen(({ app, grpc, url, grpcAddress }) => {
    // Takes out the body parser that `listen` puts in front, so that the SDK itself meets bad JSON.
    app.router.stack.length = 0;
    const additionalInterfaces = [
      { transport: "JSONRPC", url: `${url}/jsonrpc` },
      { transport: "HTTP+JSON", url: `${url}/rest` },
      { transport: "GRPC", url: grpcAddress },
    ];
    const main = { protocolVersion: "0.3.0", url: `${url}/jsonrpc`, preferredTransport: "JSONRPC" };
    const card = { ...PEER_CARD, ...main, additionalInterfaces };
    const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor());
    const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
    app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
    app.use("/jsonrpc", jsonRpcHandler(options));
    app.use("/rest", restHandler(options));
    grpc.addService(A2AService, grpcService(options));
  });
}
