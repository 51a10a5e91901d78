import { Command } from "commander";
import { origins, repeatable, wholeNumber } from "../options.js";

export const serve = new Command("serve")
  .description("serve an agent on JSON-RPC, REST and gRPC")
  .argument(
    "[module]",
    "a TypeScript or JavaScript module whose default export is an agent (default: the reference agent)",
  )
  .option("--exec <command>", "serve a program instead: a message is its input, and its output is the answer")
  .option("--name <name>", "the program's name in the card")
  .option("--description <text>", "the program's description in the card")
  .option("--port <number>", "the port; 0 picks a free one", wholeNumber(65535), 3000)
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .option("--public-url <url>", "the URL that callers use, when it is not the address listened on")
  .option("--store <store>", "where tasks are kept: memory, sqlite:FILE or postgres://…", "sqlite:a2a-es.sqlite")
  .option("--retain-days <days>", "delete tasks this long after they end (default: keep them)", wholeNumber())
  .option("--allow-webhook <host>", "let webhooks reach this private host, host:port or range", repeatable)
  .option("--cors <origin>", "let the pages of this origin call the agent", origins)
  .option("--bearer <name=token>", "require a bearer token, one per principal", repeatable)
  .option("--tokens", "require a token that a2a-es token has made in the same store")
  .option("--tenant <name>", "also serve the agent as this tenant", repeatable)
  .action(async (module, flags) => (await import("../actions/serve.js")).serveAgent(module, flags));
