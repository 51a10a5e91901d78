import { readFileSync } from "node:fs";
import { Command } from "commander";
import { calling } from "./commands/calling.js";
import { operating } from "./commands/operating.js";
import { addAgentOptions } from "./commands/shared.js";
import { completion, init, inspect } from "./commands/tools.js";

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

const EXAMPLES = `
Examples:
  a2a-es serve                            serve a demo agent on port 3000
  a2a-es send -a localhost:3000 hello     send it a message
  a2a-es inspect localhost:3000           look at it in a browser

Options can also be set as A2ACLI_* variables or in a .env file: see a2a-es config show.`;

export const program = new Command("a2a-es")
  .description("Call, serve and test A2A agents")
  .version(version, "-v, --version", "print the version")
  .enablePositionalOptions()
  .addHelpText("after", EXAMPLES);

addAgentOptions(program);
program.commandsGroup("Call an agent:");
for (const command of [...calling, inspect]) program.addCommand(command);
program.commandsGroup("Run and test an agent:");
for (const command of [init, ...operating]) program.addCommand(command);
program.commandsGroup("Other:").addCommand(completion).helpCommand("help [command]", "show a command's usage");

/** Commander's errors are thrown, so that they are reported like any other. */
function throwErrors(command: Command): void {
  command.exitOverride().configureOutput({ outputError() {} });
  for (const each of command.commands) throwErrors(each);
}

throwErrors(program);
