// What is delivered to webhooks (section 4.3.3).
import type { StreamResponse } from "@a2a-es/types";
import { problemInV1 } from "../dialects/v1.js";
import { cannotTest, demand, demandEqual } from "../outcomes.js";
import { taskIdIn } from "../run/events.js";
import type { Tester } from "../run/tester.js";
import type { Delivery, Webhook } from "../run/webhook-listener.js";
import { mediaTypeOf } from "../wire/exchange.js";
import { check } from "./check.js";
import { listener, push } from "./needs.js";
import { configIds, keyOf, type Registered, register, settingsFor } from "./push.js";
import { AT_ONCE, nextTurn, script, startDialogue, startEndless } from "./scripts.js";

/** How long to wait for a delivery that may never be meant to come. */
const DOUBTFUL_MS = 10_000;

const anyArrived = (all: Delivery[]): boolean => all.length > 0;

/** `stage` describes the deliveries that `condition` waits for. */
async function expectDelivery(t: Tester, webhook: Webhook, stage: string, condition = anyArrived): Promise<void> {
  const patience = t.run.settings.timeoutMs;
  demand(
    await webhook.waitFor(condition, patience),
    stage,
    `${webhook.deliveries.length} deliveries within ${patience} ms`,
  );
}

/** Registers webhooks on a paused task, lets `meanwhile` act, and brings the task to its end. */
async function finishWatched(
  t: Tester,
  options: object[],
  meanwhile?: (all: Registered[]) => unknown,
): Promise<Registered[]> {
  const task = await startDialogue(t);
  const all: Registered[] = [];
  for (const each of options) all.push(await register(t, task.id, each));
  await meanwhile?.(all);
  await t.ok("sendMessage", { message: nextTurn(t, task, "done") });
  return all;
}

const delivered = check("webhook.delivered", "A webhook is told when its task is updated", {
  rule: "push-delivery",
  tier: "scripted",
  needs: [push, listener],
  messages: 2,
  async run(t): Promise<Registered> {
    const [made] = (await finishWatched(t, [{}])) as [Registered];
    const { webhook: { url, required } = {}, timeoutMs } = t.run.settings;
    // A server may check an address only as it connects, and one in a container has a loopback of its own.
    if (!url && !required && !(await made.webhook.waitFor(anyArrived, Math.min(timeoutMs, DOUBTFUL_MS)))) {
      cannotTest("nothing reached the suite's loopback listener (see --require-webhooks)");
    }
    await expectDelivery(t, made.webhook, "a delivery");
    return made;
  },
});

export const webhookChecks = [
  delivered,
  check("webhook.request", "A notification is a POST of JSON", {
    rule: "push-payload",
    given: delivered,
    run(_, { webhook }) {
      for (const delivery of webhook.deliveries) {
        const sent = `${delivery.method} ${mediaTypeOf(delivery)}`;
        demand(/^POST application\/(a2a\+)?json$/.test(sent), "POST application/a2a+json", sent);
      }
    },
  }),
  check("webhook.payload", "A notification is one stream response, about its task", {
    rule: "push-payload",
    given: delivered,
    run(_, { webhook, config }) {
      for (const { json } of webhook.deliveries) {
        const problem = problemInV1("StreamResponse", json);
        demand(!problem, "a stream response", problem);
        demandEqual(taskIdIn(json as StreamResponse) ?? config.taskId, config.taskId, "the notification's task");
      }
    },
  }),
  check("webhook.credentials", "A notification has the config's scheme and credentials as its Authorization", {
    rule: "push-credentials",
    given: delivered,
    run(_, { webhook, config }) {
      for (const { headers } of webhook.deliveries) {
        const header = headers.authorization?.replace(/^bearer/i, "Bearer");
        demandEqual(header, `Bearer ${config.authentication?.credentials}`, "the Authorization header");
      }
    },
  }),
  check("webhook.token", "A notification has the config's token in X-A2A-Notification-Token", {
    rule: "push-token",
    given: delivered,
    run(_, { webhook, config }) {
      for (const { headers } of webhook.deliveries)
        demandEqual(headers["x-a2a-notification-token"], config.token, "the token");
    },
  }),
  check("webhook.each", "Every webhook of a task is told", {
    rule: "push-delivery",
    given: delivered,
    messages: 2,
    async run(t) {
      for (const { webhook } of await finishWatched(t, [{}, {}]))
        await expectDelivery(t, webhook, "a delivery to each webhook");
    },
  }),
  check("webhook.with-message", "A webhook that comes with a message is registered, and told", {
    rule: "push-delivery",
    given: delivered,
    messages: 1,
    async run(t) {
      const webhook = await t.run.webhooks.create();
      const configuration = { ...AT_ONCE, taskPushNotificationConfig: settingsFor(webhook) };
      await t.ok("sendMessage", { message: script(t, "tck-complete-task"), configuration });
      await expectDelivery(t, webhook, "a delivery");
    },
  }),
  check("webhook.cancel", "A webhook is told when its task is canceled", {
    rule: "push-delivery",
    given: delivered,
    messages: 1,
    async run(t) {
      const { id } = await startEndless(t);
      const { webhook } = await register(t, id);
      await t.ok("cancelTask", { id });
      await expectDelivery(t, webhook, "a delivery of the canceled state", (all) =>
        all.some(({ body }) => /cancell?ed"/i.test(body)),
      );
    },
  }),
  check("webhook.outlasts-turn", "A webhook is still there after its task has paused again", {
    rule: "push-persists",
    given: delivered,
    messages: 2,
    async run(t) {
      const task = await startDialogue(t);
      const { config } = await register(t, task.id);
      await t.ok("sendMessage", { message: nextTurn(t, task, "more") });
      demandEqual(await configIds(t, task.id), [config.id], "the task's webhooks");
    },
  }),
  check("webhook.silent-after-delete", "A deleted webhook is told nothing more", {
    rule: "push-delete",
    given: delivered,
    messages: 2,
    async run(t) {
      const remove = ([first]: Registered[]): unknown =>
        t.ok("deleteTaskPushNotificationConfig", keyOf(first as Registered));
      const [removed, witness] = (await finishWatched(t, [{}, {}], remove)) as [Registered, Registered];
      const toldOfEnd = (all: Delivery[]): boolean => all.some(({ body }) => /completed"/i.test(body));
      await expectDelivery(t, witness.webhook, "a delivery of the end to the webhook that was kept", toldOfEnd);
      demand(
        !(await removed.webhook.waitFor(toldOfEnd, 200)),
        "no delivery after the deletion",
        removed.webhook.deliveries.at(-1)?.body,
      );
    },
  }),
  check("webhook.retried", "A notification that the webhook refuses with 503 is sent again", {
    rule: "push-retry",
    given: delivered,
    messages: 2,
    async run(t) {
      const [{ webhook }] = (await finishWatched(t, [{ refusals: 1 }])) as [Registered];
      await expectDelivery(t, webhook, "a second attempt", ([refused, ...later]) =>
        later.some(({ body }) => body === refused?.body),
      );
    },
  }),
];
