import { Command, InvalidArgumentError, Option } from "commander";
import { jsonObject, repeatable, wholeNumber } from "../options.js";
import { addAgentOptions, pollIntervalOption } from "./shared.js";

/** A part as the command line gives it. */
export interface PartFlag {
  kind: "text" | "file" | "data";
  value: string;
  mediaType?: string;
}

/** One list for the three part flags, as their order among each other counts. */
const parts: PartFlag[] = [];

function part(kind: PartFlag["kind"]): (value: string) => void {
  return (value) => void parts.push({ kind, value });
}

function mediaType(value: string): void {
  const last = parts.at(-1);
  if (!last || last.mediaType) throw new InvalidArgumentError("It must follow a --text, --file or --data of its own.");
  if (!/^[^\s/]+\/[^\s/]/.test(value)) throw new InvalidArgumentError("Expected a media type, such as image/png.");
  last.mediaType = value;
}

export const send = new Command("send")
  .description("send a message, and wait until its task ends or needs you")
  .argument("[text...]", "the message's first part; - reads it from standard input")
  .option("--text <text>", "add a text part; parts are repeatable, and keep their order", part("text"))
  .option("--file <path or url>", "add a file: a path is sent as bytes, a URL as a reference", part("file"))
  .option("--data <path>", "add a JSON file as a data part; - reads standard input", part("data"))
  .option("--media-type <type>", "the media type of the part before it (default: by the file's name)", mediaType)
  .option("--task-id <id>", "answer this paused task")
  .option("--context-id <id>", "start the task in this context")
  .option("--metadata <json>", "the request's metadata", jsonObject)
  .option("--accept <type>", "a media type that you can use in the answer; repeatable", repeatable)
  .option("--history <count>", "show the task's last messages", wholeNumber(2 ** 31 - 1))
  .option("--stream", "print each event as it arrives; with -o json, one a line")
  .addOption(new Option("--async", "print the task's id and return at once").conflicts(["stream", "wait"]))
  .option("--wait", "wait for the task (the default), whatever A2ACLI_ASYNC says")
  .addOption(pollIntervalOption())
  .action(async (words, flags) => (await import("../actions/send.js")).send(words, parts, flags));

export const chat = new Command("chat")
  .description("talk to an agent, or choose among several")
  .argument("[ref...]", "the agents, in place of --agent-card")
  .option("--registry", "take each for a gateway, and choose among its agents")
  .option("-q, --query <words>", "with --registry: only agents whose cards have these words")
  .option("--task-id <id>", "begin by answering this paused task")
  .option("--context-id <id>", "go on in this context")
  .action(async (refs, flags) => (await import("../actions/chat.js")).chat(refs, flags));

addAgentOptions(send);
addAgentOptions(chat);
