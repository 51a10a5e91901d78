// The official SDK serving an agent like the reference agent, set up as its documentation says.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentCard, type Message, type Part, Role, TaskState } from "@a2a-js/sdk";
import {
  AgentEvent,
  type AgentExecutor,
  DefaultRequestHandler,
  type ExecutionEventBus,
  InMemoryTaskStore,
  type RequestContext,
  type TaskStore,
} from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express from "express";

const MESSAGE_LIMIT = 32 * 1024 * 1024;

const textPart = (value: string): Part => ({
  content: { $case: "text", value },
  metadata: undefined,
  filename: "",
  mediaType: "",
});

function agentMessage(text: string, contextId: string, taskId = ""): Message {
  const rest = { metadata: undefined, extensions: [], referenceTaskIds: [] };
  return { messageId: crypto.randomUUID(), role: Role.ROLE_AGENT, parts: [textPart(text)], contextId, taskId, ...rest };
}

/** Knows `chunks N [MS]`, `sleep MS`, `ask`, `reply` and `tck-multi-turn`, and echoes anything else. */
export class EchoExecutor implements AgentExecutor {
  readonly #contexts = new Map<string, string>();

  async execute({ userMessage, task, taskId, contextId }: RequestContext, bus: ExecutionEventBus): Promise<void> {
    const first = userMessage.parts.find((part) => part.content?.$case === "text")?.content?.value;
    const [command, amount, pause] = task ? [] : String(first).split(" ", 3);
    if (command === "reply") return bus.publish(AgentEvent.message(agentMessage("This is a direct reply", contextId)));

    const submitted = {
      state: TaskState.TASK_STATE_SUBMITTED,
      timestamp: new Date().toISOString(),
      message: undefined,
    };
    const fresh = {
      id: taskId,
      contextId,
      status: submitted,
      artifacts: [],
      history: [userMessage],
      metadata: undefined,
    };
    bus.publish(AgentEvent.task(task ?? fresh));
    this.#contexts.set(taskId, contextId);
    this.#status(bus, taskId, TaskState.TASK_STATE_WORKING);
    const opening = (task?.history[0] ?? userMessage).parts[0]?.content?.value;
    if (opening === "tck-multi-turn") return this.#status(bus, taskId, TaskState.TASK_STATE_INPUT_REQUIRED);
    if (command === "ask") return this.#status(bus, taskId, TaskState.TASK_STATE_INPUT_REQUIRED, "What should I echo?");

    const artifactId = crypto.randomUUID();
    const count = command === "chunks" ? Number(amount) : 1;
    if (command === "sleep") await sleep(Number(amount), undefined, { ref: false });
    for (let index = 0; index < count && this.#contexts.has(taskId); index++) {
      const parts = command === "chunks" ? [textPart(`${index} `)] : userMessage.parts;
      const artifact = { artifactId, parts, name: "", description: "", metadata: undefined, extensions: [] };
      const flags = { append: index > 0, lastChunk: index === count - 1, metadata: undefined };
      bus.publish(AgentEvent.artifactUpdate({ taskId, contextId, artifact, ...flags }));
      if (command === "chunks" && pause && !flags.lastChunk) await sleep(Number(pause));
    }
    this.#status(bus, taskId, TaskState.TASK_STATE_COMPLETED);
    this.#contexts.delete(taskId);
  }

  async cancelTask(taskId: string, bus: ExecutionEventBus): Promise<void> {
    this.#status(bus, taskId, TaskState.TASK_STATE_CANCELED);
    this.#contexts.delete(taskId);
  }

  #status(bus: ExecutionEventBus, taskId: string, state: TaskState, text?: string): void {
    const contextId = this.#contexts.get(taskId);
    if (!contextId) return;
    const message = text ? agentMessage(text, contextId, taskId) : undefined;
    const status = { state, message, timestamp: new Date().toISOString() };
    bus.publish(AgentEvent.statusUpdate({ taskId, contextId, status, metadata: undefined }));
  }
}

export interface Peer {
  url: string;
  close(): Promise<void>;
}

/** Express on one port, and grpc-js on another. `mount` adds the handlers once both addresses are known. */
export async function listen(
  mount: (host: { app: express.Express; grpc: Server; url: string; grpcAddress: string }) => void,
): Promise<Peer> {
  const app = express().use(express.json({ limit: MESSAGE_LIMIT, type: ["application/json", "application/a2a+json"] }));
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  const grpc = new Server({ "grpc.max_receive_message_length": MESSAGE_LIMIT });
  const grpcPort = await new Promise((resolve, reject) =>
    grpc.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) =>
      error ? reject(error) : resolve(port),
    ),
  );
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  mount({ app, grpc, url, grpcAddress: `127.0.0.1:${grpcPort}` });
  return {
    url,
    async close() {
      grpc.forceShutdown();
      http.close().closeAllConnections();
    },
  };
}

export const PEER_CARD = {
  name: "Official SDK agent",
  description: "Echoes what it is sent",
  version: "1.0.0",
  capabilities: { streaming: true, pushNotifications: true },
  defaultInputModes: ["text/plain", "application/json", "application/octet-stream"],
  defaultOutputModes: ["text/plain", "application/json", "application/octet-stream"],
  skills: [{ id: "echo", name: "Echo", description: "Echoes", tags: ["echo"] }],
};

export function serveSdk(store: TaskStore = new InMemoryTaskStore()): Promise<Peer> {
  return listen(({ app, grpc, url, grpcAddress }) => {
    const addresses = { JSONRPC: `${url}/a2a/jsonrpc`, "HTTP+JSON": `${url}/a2a/rest`, GRPC: grpcAddress };
    const supportedInterfaces = Object.entries(addresses).map(([protocolBinding, url]) => ({
      url,
      protocolBinding,
      protocolVersion: "1.0",
    }));
    const requestHandler = new DefaultRequestHandler(
      AgentCard.fromJSON({ ...PEER_CARD, supportedInterfaces }),
      store,
      new EchoExecutor(),
    );
    const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
    app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
    app.use("/a2a/jsonrpc", jsonRpcHandler(options));
    app.use("/a2a/rest", restHandler(options));
    grpc.addService(A2AService, grpcService(options));
  });
}
