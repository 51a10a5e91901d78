// The `a2a-es` command. commands/ only declares; what a command does is in actions/, loaded when it runs.
import { CommanderError, type OptionValues } from "commander";
import { program } from "./program.js";

let flags: OptionValues | undefined;

program.hook("preAction", async (_, command) => {
  const { configure } = await import("./configuration.js");
  configure(command);
  flags = command.opts();
});

// A reader such as `head` has all that it wants.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  const wasHelp = error instanceof CommanderError && /^commander\.(help|version)/.test(error.code);
  if (wasHelp) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = (await import("./output/failure.js")).reportFailure(error, flags);
  // An agent's module may have opened a port or a database, which would keep the failed command alive.
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}
