// Each way that a task can go, on an agent that takes them to order.
import { randomUUID } from "node:crypto";
import type { Part, Task } from "@a2a-es/types";
import { cannotTest, demand, demandEqual } from "../outcomes.js";
import { hasEnded } from "../run/events.js";
import type { Tester } from "../run/tester.js";
import { describeOutcome, isServerFault } from "../wire/errors.js";
import { check, type InterfaceCheck } from "./check.js";
import {
  AT_ONCE,
  lacks,
  nextTurn,
  play,
  script,
  settle,
  startDialogue,
  startEndless,
  WHOLE_HISTORY,
} from "./scripts.js";
import { demandHistoryAtMost, demandState } from "./shapes.js";

const SCRIPTED = { tier: "scripted", messages: 1 } as const;

/** An `optional` behaviour is one that the official kit does not ask agents for. */
function reaches(name: string, state: string, { optional = false } = {}): InterfaceCheck {
  return check(
    `state.${state.toLowerCase().replace("_", "-")}`,
    `${name} leaves its task ${state}, in the answer and when read`,
    {
      ...SCRIPTED,
      rule: state === "AUTH_REQUIRED" ? "task-auth" : "task-states",
      async run(t) {
        const { task } = await t.ok("sendMessage", { message: script(t, name) });
        if (optional && (!task || task.status.state === "TASK_STATE_COMPLETED")) lacks(name);
        demandState(task, state);
        demandState(await t.getTask(task?.id ?? ""), state);
      },
    },
  );
}

function produces(name: string, kind: keyof Part, what: string): InterfaceCheck {
  return check(`artifact.${kind}`, `${name} gives an artifact that holds ${what}`, {
    ...SCRIPTED,
    rule: "part-content",
    async run(t) {
      const parts = (await play(t, name)).artifacts?.flatMap((artifact) => artifact.parts) ?? [];
      demand(
        parts.some((part) => part[kind]),
        `a part with ${what}`,
        parts,
      );
      t.demandValid();
    },
  });
}

const outcomes = [
  reaches("tck-complete-task", "COMPLETED"),
  reaches("tck-input-required", "INPUT_REQUIRED"),
  reaches("tck-reject-task", "REJECTED"),
  reaches("tck-task-failure", "FAILED", { optional: true }),
  reaches("tck-auth-required", "AUTH_REQUIRED", { optional: true }),
  produces("tck-artifact-text", "text", "text"),
  produces("tck-artifact-file", "raw", "a file's bytes"),
  produces("tck-artifact-file-url", "url", "a file's URL"),
  produces("tck-artifact-data", "data", "structured data"),
  check("send.direct-reply", "A direct reply is a message from the agent, even to a send that would not wait", {
    ...SCRIPTED,
    rule: "send-immediate-scope",
    async run(t) {
      const answer = await t.ok("sendMessage", { message: script(t, "tck-message-response"), configuration: AT_ONCE });
      demand(answer.message?.role === "ROLE_AGENT", "a message from the agent", answer);
    },
  }),
  check("send.waits", "A blocking send waits for a slow task", {
    ...SCRIPTED,
    rule: "send-blocks",
    run: async (t) => demandState(await play(t, "tck-long-running"), "COMPLETED"),
  }),
  check("send.returns-at-once", "A send that does not wait returns a task under way, which then goes on to its end", {
    ...SCRIPTED,
    rule: "send-immediate",
    messages: 2,
    async run(t) {
      // A server that waits regardless never returns from this one.
      await startEndless(t);
      const { id } = await play(t, "tck-long-running", { configuration: AT_ONCE });
      demandState(await settle(t, id), "COMPLETED");
    },
  }),
  check("send.unicode", "Text outside ASCII is kept as it was sent", {
    ...SCRIPTED,
    rule: "utf8",
    async run(t) {
      const text = 'tck-complete-task zoë 世界 🙂 "\\\n\u2028';
      const message = script(t, "tck-complete-task", { parts: [{ text }] });
      const { id } = await play(t, "tck-complete-task", { message });
      const { history } = await t.getTask(id, WHOLE_HISTORY);
      const kept =
        history?.find(({ messageId }) => messageId === message.messageId) ?? cannotTest("the agent keeps no history");
      demandEqual(kept.parts[0]?.text, text, "the text in the history");
    },
  }),
];

const dialogue = check("turn.continues", "Answers to a paused task continue it, to its end", {
  ...SCRIPTED,
  rule: "multi-turn",
  messages: 3,
  async run(t): Promise<{ id: string; sent: string[] }> {
    const task = await startDialogue(t);
    const sent: string[] = [];
    for (const [text, state] of [
      ["more", "INPUT_REQUIRED"],
      ["done", "COMPLETED"],
    ] as const) {
      const message = nextTurn(t, task, text);
      const answer = await t.ok("sendMessage", { message });
      demandEqual(answer.task?.id, task.id, "the task's id");
      demandState(answer.task, state);
      sent.push(message.messageId);
    }
    return { id: task.id, sent };
  },
});

async function historyIds(t: Tester, id: string, historyLength = WHOLE_HISTORY.historyLength): Promise<string[]> {
  return ((await t.getTask(id, { historyLength })).history ?? []).map(({ messageId }) => messageId);
}

const turns = [
  dialogue,
  check("turn.while-auth-required", "A task that waits for an authorization takes a message", {
    ...SCRIPTED,
    rule: "task-auth-messages",
    messages: 2,
    async run(t) {
      const task = await play(t, "tck-auth-required");
      if (task.status.state !== "TASK_STATE_AUTH_REQUIRED") lacks("tck-auth-required");
      demandEqual(
        (await t.ok("sendMessage", { message: nextTurn(t, task, "done") })).task?.id,
        task.id,
        "the task's id",
      );
    },
  }),
  check("turn.infers-context", "An answer that names only the task stays in the task's context", {
    ...SCRIPTED,
    rule: "context-inferred",
    messages: 2,
    async run(t) {
      const task = await startDialogue(t);
      const answer = await t.ok("sendMessage", { message: { ...nextTurn(t, task, "done"), contextId: undefined } });
      demandEqual([answer.task?.id, answer.task?.contextId], [task.id, task.contextId], "the task and context");
    },
  }),
  check("turn.wrong-context", "An answer that names another context is refused, and the task goes on waiting", {
    ...SCRIPTED,
    rule: "context-mismatch",
    messages: 2,
    async run(t) {
      const task = await startDialogue(t);
      const { exchange } = await t.call("sendMessage", {
        message: { ...nextTurn(t, task, "done"), contextId: randomUUID() },
      });
      demand(exchange.error && !isServerFault(exchange.error), "a refusal", describeOutcome(exchange));
      demandState(await t.getTask(task.id), "INPUT_REQUIRED");
    },
  }),
  check("turn.history-order", "The history has the caller's messages in the order sent", {
    rule: "history-limit",
    given: dialogue,
    async run(t, { id, sent }) {
      const kept = (await historyIds(t, id)).filter((each) => sent.includes(each));
      demandEqual(kept.length < 2 ? cannotTest("the agent keeps too little history") : kept, sent, "the order");
    },
  }),
  check("turn.history-latest", "A limited history holds the latest messages", {
    rule: "history-limit",
    given: dialogue,
    async run(t, { id }) {
      const all = await historyIds(t, id);
      if (all.length < 3) cannotTest("the agent keeps too little history");
      const some = await historyIds(t, id, 2);
      demandEqual(some, all.slice(all.length - Math.min(some.length, 2)), "the messages returned");
    },
  }),
  check("turn.history-in-send", "A send's answer keeps to the history length asked for", {
    ...SCRIPTED,
    rule: "history-limit",
    messages: 2,
    async run(t) {
      const message = nextTurn(t, await startDialogue(t), "done");
      demandHistoryAtMost(await play(t, "tck-multi-turn", { message, configuration: { historyLength: 1 } }), 1);
    },
  }),
];

const canceled = check("cancel.working", "Canceling a working task returns it, and it ends canceled", {
  ...SCRIPTED,
  rule: "cancel-task",
  async run(t): Promise<Task> {
    const { id } = await startEndless(t);
    const task = await t.ok("cancelTask", { id });
    demandEqual(task.id, id, "the task's id");
    demandState(hasEnded(task.status.state) ? task : await settle(t, id), "CANCELED");
    return task;
  },
});

const cancels = [
  canceled,
  check("cancel.stored", "A canceled task reads as canceled", {
    rule: "get-state",
    given: canceled,
    async run(t, { id }) {
      const { value, exchange } = await t.call("getTask", { id });
      if (t.endedIn(exchange, "TASK_NOT_FOUND")) cannotTest("the agent purges canceled tasks");
      demandState(value, "CANCELED");
    },
  }),
  check("cancel.twice", "Canceling again returns the canceled task, or says that it is over", {
    rule: "cancel-idempotent",
    given: canceled,
    async run(t, { id }) {
      const { value, exchange } = await t.call("cancelTask", { id });
      if (value) demandState(value, "CANCELED");
      else t.demandError(exchange, ["TASK_NOT_CANCELABLE", "TASK_NOT_FOUND"]);
    },
  }),
  check("cancel.no-more-messages", "A canceled task takes no more messages", {
    rule: "send-terminal",
    given: canceled,
    messages: 1,
    async run(t, task) {
      const { exchange } = await t.call("sendMessage", { message: nextTurn(t, task, "done"), configuration: AT_ONCE });
      demand(exchange.error, "an error", describeOutcome(exchange));
    },
  }),
  check("cancel.paused", "A task that waits for input is canceled, or said not to be cancelable", {
    ...SCRIPTED,
    rule: "cancel-task",
    async run(t) {
      const { value, exchange } = await t.call("cancelTask", { id: (await play(t, "tck-input-required")).id });
      if (value) demandState(value, "CANCELED");
      else t.demandError(exchange, "TASK_NOT_CANCELABLE");
    },
  }),
];

export const lifecycleChecks = [...outcomes, ...turns, ...cancels];
