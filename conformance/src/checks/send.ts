// Sending the user's prompt. These hold whatever the agent answers.
import { randomUUID } from "node:crypto";
import type { SendMessageResponse, Task } from "@a2a-es/types";
import { cannotTest, demand, demandEqual, notApplicable } from "../outcomes.js";
import { hasEnded, isSettled } from "../run/events.js";
import { promptPart, stopIfRefused } from "../run/prompt.js";
import { describeOutcome, isServerFault } from "../wire/errors.js";
import { check } from "./check.js";
import { json, streaming, v1 } from "./needs.js";
import { AT_ONCE } from "./scripts.js";
import { demandHistoryAtMost, duplicateIn } from "./shapes.js";

const contextOf = ({ task, message }: SendMessageResponse): string | undefined => (task ?? message)?.contextId;

export const answered = check("send.answers", "A message is answered with a task or a message", {
  rule: "send-answers",
  tier: "prompted",
  messages: 1,
  async run(t): Promise<SendMessageResponse> {
    const { value: answer, exchange } = await t.call("sendMessage", { message: t.message() });
    stopIfRefused(t, exchange);
    demand(answer, "SendMessage to succeed", describeOutcome(exchange));
    demand(Boolean(answer.task) !== Boolean(answer.message), "exactly one of a task and a message", answer);
    return answer;
  },
});

export const madeTask = check("send.task", "The task in an answer has an id and a state", {
  rule: "task-id",
  given: answered,
  run(_, { task }): Task {
    if (!task) cannotTest("the agent answers the prompt without a task; try another --prompt");
    demand(typeof task.id === "string" && task.id !== "" && task.status?.state, "an id and a state", task);
    return task;
  },
});

const settledTask = check("send.blocks", "A blocking send returns a task that has ended or paused", {
  rule: "send-blocks",
  given: madeTask,
  run(_, task): Task {
    demand(isSettled(task.status.state), "a state that ends or pauses the task", task.status.state);
    return task;
  },
});

export const storedTask = check("get.same-task", "Getting the task gives the same id, context and state", {
  rule: "get-state",
  given: settledTask,
  async run(t, sent): Promise<Task> {
    const { id, contextId, status } = await t.getTask(sent.id);
    demandEqual([id, contextId], [sent.id, sent.contextId], "the task's id and context");
    if (hasEnded(sent.status.state)) demandEqual(status.state, sent.status.state, "the state");
    return sent;
  },
});

export function ended(task: Task): Task {
  return hasEnded(task.status.state) ? task : cannotTest("the prompt's task waits for more; try another --prompt");
}

const followUp = check("send.same-context", "A message in the agent's context stays in it", {
  rule: "context-groups",
  given: answered,
  messages: 1,
  async run(t, first): Promise<[SendMessageResponse, SendMessageResponse]> {
    const contextId = contextOf(first) ?? notApplicable("the agent gave out no context");
    const second = await t.ok("sendMessage", { message: t.message({ contextId }) });
    demandEqual(contextOf(second), contextId, "the context");
    return [first, second];
  },
});

export const sendChecks = [
  answered,
  madeTask,
  settledTask,
  check("send.context", "The answer names its context", {
    rule: "context-returned",
    // In 0.3 a direct reply need not.
    given: answered,
    run: (t, answer) => demand(contextOf(answer) || (answer.message && !v1(t.link)), "a contextId", answer),
  }),
  check("send.agent-role", "The agent's own messages have the agent's role", {
    rule: "agent-role",
    given: answered,
    run(_, { task, message }) {
      for (const own of [message, task?.status?.message]) if (own) demandEqual(own.role, "ROLE_AGENT", "the role");
    },
  }),
  check("send.artifact-ids", "No two artifacts of a task share an id", {
    rule: "artifact-ids",
    given: madeTask,
    run(_, { artifacts = [] }) {
      const twice = duplicateIn(artifacts.map(({ artifactId }) => artifactId));
      demand(!twice, "artifacts with different ids", `two with the id ${twice}`);
    },
  }),
  check("send.history-ids", "Messages in the history belong to the task and its context", {
    rule: "context-groups",
    given: madeTask,
    run(_, task) {
      for (const { taskId, contextId } of task.history ?? []) {
        demandEqual(contextId || task.contextId, task.contextId, "a message's context");
        if (taskId) demandEqual(taskId, task.id, "a message's task");
      }
    },
  }),
  followUp,
  check("send.new-task-id", "A second message makes a task with another id", {
    rule: "task-id",
    given: followUp,
    run(_, [first, second]) {
      if (!first.task || !second.task) cannotTest("the agent answers the prompt without a task; try another --prompt");
      demand(first.task.id !== second.task.id, "a new id", `${first.task.id} again`);
    },
  }),
  check("send.own-context", "A context of the caller's choosing is kept or refused", {
    rule: "context-kept",
    given: answered,
    messages: 1,
    async run(t) {
      const contextId = randomUUID();
      const { value, exchange } = await t.call("sendMessage", {
        message: t.message({ contextId }),
        configuration: AT_ONCE,
      });
      if (value) demandEqual(contextOf(value), contextId, "the context");
      else
        demand(exchange.error && !isServerFault(exchange.error), "an answer or a refusal", describeOutcome(exchange));
    },
  }),
  check("send.no-history", "A send with a history length of zero returns no history", {
    rule: "history-zero",
    given: madeTask,
    messages: 1,
    async run(t) {
      const { task } = await t.ok("sendMessage", { message: t.message(), configuration: { historyLength: 0 } });
      demandHistoryAtMost(task ?? cannotTest("the agent answered without a task"), 0);
    },
  }),
  check("send.unknown-fields", "Unknown fields in a request, its message and its part are ignored", {
    rule: "unknown-fields",
    on: json,
    given: answered,
    messages: 1,
    run(t) {
      const later = { fromALaterVersion: { value: 1 } };
      const message = { ...t.message(), ...later, parts: [{ ...promptPart(t.run), ...later }] };
      return t.ok("sendMessage", { message, configuration: { ...AT_ONCE, ...later }, ...later });
    },
  }),
  ...(["sendMessage", "sendStreamingMessage"] as const).map((operation, streamed) =>
    check(
      `send.${streamed ? "stream-" : ""}after-end`,
      `A${streamed ? " streamed" : ""} message to a task that has ended is refused`,
      {
        rule: "send-terminal",
        given: storedTask,
        needs: streamed ? [streaming] : [],
        messages: 1,
        async run(t, task) {
          const { exchange } = await t.call(operation, {
            message: t.message({ taskId: ended(task).id, contextId: task.contextId }),
          });
          // 0.3 names no code for this.
          if (v1(t.link)) t.demandError(exchange, "UNSUPPORTED_OPERATION");
          else demand(exchange.error, "an error", describeOutcome(exchange));
        },
      },
    ),
  ),
];
