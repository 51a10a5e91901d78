// The `a2a-es` command. commands/ only declares; what a command does is in actions/, loaded when it runs.
import { Command } from "commander";
import { operating } from "./commands/operating.js";

const program = new Command("a2a-es").description("Serve, call and test A2A agents");
for (const command of operating) program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
