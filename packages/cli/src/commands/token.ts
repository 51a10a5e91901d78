import { Command } from "commander";
import { repeatable } from "../options.js";
import { outputOption } from "./shared.js";

const action = (): Promise<typeof import("../actions/token.js")> => import("../actions/token.js");

function withStore(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option("--store <store>", "the server's store: sqlite:FILE or postgres://…", "sqlite:a2a-es.sqlite")
    .addOption(outputOption());
}

const create = withStore("create", "issue a token, and show its secret this once")
  .argument("<name>", "the principal that it stands for")
  .option("--tenant <name>", "the only tenant that it is good for (default: all)")
  .option("--scope <scope>", "a scope that it has", repeatable)
  .action(async (name, flags) => (await action()).create(name, flags));

const list = withStore("list", "show the tokens, without their secrets").action(async (flags) =>
  (await action()).list(flags),
);

const revoke = withStore("revoke", "end a token on every instance, open streams included")
  .argument("<prefix>", "its prefix, as `token list` shows it")
  .action(async (prefix, flags) => (await action()).revoke(prefix, flags));

export const token = new Command("token")
  .description("manage the bearer tokens that `serve --tokens` accepts")
  .addCommand(create)
  .addCommand(list)
  .addCommand(revoke);
