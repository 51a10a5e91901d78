// Code as it is written for the official SDK. Nothing in this file knows of a2a-es.
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, type AgentExecutor, type ExecutionEventBus, type RequestContext } from "@a2a-js/sdk/server";

export const card = AgentCard.fromJSON({
  name: "Word counter",
  description: "Counts the words of a text",
  version: "1.0.0",
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
});

export class WordCounter implements AgentExecutor {
  async execute({ taskId, contextId, userMessage }: RequestContext, bus: ExecutionEventBus): Promise<void> {
    bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })));

    const texts = userMessage.parts.map(({ content }) => (content?.$case === "text" ? content.value : ""));
    const words = texts.join(" ").match(/\S+/g) ?? [];
    const artifact = { artifactId: "count", parts: [{ text: `${words.length} words` }] };
    bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact })));

    const status = { state: "TASK_STATE_COMPLETED" };
    bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
  }

  /** Counting is over before a cancel can arrive. */
  async cancelTask(): Promise<void> {}
}
