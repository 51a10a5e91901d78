// Fills in the options that a command line leaves out (section 8.3 of the A2A CLI specification).
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Command, Option } from "commander";
import { CliError, messageOf } from "./errors.js";
import { readText } from "./files.js";

/** What is sent, and the shape of the output, depend on the command line alone. */
const ONLY_AS_FLAG = ["stream", "text", "file", "data", "media-type", "config", "no-open"];

interface Layer {
  source: string;
  values: Record<string, string | undefined>;
}

export function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "a2a-cli");
}

export function variableOf(option: Option): string {
  return `A2ACLI_${option.name().toUpperCase().replaceAll("-", "_")}`;
}

export function settingsOf(command: Command): Option[] {
  return command.options.filter((option) => !ONLY_AS_FLAG.includes(option.name()));
}

export function configure(command: Command): void {
  const callsAgent = command.options.some((option) => option.name() === "agent-card");
  inheritLeadingFlags(command, callsAgent);
  if (!callsAgent) return;
  const layers = layersFor(command);
  for (const option of settingsOf(command)) {
    const name = option.attributeName();
    const layer = layers.find(({ values }) => values[variableOf(option)]);
    if (!layer || command.getOptionValueSource(name) === "cli") continue;
    command.setOptionValueWithSource(name, parse(option, layer), layer.source);
  }
}

/** `a2a-es -a URL send` means `a2a-es send -a URL`. */
function inheritLeadingFlags(command: Command, callsAgent: boolean): void {
  let root = command;
  while (root.parent) root = root.parent;
  for (const option of root.options) {
    const name = option.attributeName();
    if (root.getOptionValueSource(name) !== "cli") continue;
    if (!callsAgent) throw new CliError("USAGE", `${option.long} cannot come before "${command.name()}"`);
    const leading = root.getOptionValue(name);
    const own = command.getOptionValueSource(name) === "cli" ? command.getOptionValue(name) : undefined;
    command.setOptionValueWithSource(name, Array.isArray(own) ? [...leading, ...own] : (own ?? leading), "cli");
  }
}

/** The strongest first. A file that names an agent holds settings for that agent alone, credentials above all. */
function layersFor(command: Command): Layer[] {
  const { config = process.env.A2ACLI_CONFIG || undefined, agentCard } = command.opts();
  const local = config ? readLayer(resolve(config)) : nearestFile(process.cwd());
  const files = [local, optionalFile(join(configFolder(), ".env"))].filter((file) => file !== undefined);
  const environment = { source: "environment", values: process.env };

  const given = command.registeredArguments[0]?.name() === "ref" ? [command.processedArgs[0] ?? []].flat() : [];
  const configured = [environment, ...files].map(({ values }) => values.A2ACLI_AGENT_CARD).find(Boolean);
  const agents: (string | undefined)[] = given.length > 0 ? given : [agentCard ?? configured];
  const fits = ({ values: { A2ACLI_AGENT_CARD: own } }: Layer): boolean =>
    !own || agents.every((agent) => agent?.replace(/\/$/, "") === own.replace(/\/$/, ""));
  return [environment, ...files.filter((file) => (config && file === local) || fits(file))];
}

function nearestFile(folder: string): Layer | undefined {
  const parent = dirname(folder);
  return optionalFile(join(folder, ".env")) ?? (parent === folder ? undefined : nearestFile(parent));
}

function optionalFile(path: string): Layer | undefined {
  if (!existsSync(path)) return undefined;
  const stats = statSync(path);
  // Python keeps environments in folders of this name. And, as in git, another user's file is not to be obeyed.
  const user = process.getuid?.();
  if (!stats.isFile() || (user !== undefined && stats.uid !== user && stats.uid !== 0)) return undefined;
  return readLayer(path);
}

function readLayer(path: string): Layer {
  // Loaded only when there is a file to read.
  const dotenv: typeof import("dotenv") = createRequire(import.meta.url)("dotenv");
  return { source: path, values: dotenv.parse(readText(path)) };
}

function parse(option: Option, { source, values }: Layer): unknown {
  const text = values[variableOf(option)] as string;
  try {
    if (!option.isBoolean()) return option.parseArg ? option.parseArg<unknown>(text, undefined) : text;
    if (/^(true|1|yes|false|0|no)$/i.test(text)) return /^[t1y]/i.test(text);
    throw new Error("Expected true or false.");
  } catch (error) {
    throw new CliError("USAGE", `${variableOf(option)} (${source}) is invalid. ${messageOf(error)}`);
  }
}
