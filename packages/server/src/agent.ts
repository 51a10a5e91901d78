import type {
  AgentCard,
  AgentExtension,
  AgentSkill,
  Content,
  JsonObject,
  Message,
  Principal,
  SendMessageRequest,
  Task,
} from "@a2a-es/core";
import { checkWholeNumber } from "@a2a-es/core/binding";
import type { OperationScopes } from "./auth/scopes.js";
import type { ArtifactOutput, Output, StatusOutput } from "./outputs.js";

/** What a handler is given: one message to act on. */
export interface Turn {
  /** The message's text parts, joined by line breaks. */
  readonly text: string;
  readonly message: Message;
  /** The whole request, for any field that has no name of its own here. */
  readonly request: SendMessageRequest;
  /** The paused task that the message continues, with the message last in its history. Absent for new work. */
  readonly task: Task | undefined;
  /** The id of the task, or the id that it will have. */
  readonly taskId: string;
  readonly contextId: string;
  /** Aborts when the task is canceled or the server stops; before there is a task, also when the caller goes away. */
  readonly signal: AbortSignal;
  readonly principal: Principal | undefined;
  readonly tenant: string | undefined;
  /** URIs of the agent's extensions that the caller asked for. */
  readonly extensions: readonly string[];
  /** Media types that the caller can use. Empty when it did not say. */
  readonly acceptedOutputModes: readonly string[];
  /** The request's metadata, as opposed to the message's. */
  readonly metadata: JsonObject | undefined;
  /** Counts from 1. It is higher when the turn is being run again, which only `rerun` in the profile allows. */
  readonly attempt: number;
  /**
   * Waits for the caller's next message to this task without ending the turn. A running task takes messages only while
   * its agent is waiting here.
   */
  readonly receive: () => Promise<Message>;
}

/** A task's outputs. A value that the generator returns counts as its last. */
// biome-ignore lint/suspicious/noConfusingVoidType: a generator with no return statement returns void
export type Outputs = AsyncIterable<Output, Output | void, undefined>;

/**
 * An async iterable runs a task: returning completes it, unless its last status paused it, and throwing fails it. A
 * status or an artifact is a task of that one step. Any other value is a direct reply.
 */
export type Handler = (turn: Turn) => Answer | Promise<Answer>;

type Answer = Outputs | StatusOutput | ArtifactOutput | Content;

/** A skill may leave out what the card requires but nobody needs to invent. */
export interface Skill extends Partial<Omit<AgentSkill, "securityRequirements">> {
  id: string;
  /** What a caller needs to use it, beyond the scopes for sending. The agent must then go by `skillOf(turn)`. */
  scopes?: readonly string[];
}

/** What an agent says about itself. The server adds the rest of the card from what it really serves. */
export interface AgentProfile
  extends Pick<AgentCard, "name" | "description" | "provider" | "documentationUrl" | "iconUrl"> {
  /** Default `1.0.0`. */
  version?: string;
  skills?: Skill[];
  /** Media types accepted, such as `image/*`; a message with any other is refused. Default: all. */
  inputModes?: string[];
  /** Media types produced. Default: all. */
  outputModes?: string[];
  extensions?: AgentExtension[];
  /** The scopes that a caller needs, by operation. */
  scopes?: OperationScopes;
  /** False refuses the streaming operations. */
  streaming?: boolean;
  /** How many of the agent's tasks each instance runs at once. More wait in SUBMITTED. Default: no limit. */
  concurrency?: number;
  /** How many tasks may wait for `concurrency`. More are refused. Default 1,000. */
  maxQueued?: number;
  /**
   * When its instance dies or shuts down, a running task starts again from its caller's last message, up to three
   * times, instead of failing. Say so only if the handler's effects are safe to repeat.
   */
  rerun?: boolean;
  /** What an authenticated caller's card has in place of the public one's. Offered only when the server authenticates. */
  extendedCard?:
    | ExtendedProfile
    | ((principal: Principal) => ExtendedProfile | undefined | Promise<ExtendedProfile | undefined>);
}

export type ExtendedProfile = Partial<
  Pick<AgentProfile, "description" | "skills" | "provider" | "documentationUrl" | "iconUrl">
>;

export interface Agent {
  readonly profile: AgentProfile;
  readonly handler: Handler;
}

/**
 * Defines an agent.
 *
 * ```ts
 * const hello = agent({ name: "Hello", description: "Greets you" }, async function* ({ text }) {
 *   yield `Hello, ${text}`;
 * });
 * ```
 */
export function agent(profile: AgentProfile, handler: Handler): Agent {
  checkWholeNumber("concurrency", profile.concurrency, 1);
  checkWholeNumber("maxQueued", profile.maxQueued, 0);
  return { profile, handler };
}
