// The official 0.3 SDK serving an agent that knows `chunks N [MS]`, `ask` and `reply`, and echoes anything else.
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentCard, Message, TaskState } from "a2a-js-sdk-v03";
import { type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from "a2a-js-sdk-v03/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "a2a-js-sdk-v03/server/express";
import { A2AService, grpcService } from "a2a-js-sdk-v03/server/grpc";
import { listen, PEER_CARD, type Peer } from "./sdk-server.js";

function agentMessage(text: string, contextId: string): Message {
  return { kind: "message", messageId: crypto.randomUUID(), role: "agent", parts: [{ kind: "text", text }], contextId };
}

const executor: AgentExecutor = {
  async execute({ userMessage, task, taskId, contextId }, bus) {
    const [command, amount, pause] =
      (task ? undefined : userMessage.parts.find((part) => part.kind === "text")?.text.split(" ")) ?? [];
    const status = (state: TaskState, message?: Message): void =>
      bus.publish({ kind: "status-update", taskId, contextId, status: { state, message }, final: state !== "working" });
    if (command === "reply") return bus.publish(agentMessage("This is a direct reply", contextId));
    bus.publish(
      task ?? { kind: "task", id: taskId, contextId, status: { state: "submitted" }, history: [userMessage] },
    );
    status("working");
    if (command === "ask") return status("input-required", agentMessage("What should I echo?", contextId));
    for (let index = 0; index < (command === "chunks" ? Number(amount) : 1); index++) {
      const parts = command === "chunks" ? [{ kind: "text" as const, text: `${index} ` }] : userMessage.parts;
      bus.publish({
        kind: "artifact-update",
        taskId,
        contextId,
        artifact: { artifactId: "out", parts },
        append: index > 0,
      });
      if (command === "chunks" && pause) await sleep(Number(pause));
    }
    status("completed");
  },
  // Only called for a running task; the SDK cancels a paused one itself.
  async cancelTask(taskId, bus) {
    bus.publish({ kind: "status-update", taskId, contextId: "", status: { state: "canceled" }, final: true });
  },
};

export function serveSdkV03(): Promise<Peer> {
  return listen(({ app, grpc, url, grpcAddress }) => {
    const additionalInterfaces = [
      { transport: "JSONRPC", url: `${url}/a2a/jsonrpc` },
      { transport: "HTTP+JSON", url: `${url}/a2a/rest` },
      { transport: "GRPC", url: grpcAddress },
    ];
    const card: AgentCard = { ...PEER_CARD, protocolVersion: "0.3.0", url: `${url}/a2a/jsonrpc`, additionalInterfaces };
    const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
    const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
    app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
    app.use("/a2a/jsonrpc", jsonRpcHandler(options));
    app.use("/a2a/rest", restHandler(options));
    grpc.addService(A2AService, grpcService(options));
  });
}
