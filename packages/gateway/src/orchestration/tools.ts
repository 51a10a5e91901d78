// Remote skills as tools for a language model.
import type { Client } from "@a2a-es/client";
import { type AgentSkill, type JsonValue, type SendMessageResponse, type TaskState, textOf } from "@a2a-es/core";
import { z } from "zod";
import { ChildTask, partsOf } from "./child-task.js";
import { type Members, namedMembers, unique } from "./members.js";

/** OpenAI's and Anthropic's APIs take names of up to 64 of these. The rest is room for a number. */
const NAME_LENGTH = 60;

const inputSchema = z.object({
  message: z.string().describe("The request, or the answer to the agent's question"),
  taskId: z.string().nullish().describe("Only to answer a question: the taskId of the result that asked it"),
  contextId: z.string().nullish().describe("Only to continue a conversation: the contextId of an earlier result"),
});

export type ToolInput = z.infer<typeof inputSchema>;

export interface ToolResult {
  /** A direct reply counts as completed. */
  state: TaskState;
  /** The answer, followed by any question or reason for failing. */
  text: string;
  data?: JsonValue[];
  /** Without their bytes, which would fill a model's context. */
  files?: { filename?: string; mediaType?: string; url?: string }[];
  taskId?: string;
  contextId?: string;
}

export interface AgentTool {
  description: string;
  /** A Zod schema, and so a Standard Schema. */
  inputSchema: typeof inputSchema;
  /** The same as JSON Schema. */
  parameters: object;
  /** Aborting cancels the remote task. */
  execute(input: ToolInput, options?: { abortSignal?: AbortSignal }): Promise<ToolResult>;
}

/**
 * One tool for each skill of each agent, named `AGENT_SKILL`.
 *
 * ```ts
 * await generateText({ model, prompt, tools: await asTools({ weather: "https://weather.example" }) });
 * ```
 */
export async function asTools(agents: Members): Promise<Record<string, AgentTool>> {
  const connected = namedMembers(agents).map(async ({ name, connect }) => ({ name, client: await connect() }));
  const taken = new Set<string>();
  const tools = (await Promise.all(connected)).flatMap(({ name, client }) => {
    const { skills } = client.card;
    return (skills.length > 0 ? skills : [undefined]).map((skill) => {
      const wanted = (skill ? `${name}_${skill.id}` : name).replace(/[^\w-]+/g, "_").slice(0, NAME_LENGTH);
      return [unique(wanted, taken), toolOf(client, skill)];
    });
  });
  return Object.fromEntries(tools);
}

function toolOf(client: Client, skill: AgentSkill | undefined): AgentTool {
  const examples = skill?.examples?.length ? ` For example: ${skill.examples.join("; ")}` : "";
  return {
    description: `${client.card.name}: ${skill?.description || client.card.description}${examples}`,
    inputSchema,
    parameters: z.toJSONSchema(inputSchema, { target: "draft-7" }),
    async execute(input, { abortSignal = new AbortController().signal } = {}) {
      const { message, taskId, contextId } = inputSchema.parse(input);
      const child = new ChildTask(client, abortSignal);
      try {
        const content = { parts: [{ text: message }], metadata: skill && { skillId: skill.id } };
        return resultOf(await child.send(content, { taskId: taskId || undefined, contextId: contextId || undefined }));
      } finally {
        // A task that has paused is the model's to answer.
        child.release({ keep: true });
      }
    },
  };
}

function resultOf(response: SendMessageResponse): ToolResult {
  const { task, message } = response;
  const parts = partsOf(response);
  const data = parts.flatMap((part) => (part.data === undefined ? [] : [part.data]));
  const files = parts
    .filter((part) => part.raw !== undefined || part.url !== undefined)
    .map(({ filename, mediaType, url }) => ({ filename, mediaType, url }));
  return {
    state: task?.status.state ?? "TASK_STATE_COMPLETED",
    text: textOf(response),
    ...(data.length > 0 && { data }),
    ...(files.length > 0 && { files }),
    taskId: task?.id,
    contextId: (task ?? message)?.contextId,
  };
}
