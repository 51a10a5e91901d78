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
import type { TaskIds } from "./events.js";
import type { Run } from "./run.js";

const NONE: readonly string[] = [];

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
  task: Task | undefined;
  run: Run | undefined;

  constructor({ id, contextId }: TaskIds, request: SendMessageRequest, context: CallContext) {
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

  get signal(): AbortSignal {
    return this.abort.signal;
  }

  readonly receive = (): Promise<Message> =>
    this.run?.receive() ?? Promise.reject(new Error("receive() needs a task: call it from a generator"));
}
