import { Command } from "commander";
import { repeatable } from "../options.js";
import { addAgentOptions } from "./shared.js";

/** The gateway stands where other commands have their agent, so the same credentials and settings apply. */
export const registry = new Command("registry")
  .description("list the agents at a gateway")
  .argument("[ref]", "the gateway, in place of --agent-card")
  .option("-q, --query <words>", "only agents whose cards have these words")
  .option("--tag <tag>", "only agents with this tag; repeatable", repeatable)
  .option("--skill <skill>", "only agents with this skill; repeatable", repeatable)
  .option("--capability <name>", "streaming, pushNotifications or an extension's URI; repeatable", repeatable)
  .option("--input-mode <type>", "only agents that accept this media type; repeatable", repeatable)
  .option("--output-mode <type>", "only agents that produce this media type; repeatable", repeatable)
  .option("--unhealthy", "also show those that are not healthy")
  .option("--page-token <token>", "continue an earlier list")
  .option("--all", "show every page")
  .action(async (ref, flags) => (await import("../actions/registry.js")).listAgents(ref, flags));

addAgentOptions(registry);
