import { Command, InvalidArgumentError, Option } from "commander";
import { duration, origins, protocolVersion, repeatable, transports, wholeNumber } from "../options.js";
import { addTlsOptions } from "./shared.js";

/** A repeatable option whose values may also be split by commas. */
function listOf(...choices: string[]): (value: string, earlier?: string[]) => string[] {
  return (value, earlier = []) => {
    const values = value.split(",").map((each) => each.trim());
    const allowed = choices.length === 0 || values.every((each) => choices.includes(each));
    if (!allowed) throw new InvalidArgumentError(`Expected ${choices.join(", ")}.`);
    return [...earlier, ...values];
  };
}

function positive(max: number): (value: string) => number {
  return (value) => {
    if (Number(value) === 0) throw new InvalidArgumentError("Expected a number above 0.");
    return wholeNumber(max)(value);
  };
}

/** Not the `A2ACLI_` variable, which holds what is meant for the agent that the user works with. */
function secret(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`A2A_CONFORMANCE_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

const command = new Command("conformance")
  .description("test an A2A server on every transport and version that its card declares, or test a client")
  .argument("[url]", "a host, an agent's URL or a card's URL (default: the reference agent, served for the run)")
  .optionsGroup("Access:")
  .addOption(secret("--bearer <token>", "call with this bearer token"))
  .addOption(secret("--api-key <key>", "call with this API key, sent where the card says"))
  .addOption(secret("--basic <user:password>", "call with these HTTP Basic credentials"))
  .option("--svc-param <name:value>", "call with this header, which is kept secret too; repeatable", repeatable)
  .addOption(secret("--other-bearer <token>", "a second caller, for isolation checks"))
  .addOption(secret("--other-api-key <key>", "the same, by API key"))
  .addOption(secret("--other-basic <user:password>", "the same, by password"))
  .option("--other-svc-param <name:value>", "the same, by header; repeatable", repeatable)
  .option("--trust <origin>", "another origin that may be sent the credentials; repeatable", origins)
  .option("--tenant <name>", "call this tenant, in place of the card's")
  .option("--other-tenant <name>", "a second tenant, for isolation checks");

export const conformance = addTlsOptions(command)
  .option("--jwks <file>", "the keys that sign the card")
  .option("--webhook-url <url>", "the URL at which the agent reaches the suite's listener")
  .option("--webhook-host <address>", "the address that the listener binds (default: 127.0.0.1)")
  .option("--webhook-port <number>", "the listener's port (default: a free one)", wholeNumber(65535))
  .option("--require-webhooks", "fail, rather than skip, when the agent refuses or never calls the listener")
  .optionsGroup("What to run:")
  .option("--tier <tiers>", "passive, prompted, scripted", listOf("passive", "prompted", "scripted"))
  .option("--transport <binding>", "only JSONRPC, HTTP+JSON or GRPC; repeatable", transports)
  .option("--a2a-version <version>", "only 1.0 or 0.3", protocolVersion)
  .option("--only <checks>", "ids or areas of checks, with * for any text", listOf())
  .option("--skip <checks>", "checks to leave out", listOf())
  .option("--prompt <text>", "what to ask the agent")
  .option("--max-messages <number>", "send no more messages than this", wholeNumber())
  .option("--timeout <duration>", "the longest that a call or stream may take (default: 30s)", duration)
  .option("--concurrency <number>", "how many checks run at once (default: 8)", positive(1000))
  .option("--production", "require encryption, as the specification does of production deployments")
  .option("--acts <path>", "run the ACTS tests in this file or folder instead")
  .option("--client <command>", "test a client instead: this shell command is run against scenario servers")
  .option("--list", "print every rule with its checks, and run nothing")
  .option("--protoset", "print the protobuf schemas for grpcurl, and run nothing")
  .optionsGroup("Results:")
  .option("--json [file]", "write the report as JSON (default: to standard output)")
  .option("--junit <file>", "write JUnit XML")
  .option("--html <file>", "write a self-contained page")
  .option("--baseline <file>", "known failures; an entry that no longer fails is an error")
  .option("--write-baseline <file>", "write this run's failures as a baseline")
  .option("--strict", "a failed SHOULD fails the run too")
  .option("--verbose", "show each check, and each failure on every interface")
  .addHelpText("after", "\nExit status: 0 passed, 1 a MUST failed or the baseline is stale, 2 could not run.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .action(async (url, flags) => (await import("../actions/conformance.js")).conformance(url, flags));
