// The `a2a-es` command. commands/ only declares; what a command does is in actions/, loaded when it runs.
import { Command } from "commander";
import { conformance } from "./commands/conformance.js";
import { serve } from "./commands/serve.js";

const program = new Command("a2a-es").description("Serve, call and test A2A agents");
for (const command of [serve, conformance]) program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
