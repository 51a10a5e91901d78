import { Command } from "commander";
import { jsonObject, wholeNumber } from "../options.js";
import { addAgentOptions, pollIntervalOption } from "./shared.js";

const count = wholeNumber(2 ** 31 - 1);
const tasks = () => import("../actions/task.js");
const webhooks = () => import("../actions/push-config.js");

function onTask(name: string, description: string): Command {
  return new Command(name).description(description).argument("<task-id>");
}

function group(name: string, description: string, commands: Command[]): Command {
  const parent = new Command(name).description(description);
  for (const command of commands) parent.addCommand(addAgentOptions(command));
  return parent;
}

const pushConfig = group("push-config", "manage a task's webhooks", [
  onTask("create", "have a task's events posted to a URL")
    .requiredOption("--url <url>", "the webhook")
    .option("--id <id>", "the webhook's id (default: the agent picks one)")
    .option("--token <token>", "a token that the agent sends back with each event")
    .option("--auth-scheme <scheme>", "how the agent authenticates to the webhook", "Bearer")
    .option("--auth-credentials <secret>", "the credentials for that scheme")
    .action(async (taskId, flags) => (await webhooks()).createWebhook(taskId, flags)),
  onTask("get", "show a webhook")
    .argument("<config-id>")
    .action(async (taskId, id, flags) => (await webhooks()).getWebhook({ taskId, id }, flags)),
  onTask("list", "list a task's webhooks").action(async (taskId, flags) =>
    (await webhooks()).listWebhooks(taskId, flags),
  ),
  onTask("delete", "remove a webhook")
    .argument("<config-id>")
    .action(async (taskId, id, flags) => (await webhooks()).deleteWebhook({ taskId, id }, flags)),
]);

export const task = group("task", "get, list, cancel, follow and save tasks", [
  onTask("get", "show a task and its artifacts")
    .option("--history <count>", "also show its last messages", count)
    .option("--wait", "poll until it ends or needs you")
    .addOption(pollIntervalOption())
    .option("--stream", "with -o json, print it on one line")
    .action(async (id, flags) => (await tasks()).getTask(id, flags)),
  new Command("list")
    .description("list your tasks, the latest first")
    .option("--context-id <id>", "only those in this context")
    .option("--status <state>", "only those in this state, such as working or input-required")
    .option("--page-size <count>", "how many to list (default: the agent's choice)", count)
    .option("--page-token <token>", "go on from an earlier page")
    .option("--all", "list every page")
    .option("--stream", "with -o json, print one task a line")
    .action(async (flags) => (await import("../actions/task-list.js")).listTasks(flags)),
  onTask("cancel", "cancel a task")
    .option("--metadata <json>", "the request's metadata", jsonObject)
    .option("--stream", "with -o json, print it on one line")
    .action(async (id, flags) => (await tasks()).cancelTask(id, flags)),
  onTask("subscribe", "follow a task's events until it ends or needs you")
    .option("--stream", "with -o json, print each event on a line, and not only the final task")
    .addOption(pollIntervalOption())
    .action(async (id, flags) => (await tasks()).subscribe(id, flags)),
  onTask("download", "save a task's artifacts as files")
    .option("--dir <folder>", "where to save them (default: a folder named after the task)")
    .option("--fetch-urls", "also fetch the files that the agent gives by URL, wherever they point")
    .action(async (id, flags) => (await import("../actions/download.js")).download(id, flags)),
]).addCommand(pushConfig);
