import { Command, Option } from "commander";
import { repeatable, wholeNumber } from "../options.js";
import { addAgentOptions, pollIntervalOption } from "./shared.js";

const FLOWS = ["device-code", "client-credentials", "authorization-code"];

const login = new Command("login")
  .description("sign in with OAuth as the agent's card says, and keep the token for later calls")
  .option("--client-id <id>", "your OAuth client's id")
  .option("--client-secret <secret>", "its secret; A2ACLI_CLIENT_SECRET keeps it out of the process list")
  .addOption(new Option("--flow <flow>", "how to sign in (default: by the card)").choices(FLOWS))
  .option("--scope <scope>", "a scope to ask for; repeatable (default: those that the card requires)", repeatable)
  .option("--redirect-port <number>", "the local port that a browser returns to; 0 picks one", wholeNumber(65535), 0)
  .action(async (flags) => (await import("../actions/auth.js")).login(flags));

const logout = new Command("logout")
  .description("forget the token kept for an agent")
  .action(async (flags) => (await import("../actions/auth.js")).logout(flags));

export const auth = new Command("auth")
  .description("sign in to an agent, or out")
  .addCommand(addAgentOptions(login))
  .addCommand(addAgentOptions(logout));

const show = new Command("show")
  .description("show each setting, and where its value comes from")
  .option("--task-id <id>", "as for send")
  .option("--context-id <id>", "as for send")
  .option("--async", "as for send")
  .addOption(pollIntervalOption())
  .action(async (_, command) => (await import("../actions/config-show.js")).showConfig(command));

export const config = new Command("config").description("show the settings").addCommand(addAgentOptions(show));
