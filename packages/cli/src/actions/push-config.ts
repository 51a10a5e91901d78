import type { Client } from "@a2a-es/client";
import { A2AError, type TaskPushNotificationConfig } from "@a2a-es/core";
import type { AgentFlags } from "../commands/shared.js";
import { secrets } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";
import { withAgent } from "../remote/command.js";
import { pages } from "../remote/pages.js";

export interface CreateFlags extends AgentFlags {
  url: string;
  id?: string;
  token?: string;
  authScheme: string;
  authCredentials?: string;
}

interface WebhookId {
  taskId: string;
  id: string;
}

function withWebhooks(
  flags: AgentFlags,
  use: (client: Client, signal: AbortSignal, out: Printer) => Promise<void>,
): Promise<void> {
  return withAgent(flags, (client, signal) => {
    if (client.card.capabilities.pushNotifications) return use(client, signal, new Printer(flags));
    throw new A2AError("PUSH_NOTIFICATION_NOT_SUPPORTED", "The agent's card does not offer push notifications");
  });
}

function print(out: Printer, config: TaskPushNotificationConfig): void {
  out.field("Task ID", config.taskId);
  out.field("Config ID", config.id);
  out.field("URL", config.url);
  out.field("Authentication", config.authentication?.scheme);
}

export function createWebhook(taskId: string, flags: CreateFlags): Promise<void> {
  const { url, id, token, authScheme: scheme, authCredentials: credentials } = flags;
  const authentication = credentials ? { scheme, credentials } : undefined;
  secrets.add(token, credentials);
  return withWebhooks(flags, async (client, signal, out) => {
    const config = await client.createTaskPushNotificationConfig(
      { taskId, id, url, token, authentication },
      { signal },
    );
    out.result(config, () => print(out, config));
  });
}

export function getWebhook(webhook: WebhookId, flags: AgentFlags): Promise<void> {
  return withWebhooks(flags, async (client, signal, out) => {
    const config = await client.getTaskPushNotificationConfig(webhook, { signal });
    out.result(config, () => print(out, config));
  });
}

export function listWebhooks(taskId: string, flags: AgentFlags): Promise<void> {
  return withWebhooks(flags, async (client, signal, out) => {
    const configs: TaskPushNotificationConfig[] = [];
    const getPage = (pageToken?: string) => client.listTaskPushNotificationConfigs({ taskId, pageToken }, { signal });
    for await (const page of pages(getPage)) configs.push(...(page.configs ?? []));
    out.result({ configs }, () => {
      for (const config of configs) {
        print(out, config);
        out.gap();
      }
      out.field("Total", configs.length);
    });
  });
}

export function deleteWebhook(webhook: WebhookId, flags: AgentFlags): Promise<void> {
  return withWebhooks(flags, async (client, signal, out) => {
    out.result(await client.deleteTaskPushNotificationConfig(webhook, { signal }), () => {
      out.field("Task ID", webhook.taskId);
      out.field("Deleted", webhook.id);
    });
  });
}
