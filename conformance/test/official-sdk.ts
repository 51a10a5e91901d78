// The official SDK serving the `tck-…` behaviours, so that every tier of the suite runs on it.
import { setTimeout as sleep } from "node:timers/promises";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { listen, PEER_CARD } from "../../scripts/peers/sdk-server.js";

const FILE = { filename: "output.txt", mediaType: "text/plain" };

/** The state that each behaviour ends in, and the chunks of its artifact. */
export const SCRIPTS = {
  "tck-input-required": ["INPUT_REQUIRED"],
  "tck-multi-turn": ["INPUT_REQUIRED"],
  more: ["INPUT_REQUIRED"],
  "tck-auth-required": ["AUTH_REQUIRED"],
  "tck-reject-task": ["REJECTED"],
  "tck-task-failure": ["FAILED"],
  "tck-artifact-file": ["COMPLETED", { raw: "aGk=", ...FILE }],
  "tck-artifact-file-url": ["COMPLETED", { url: "https://files.example/output.txt", ...FILE }],
  "tck-artifact-data": ["COMPLETED", { data: { count: 42 } }],
  "tck-stream-chunked": ["COMPLETED", { text: "one " }, { text: "two" }],
};

function executor() {
  const running = new Map();
  const statusOf = (state) => ({ state: `TASK_STATE_${state}`, timestamp: new Date().toISOString() });
  const update = (ids, state) =>
    AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status: statusOf(state) }));
  return {
    async execute({ userMessage, task, taskId, contextId }, bus) {
      const ids = { taskId, contextId };
      const name = userMessage.parts[0]?.content?.value;
      if (name === "tck-message-response") {
        const reply = { messageId: crypto.randomUUID(), contextId, role: "ROLE_AGENT", parts: [{ text: "Hello" }] };
        return bus.publish(AgentEvent.message(Message.fromJSON(reply)));
      }
      const fresh = {
        ...Task.fromJSON({ id: taskId, contextId, status: statusOf("SUBMITTED") }),
        history: [userMessage],
      };
      bus.publish(AgentEvent.task(task ?? fresh));
      bus.publish(update(ids, "WORKING"));
      const canceled = new Promise((cancel) => running.set(taskId, { ids, cancel }));
      if (name === "tck-cancel") return canceled;
      if (name === "tck-long-running") await sleep(1000);
      const [state, ...chunks] = SCRIPTS[name] ?? ["COMPLETED", { text: "Done" }];
      for (const [index, part] of chunks.entries()) {
        const chunk = {
          artifact: { artifactId: "answer", parts: [part] },
          append: index > 0,
          lastChunk: index === chunks.length - 1,
        };
        bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ ...ids, ...chunk })));
      }
      bus.publish(update(ids, state));
    },
    async cancelTask(taskId, bus) {
      const { ids, cancel } = running.get(taskId);
      bus.publish(update(ids, "CANCELED"));
      cancel();
    },
  };
}

export function serveScriptedSdk() {
  return listen(({ app, grpc, url, grpcAddress }) => {
    // Takes out the body parser that `listen` puts in front, so that the SDK itself meets bad JSON.
    app.router.stack.length = 0;
    const addresses = Object.entries({ JSONRPC: `${url}/jsonrpc`, "HTTP+JSON": `${url}/rest`, GRPC: grpcAddress });
    const supportedInterfaces = addresses.map(([protocolBinding, url]) => ({
      url,
      protocolBinding,
      protocolVersion: "1.0",
    }));
    const card = AgentCard.fromJSON({ ...PEER_CARD, supportedInterfaces });
    const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor());
    const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
    app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
    app.use("/jsonrpc", jsonRpcHandler(options));
    app.use("/rest", restHandler(options));
    grpc.addService(A2AService, grpcService(options));
  });
}
