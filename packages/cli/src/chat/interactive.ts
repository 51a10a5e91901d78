// A chat at a terminal.
import type { Part } from "@a2a-es/core";
import { partOf } from "../actions/parts.js";
import type { AgentFlags } from "../commands/shared.js";
import { secrets } from "../output/diagnostics.js";
import { oneLine } from "../output/escape.js";
import { failureOf } from "../output/failure.js";
import { commandLine } from "../output/next-step.js";
import { deadlineOf, explainRefusal } from "../remote/command.js";
import { untilSettled } from "../remote/follow.js";
import { fileSummary, stateName } from "../words.js";
import { Conversation, type Position } from "./conversation.js";
import { Keyboard } from "./keyboard.js";
import { type Candidate, type Choice, chooseAgent } from "./menu.js";
import { turnRenderer } from "./render.js";
import { paint, Screen } from "./screen.js";

const COMMANDS = {
  "/file": "PATH or URL: attach a file to the next message",
  "/data": "PATH: attach a JSON file as data",
  "/save": "[FOLDER]: save the last task's artifacts",
  "/new": "start a new context",
  "/agents": "choose another agent",
  "/help": "show this list",
  "/quit": "leave, as Ctrl-D does",
};

export async function chatAtTerminal(candidates: Candidate[], flags: AgentFlags & Position): Promise<void> {
  const screen = new Screen();
  const keyboard = new Keyboard(Object.keys(COMMANDS));
  let position: Position = { contextId: flags.contextId, taskId: flags.taskId };
  try {
    for (let again = true; again; position = {}) {
      const choice = await chooseAgent(candidates, screen, keyboard);
      again = choice !== undefined && (await new Chat(choice, { screen, keyboard, flags, position }).run());
    }
  } finally {
    screen.idle();
    keyboard.close();
  }
}

class Chat {
  readonly #conversation: Conversation;
  readonly #screen: Screen;
  readonly #keyboard: Keyboard;
  readonly #flags: AgentFlags;
  #attachments: Part[] = [];

  constructor(choice: Choice, setup: { screen: Screen; keyboard: Keyboard; flags: AgentFlags; position: Position }) {
    this.#conversation = new Conversation(choice.client, setup.position);
    this.#screen = setup.screen;
    this.#keyboard = setup.keyboard;
    this.#flags = { ...setup.flags, agentCard: choice.ref };
  }

  /** True when the user wants another agent. */
  async run(): Promise<boolean> {
    const { card, interface: used } = this.#conversation.client;
    this.#screen.write(oneLine(card.name), "bold");
    this.#screen.write(`  ${used.protocolBinding} ${used.protocolVersion} · /help lists commands\n\n`, "dim");
    for (;;) {
      const text = await this.#ask();
      const [, name = "", argument = ""] = /^(\/[a-z]+)(?: +(.*))?$/.exec(text?.trim() ?? "/quit") ?? [];
      if (name === "/quit" || name === "/agents") {
        this.#sayHowToResume();
        return name === "/agents";
      }
      try {
        if (name in COMMANDS) await this.#command(name, argument);
        else if (text?.trim() || this.#attachments.length > 0) await this.#turn(text ?? "");
        else continue;
      } catch (error) {
        this.#showError(error);
      }
      this.#screen.idle();
      this.#screen.write("\n");
    }
  }

  async #ask(): Promise<string | undefined> {
    const { taskId } = this.#conversation.position;
    let interrupted = false;
    this.#keyboard.onInterrupt = () => {
      interrupted = true;
      this.#keyboard.abandon();
    };
    const text = await this.#keyboard.ask(taskId ? paint("yellow", "answer › ") : paint("green", "you › "));
    if (!interrupted) return text;
    if (!taskId) return undefined;
    await this.#cancel(taskId).catch((error) => this.#showError(error));
    this.#screen.idle();
    return this.#ask();
  }

  async #turn(text: string): Promise<void> {
    const conversation = this.#conversation;
    const { taskId } = conversation.position;
    const earlier = taskId ? conversation.task : undefined;
    const shown = [...(earlier?.artifacts ?? []).map((each) => each.artifactId), earlier?.status.message?.messageId];
    const render = turnRenderer(this.#screen, new Set(shown.filter((id) => id !== undefined)));
    const stop = new AbortController();
    let wantsCancel = false;
    // Until the agent names the task there is nothing to cancel, so the first Ctrl-C waits for that.
    this.#keyboard.onInterrupt = () => {
      if (wantsCancel || conversation.openTaskId) stop.abort();
      wantsCancel = true;
      this.#screen.busy("canceling; Ctrl-C again stops waiting");
    };

    this.#screen.busy("sending");
    const parts = [...(text.trim() ? [{ text }] : []), ...this.#attachments];
    const events = conversation.send(parts, AbortSignal.any([stop.signal, deadlineOf(this.#flags)]));
    try {
      for await (const event of untilSettled(events, taskId !== undefined)) {
        this.#attachments = [];
        render(event);
        if (wantsCancel && conversation.openTaskId) break;
      }
    } catch (error) {
      if (!stop.signal.aborted) throw error;
      if (!conversation.openTaskId)
        this.#screen.line("[stopped waiting; the agent had named no task to cancel]", "red");
    }
    if (wantsCancel && conversation.openTaskId) await this.#cancel(conversation.openTaskId);
  }

  async #cancel(id: string): Promise<void> {
    this.#keyboard.onInterrupt = () => {};
    this.#screen.busy("canceling");
    const { status } = await this.#conversation.cancel(id);
    this.#screen.line(`[${stateName(status.state)}]`, "red");
  }

  async #command(name: string, argument: string): Promise<void> {
    const screen = this.#screen;
    // A file dragged into a terminal arrives quoted.
    const value = argument.replace(/^(['"])(.*)\1$/, "$2");
    if ((name === "/file" || name === "/data") && value && value !== "-") {
      const part = await partOf({ kind: name === "/file" ? "file" : "data", value });
      this.#attachments.push(part);
      screen.line(`Attached ${name === "/file" ? fileSummary(part) : value}`, "dim");
    } else if (name === "/save") await this.#save(value);
    else if (name === "/new") {
      this.#sayHowToResume();
      this.#conversation.position = {};
      this.#attachments = [];
      screen.line("The next message starts a new context", "dim");
    } else for (const [each, help] of Object.entries(COMMANDS)) screen.line(`${each.padEnd(8)} ${help}`, "dim");
  }

  async #save(folder: string): Promise<void> {
    const { plainName, saveArtifacts } = await import("../actions/save-artifacts.js");
    const { task } = this.#conversation;
    if (!task?.artifacts) return this.#screen.line("The last turn has no artifacts", "dim");
    const fetchUrl = async (url: string) => void this.#screen.line(`Left out ${url}`, "dim");
    for await (const path of saveArtifacts(task.artifacts, {
      folder: folder || `task-${plainName(task.id)}`,
      fetchUrl,
    }))
      this.#screen.line(`Saved ${path}`, "dim");
  }

  #showError(error: unknown): void {
    const { message, hint } = failureOf(explainRefusal(error, this.#flags, this.#conversation.client.card));
    this.#screen.line(secrets.redact(message), "red");
    if (hint) this.#screen.line(hint, "dim");
    const { openTaskId } = this.#conversation;
    if (openTaskId) this.#screen.line(`The task is ${openTaskId}. /new leaves it`, "dim");
  }

  #sayHowToResume(): void {
    const { contextId, taskId } = this.#conversation.position;
    const ids = [...(contextId ? ["--context-id", contextId] : []), ...(taskId ? ["--task-id", taskId] : [])];
    if (ids.length > 0) this.#screen.line(`To go on later: ${commandLine("chat", this.#flags, ...ids)}`, "dim");
  }
}
