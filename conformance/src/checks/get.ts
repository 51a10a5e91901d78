// Reading, and failing to cancel, the task that the user's prompt made.
import { cannotTest, demandEqual } from "../outcomes.js";
import { contentOf } from "../run/events.js";
import { check } from "./check.js";
import { json, v1 } from "./needs.js";
import { ended, storedTask } from "./send.js";
import { demandHistoryAtMost } from "./shapes.js";

export const getChecks = [
  storedTask,
  check("get.artifacts", "A blocking send had already returned every artifact that getting the task shows", {
    rule: "send-latest",
    given: storedTask,
    run: async (t, sent) =>
      demandEqual(
        contentOf(sent.artifacts),
        contentOf((await t.getTask(ended(sent).id)).artifacts),
        "the artifacts sent",
      ),
  }),
  check("get.repeatable", "Getting an ended task twice gives the same task", {
    rule: "get-idempotent",
    given: storedTask,
    async run(t, task) {
      const read = async (): Promise<unknown> => {
        const { status, artifacts } = await t.getTask(ended(task).id);
        return { status, artifacts: artifacts?.map(({ artifactId }) => artifactId) };
      };
      demandEqual(await read(), await read(), "the task");
    },
  }),
  check("get.history-one", "A history length of one returns at most one message", {
    rule: "history-limit",
    given: storedTask,
    run: async (t, { id }) => demandHistoryAtMost(await t.getTask(id, { historyLength: 1 }), 1),
  }),
  check("get.history-zero", "A history length of zero returns no messages", {
    rule: "history-zero",
    given: storedTask,
    run: async (t, { id }) => demandHistoryAtMost(await t.getTask(id, { historyLength: 0 }), 0),
  }),
  check("get.history-omitted", "A history length of zero leaves the field out", {
    rule: "history-omitted",
    on: json,
    given: storedTask,
    run: async (t, { id }) =>
      demandEqual((await t.getTask(id, { historyLength: 0 })).history, undefined, "the history"),
  }),
  check("get.history-negative", "A negative history length is refused as invalid", {
    rule: "validate",
    on: v1,
    given: storedTask,
    run: (t, { id }) => t.refused("INVALID_PARAMS", "getTask", { id, historyLength: -1 }),
  }),
  check("cancel.ended", "Canceling a task that has ended is refused, and leaves it as it was", {
    rule: "cancel-ended",
    given: storedTask,
    async run(t, task) {
      const { id, status } = ended(task);
      if (status.state === "TASK_STATE_CANCELED") cannotTest("the agent canceled the prompt's task itself");
      await t.refused("TASK_NOT_CANCELABLE", "cancelTask", { id });
      demandEqual((await t.getTask(id)).status.state, status.state, "the state afterwards");
    },
  }),
];
