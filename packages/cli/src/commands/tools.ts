import { Argument, Command } from "commander";
import { wholeNumber } from "../options.js";
import { addAgentOptions } from "./shared.js";

export const inspect = new Command("inspect")
  .description("open a page to read, call and test agents in")
  .argument("[ref]", "the agent to begin with, in place of --agent-card")
  .option("--port <number>", "the page's port; 0 picks a free one", wholeNumber(65535), 0)
  .option("--no-open", "print the page's address without opening a browser")
  .option("--jwks <file or url>", "the public keys to verify the card's signatures with")
  .action(async (ref, flags) => (await import("../actions/inspect.js")).inspect(ref, flags));

addAgentOptions(inspect);

export const init = new Command("init")
  .description("start a project with an agent in it")
  .argument("[folder]", "where to put it", ".")
  .action(async (folder) => (await import("../actions/init.js")).init(folder));

export const completion = new Command("completion")
  .description("print a script that completes commands and options in a shell")
  .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
  .action(async (shell, _, command) => (await import("../actions/completion.js")).complete(shell, command.parent));
