// The options of every command that calls an agent, spelled as in section 7.2 of the A2A CLI specification.
import type { Transport } from "@a2a-es/client";
import { type Command, Option } from "commander";
import { duration, origins, protocolVersion, repeatable, transports } from "../options.js";

export interface OutputFlags {
  output: "text" | "json";
  stream?: boolean;
  verbose?: boolean;
}

/** How to reach an agent. */
export interface ConnectionFlags {
  agentCard?: string;
  transport?: Transport[];
  a2aVersion?: "1.0" | "0.3";
  tenant?: string;
  extension?: string[];
  svcParam?: string[];
  timeout?: number;
  bearer?: string;
  apiKey?: string;
  basic?: string;
  trust?: string[];
  caCert?: string;
  clientCert?: string;
  clientKey?: string;
  insecure?: boolean;
}

export interface AgentFlags extends ConnectionFlags, OutputFlags {
  debug?: boolean;
}

export function outputOption(): Option {
  return new Option("-o, --output <format>", "the output's format").choices(["text", "json"]).default("text");
}

export function pollIntervalOption(): Option {
  const description = "the pause between polls of a task (default: from 100ms, growing to 2s)";
  return new Option("--poll-interval <duration>", description).argParser(duration);
}

export function addTlsOptions(command: Command): Command {
  return command
    .option("--ca-cert <file>", "the certificate authorities to trust, in PEM")
    .option("--client-cert <file>", "a certificate for mutual TLS, in PEM")
    .option("--client-key <file>", "its private key")
    .option("--insecure", "accept any TLS certificate (default: verify it)");
}

export function addAgentOptions(command: Command): Command {
  command
    .optionsGroup("Agent options:")
    .option("-a, --agent-card <ref>", "the agent: a host, a URL, or a card's URL or file")
    .option(
      "--transport <binding>",
      "prefer JSONRPC, HTTP+JSON or GRPC; repeatable (default: the card's order)",
      transports,
    )
    .option(
      "--a2a-version <version>",
      "speak only 1.0 or 0.3 (default: the highest that the agent has)",
      protocolVersion,
    )
    .option("--tenant <name>", "the tenant, where the card names none")
    .option("--extension <uri>", "ask for a protocol extension; repeatable", repeatable)
    .option("--svc-param <name:value>", "add a service parameter, sent as a header; repeatable", repeatable)
    .option("--timeout <duration>", "give up after this long, such as 30s (default: never)", duration)
    .optionsGroup("Security options:")
    .option("--bearer <token>", "a bearer token; A2ACLI_BEARER keeps it out of the process list")
    .option("--api-key <key>", "an API key, sent where the card says; or A2ACLI_API_KEY")
    .option("--basic <user:password>", "HTTP Basic credentials; or A2ACLI_BASIC")
    .option("--trust <origin>", "another origin that may be sent the credentials; repeatable", origins);
  return addTlsOptions(command)
    .optionsGroup("Other options:")
    .addOption(outputOption())
    .option("--verbose", "also show ids, times, metadata and history")
    .option("--debug", "log the exchange with the agent to standard error, without credentials")
    .option("--config <file>", "read settings from this file, in place of the nearest .env")
    .helpOption("-h, --help", "show this help");
}
