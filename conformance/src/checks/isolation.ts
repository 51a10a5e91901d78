// The walls between callers, and between tenants (section 13.1).
import { randomUUID } from "node:crypto";
import type { RuleId } from "../catalogue/index.js";
import { fieldsOf, parseJson } from "../json.js";
import { cannotTest, demand, demandEqual, show } from "../outcomes.js";
import type { CallOptions, Tester } from "../run/tester.js";
import { describeOutcome } from "../wire/errors.js";
import type { Exchange, Operation } from "../wire/exchange.js";
import { check, type InterfaceCheck, type Need } from "./check.js";
import { idsOf } from "./list.js";
import { otherIdentity, rest, testableIf, toCall, v1 } from "./needs.js";
import { keyOf, registered } from "./push.js";
import { costOf, nameOf, requestFor, slugOf, TASK_OPERATIONS } from "./requests.js";
import { play } from "./scripts.js";
import { storedTask } from "./send.js";
import { demandState } from "./shapes.js";

/** Someone on the other side of a wall. */
interface Outsider {
  area: string;
  who: string;
  needs: Need[];
  rule(usual: RuleId): RuleId;
  options(t: Tester): CallOptions;
}

const OUTSIDERS: Outsider[] = [
  {
    area: "isolation",
    who: "another caller",
    needs: [otherIdentity],
    rule: (usual) => usual,
    options: () => ({ as: "other" }),
  },
  {
    area: "tenant",
    who: "another tenant",
    needs: [testableIf(({ settings }) => settings.otherTenant, "needs a second tenant (--other-tenant)")],
    rule: () => "tenants",
    options: ({ run }) => ({ tenant: run.settings.otherTenant }),
  },
];

/** The first is the one that shows that the outsider is let in at all. */
function wallChecks({ area, who, needs, rule, options }: Outsider): InterfaceCheck[] {
  // Were the outsider refused everything, every check below would pass for nothing.
  const admitted = check(`${area}.own-task`, `A task that ${who} makes is there for it, and not for the first`, {
    rule: rule("scoping"),
    needs,
    given: storedTask,
    messages: 1,
    async run(t, mine) {
      const { value, exchange } = await t.call("sendMessage", { message: t.message() }, options(t));
      if (t.endedIn(exchange, "UNAUTHENTICATED")) cannotTest(`the agent refuses the credentials of ${who}`);
      demand(value, "an answer", describeOutcome(exchange));
      const { id } = value.task ?? cannotTest("the agent answered without a task");
      await t.ok("getTask", { id }, options(t));
      await t.refused(["TASK_NOT_FOUND", "PERMISSION_DENIED"], "getTask", { id });
      return mine;
    },
  });

  async function demandHidden(t: Tester, operation: Operation, request: object): Promise<void> {
    const { exchange } = await t.call(operation, request, options(t));
    if (operation === "createTaskPushNotificationConfig" && t.endedIn(exchange, "INVALID_PARAMS")) {
      cannotTest("the agent refuses the suite's webhook URL");
    }
    // Any other error, such as that the task has ended, shows that the call reached it.
    t.demandError(exchange, ["TASK_NOT_FOUND", "PERMISSION_DENIED"]);
  }

  const onConfig = (operation: Operation): boolean => /^(get|delete)TaskPush/.test(operation);
  return [
    admitted,
    ...TASK_OPERATIONS.map((operation) => {
      const [id, title] = [`${area}.${slugOf(operation)}`, `${nameOf(operation)} by ${who} does not reach the task`];
      const common = { rule: rule("scoping"), needs: [...needs, ...toCall(operation)], messages: costOf(operation) };
      return onConfig(operation)
        ? check(id, title, { ...common, given: registered, run: (t, made) => demandHidden(t, operation, keyOf(made)) })
        : check(id, title, {
            ...common,
            given: admitted,
            run: async (t, task) => demandHidden(t, operation, await requestFor(t, operation, { taskId: task.id })),
          });
    }),
    ...[false, true].map((filtered) =>
      check(
        `${area}.list${filtered ? "-context" : ""}`,
        `A list ${filtered ? "of the task's context " : ""}by ${who} leaves the task out`,
        {
          rule: rule("scoping-list"),
          given: admitted,
          async run(t, { contextId }) {
            const { value, exchange } = await t.call(
              "listTasks",
              filtered ? { contextId } : { pageSize: 100 },
              options(t),
            );
            if (!value) return t.demandError(exchange, ["TASK_NOT_FOUND", "PERMISSION_DENIED"]);
            const theirs = value.tasks.filter((task) => t.run.ownTasks.has(task.id));
            demandEqual(idsOf(theirs), [], "the first caller's tasks in the list");
          },
        },
      ),
    ),
  ];
}

const [callers = [], tenants = []] = OUTSIDERS.map(wallChecks);

/** How the other caller is refused the task, and a task that does not exist. */
async function refusals(t: Tester, id: string): Promise<Exchange[]> {
  return [
    (await t.call("getTask", { id }, { as: "other" })).exchange,
    (await t.call("getTask", { id: randomUUID() }, { as: "other" })).exchange,
  ];
}

const discretion = [
  check("isolation.same-code", "Another caller's task gets the same code as a task that does not exist", {
    rule: "scoping-silent",
    needs: [otherIdentity],
    given: storedTask,
    async run(t, { id }) {
      const [hidden, missing] = (await refusals(t, id)).map(({ error, response }) => [response?.status, error?.code]);
      demandEqual(hidden, missing, "the status and code");
    },
  }),
  check("isolation.same-words", "Another caller's task gets the same message as a task that does not exist", {
    rule: "scoping-alike",
    needs: [otherIdentity],
    given: storedTask,
    async run(t, { id }) {
      const words = (await refusals(t, id)).map(({ error }) =>
        show(error?.message)
          .replaceAll(id, "")
          .replaceAll(/[\da-f-]{36}/g, ""),
      );
      demandEqual(words[0], words[1], "the message");
    },
  }),
  check("isolation.cancel-has-no-effect", "Another caller's attempt to cancel leaves the task as it was", {
    rule: "scoping",
    tier: "scripted",
    needs: [otherIdentity],
    messages: 1,
    async run(t) {
      const { id } = await play(t, "tck-input-required");
      await t.call("cancelTask", { id }, { as: "other" });
      demandState(await t.getTask(id), "INPUT_REQUIRED");
    },
  }),
];

/** A gateway routes and authorizes by the path, so a body must not lead past it. The call may be refused, or go by the path. */
const pathDecides = check("tenant.path-and-body", "A body that names another tenant than the path does not reach it", {
  rule: "tenants",
  on: (protocol) => rest(protocol) && v1(protocol),
  given: tenants[0],
  messages: 1,
  async run(t) {
    const { otherTenant } = t.run.settings;
    const { value } = await t.call(
      "sendMessage",
      { message: t.message() },
      {
        tenant: t.link.tenant ?? randomUUID(),
        tamper(request) {
          request.body = show({ ...fieldsOf(parseJson(request.body ?? "")), tenant: otherTenant });
        },
      },
    );
    if (!value?.task) return;
    await t.refused(["TASK_NOT_FOUND", "PERMISSION_DENIED"], "getTask", { id: value.task.id }, { tenant: otherTenant });
  },
});

export const isolationChecks = [...callers, ...discretion, ...tenants, pathDecides];
