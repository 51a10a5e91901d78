// Webhook configs (sections 3.1.7 to 3.1.10).
import { randomUUID } from "node:crypto";
import type { TaskPushNotificationConfig } from "@a2a-es/types";
import { cannotTest, demand, demandEqual } from "../outcomes.js";
import type { Tester } from "../run/tester.js";
import type { Webhook } from "../run/webhook-listener.js";
import { describeOutcome, isServerFault, reasonOf } from "../wire/errors.js";
import type { Exchange } from "../wire/exchange.js";
import { check } from "./check.js";
import { listener, push, v1 } from "./needs.js";
import { storedTask } from "./send.js";

export interface Registered {
  webhook: Webhook;
  /** What was asked for, under the id that the server gave it. */
  config: TaskPushNotificationConfig & { id: string; taskId: string };
  answer: TaskPushNotificationConfig;
}

/** Section 13.2 lets a server refuse an address, and 3.1.7 a task that has ended. */
function demandAccepted(t: Tester, exchange: Exchange): void {
  const { error } = exchange;
  const deniesPush = error && (error.code === -32003 || reasonOf(error) === "PUSH_NOTIFICATION_NOT_SUPPORTED");
  if (error && !deniesPush && !isServerFault(error) && !t.run.settings.webhook?.required) {
    cannotTest(`the agent refuses the suite's webhook: ${describeOutcome(exchange)}`);
  }
  demand(!error, "the webhook to be registered", describeOutcome(exchange), exchange);
}

export function settingsFor({ url }: Webhook): TaskPushNotificationConfig {
  return { url, token: randomUUID(), authentication: { scheme: "Bearer", credentials: randomUUID() } };
}

export async function register(t: Tester, taskId: string, { refusals = 0 } = {}): Promise<Registered> {
  const webhook = await t.run.webhooks.create({ refusals });
  // 0.3 lets a config without an id replace another.
  const asked = { ...settingsFor(webhook), taskId, id: v1(t.link) ? undefined : randomUUID() };
  const { value, exchange } = await t.call("createTaskPushNotificationConfig", asked);
  demandAccepted(t, exchange);
  demand(value?.id, "a config with an id", value);
  return { webhook, config: { ...asked, id: value.id }, answer: value };
}

export const keyOf = ({ config: { taskId, id } }: Registered): object => ({ taskId, id });

export async function configIds(t: Tester, taskId: string): Promise<(string | undefined)[]> {
  return ((await t.ok("listTaskPushNotificationConfigs", { taskId })).configs ?? []).map(({ id }) => id);
}

export const registered = check(
  "push.create",
  "Registering a webhook returns a config with an id, the task and the URL",
  {
    rule: "push-create",
    needs: [push, listener],
    given: storedTask,
    async run(t, task): Promise<Registered> {
      const made = await register(t, task.id);
      demandEqual([made.answer.taskId, made.answer.url], [task.id, made.config.url], "the task and URL");
      return made;
    },
  },
);

const deleted = check("push.delete", "A deleted webhook is no longer listed, and the others still are", {
  rule: "push-delete",
  given: registered,
  async run(t, kept): Promise<Registered> {
    const doomed = await register(t, kept.config.taskId);
    await t.ok("deleteTaskPushNotificationConfig", keyOf(doomed));
    const ids = await configIds(t, kept.config.taskId);
    demand(
      !ids.includes(doomed.config.id) && ids.includes(kept.config.id),
      `${kept.config.id} without ${doomed.config.id}`,
      ids,
    );
    return doomed;
  },
});

async function demandMissing(t: Tester, key: object): Promise<void> {
  const { exchange } = await t.call("getTaskPushNotificationConfig", key);
  // 0.3 names no code for this.
  if (v1(t.link)) t.demandError(exchange, "TASK_NOT_FOUND");
  else demand(exchange.error, "an error", describeOutcome(exchange));
}

export const pushChecks = [
  registered,
  check("push.get", "Getting a webhook gives its id, task and URL", {
    rule: "push-get",
    given: registered,
    async run(t, made) {
      const { id, taskId, url } = await t.ok("getTaskPushNotificationConfig", keyOf(made));
      demandEqual({ id, taskId, url }, { ...keyOf(made), url: made.config.url }, "the config");
    },
  }),
  check("push.get-unknown", "Getting a webhook that the task does not have fails", {
    rule: "push-missing",
    given: registered,
    run: (t, { config }) => demandMissing(t, { taskId: config.taskId, id: randomUUID() }),
  }),
  check("push.list", "Listing a task's webhooks gives each of them", {
    rule: "push-list",
    given: registered,
    async run(t, first) {
      const second = await register(t, first.config.taskId);
      const ids = await configIds(t, first.config.taskId);
      const both =
        first.config.id !== second.config.id && [first, second].every(({ config }) => ids.includes(config.id));
      demand(both, `both ${first.config.id} and ${second.config.id}`, ids);
    },
  }),
  deleted,
  check("push.get-deleted", "Getting a deleted webhook fails", {
    rule: "push-missing",
    given: deleted,
    run: (t, made) => demandMissing(t, keyOf(made)),
  }),
  check("push.delete-twice", "Deleting a webhook again succeeds, or says that it is not found", {
    rule: "push-delete-twice",
    given: deleted,
    async run(t, made) {
      const { exchange } = await t.call("deleteTaskPushNotificationConfig", keyOf(made));
      if (exchange.error) t.demandError(exchange, "TASK_NOT_FOUND");
    },
  }),
  check("push.no-url", "A webhook without a URL is refused as invalid", {
    rule: "validate-required",
    needs: [push],
    given: storedTask,
    run: (t, { id }) => t.refused("INVALID_PARAMS", "createTaskPushNotificationConfig", { taskId: id }),
  }),
];
