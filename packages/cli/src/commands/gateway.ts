import { Command } from "commander";
import { repeatable, wholeNumber } from "../options.js";

export const gateway = new Command("gateway")
  .description("serve a registry of agents, and one front door to them")
  .option("--agent <name=url>", "front this agent at /agents/NAME", repeatable)
  .option("--config <file>", "read settings from this YAML or JSON file; flags win over it")
  .option("--port <number>", "the port; 0 picks a free one (default: 3000)", wholeNumber(65535))
  .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
  .option("--public-url <url>", "the URL that callers use, when it is not the address listened on")
  .option("--store <store>", "memory, sqlite:FILE or postgres://… (default: sqlite:a2a-es.sqlite)")
  .option("--retain-days <days>", "forget tasks this long after they end (default: keep them)", wholeNumber())
  .option("--bearer <name=token>", "require a bearer token, one per principal", repeatable)
  .option("--tokens", "require a bearer token, and accept those made by `a2a-es token`")
  .option("--allow-agent <host>", "let callers register this private host, host:port or range", repeatable)
  .option("--allow-webhook <host>", "let webhooks reach this private host, host:port or range", repeatable)
  .action(async (flags) => (await import("../actions/gateway.js")).runGateway(flags));
