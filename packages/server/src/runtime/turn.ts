import {
  type CallContext,
  type JsonObject,
  type Message,
  type Principal,
  type SendMessageRequest,
  type Task,
  textOf,
} from "@a2a-es/core";
import { LazyAbort } from "@a2a-es/core/binding";
import type { Turn } from "../agent.js";
import type { TaskHead } from "../store/task-store.js";
import type { TaskIds } from "./events.js";
import type { Run } from "./run.js";

const NONE: readonly string[] = [];

/** What a turn is given that its task's log does not hold. */
export interface TurnInputs extends Pick<Turn, "principal" | "extensions" | "attempt"> {
  request: Omit<SendMessageRequest, "message">;
}

export class AgentTurn implements Turn {
  readonly message: Message;
  readonly text: string;
  readonly taskId: string;
  readonly contextId: string;
  readonly principal: Principal | undefined;
  readonly tenant: string | undefined;
  readonly extensions: readonly string[];
  readonly acceptedOutputModes: readonly string[];
  readonly metadata: JsonObject | undefined;
  readonly abort = new LazyAbort();
  attempt = 1;
  task: Task | undefined;
  run: Run | undefined;

  constructor(
    { id, contextId }: TaskIds,
    readonly request: SendMessageRequest,
    context: CallContext,
  ) {
    this.message = { contextId, taskId: id, ...request.message };
    this.text = textOf(request.message);
    this.taskId = id;
    this.contextId = contextId;
    this.principal = context.principal;
    this.tenant = context.tenant;
    this.extensions = context.reply?.extensions ?? NONE;
    this.acceptedOutputModes = request.configuration?.acceptedOutputModes ?? NONE;
    this.metadata = request.metadata;
  }

  /** The next attempt at a turn that was lost. */
  static again(head: TaskHead, message: Message, inputs: TurnInputs): AgentTurn {
    const { principal, extensions, attempt } = inputs;
    const request = { ...inputs.request, message };
    const turn = new AgentTurn(head, request, { principal, tenant: head.tenant || undefined, reply: { extensions } });
    turn.attempt = attempt + 1;
    return turn;
  }

  inputs(): TurnInputs {
    const { principal, extensions, attempt } = this;
    const { message: _inTheLog, ...request } = this.request;
    return { principal, extensions, attempt, request };
  }

  get signal(): AbortSignal {
    return this.abort.signal;
  }

  readonly receive = (): Promise<Message> =>
    this.run?.receive() ?? Promise.reject(new Error("receive() needs a task: call it from a generator"));
}
