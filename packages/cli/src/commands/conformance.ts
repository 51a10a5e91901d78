import { Command, InvalidArgumentError, Option } from "commander";
import { repeatable, wholeNumber } from "../options.js";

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

export const conformance = new Command("conformance")
  .description("test an A2A server on every transport and version that its card declares, or test a client")
  .argument("[url]", "the agent's origin, path or card (default: the reference agent, served for the run)")
  .optionsGroup("Access:")
  .addOption(new Option("--bearer <token>", "call with this bearer token").env("A2A_CONFORMANCE_BEARER"))
  .option("-H, --header <name: value>", "call with this credential header", repeatable)
  .addOption(
    new Option("--other-bearer <token>", "a second caller, for isolation checks").env("A2A_CONFORMANCE_OTHER_BEARER"),
  )
  .option("--other-header <name: value>", "the same, as a header", repeatable)
  .option("--trust <origin>", "also send credentials to this origin, if the card names it", repeatable)
  .option("--tenant <name>", "call this tenant, in place of the card's")
  .option("--other-tenant <name>", "a second tenant, for isolation checks")
  .option("--ca <file>", "trust these PEM certificates")
  .option("--cert <file>", "present this PEM certificate")
  .option("--key <file>", "the certificate's PEM key")
  .option("--insecure", "accept any certificate")
  .option("--jwks <file>", "the keys that sign the card")
  .option("--webhook-url <url>", "the URL at which the agent reaches the suite's listener")
  .option("--webhook-host <address>", "the address that the listener binds (default: 127.0.0.1)")
  .option("--webhook-port <number>", "the listener's port (default: a free one)", wholeNumber(65535))
  .option("--require-webhooks", "fail, rather than skip, when the agent refuses or never calls the listener")
  .optionsGroup("What to run:")
  .option("--tier <tiers>", "passive, prompted, scripted", listOf("passive", "prompted", "scripted"))
  .option("--transport <names>", "jsonrpc, rest, grpc", listOf("jsonrpc", "rest", "grpc"))
  .option("--protocol <versions>", "1.0, 0.3", listOf("1.0", "0.3"))
  .option("--only <checks>", "ids or areas of checks, with * for any text", listOf())
  .option("--skip <checks>", "checks to leave out", listOf())
  .option("--prompt <text>", "what to ask the agent")
  .option("--max-messages <number>", "send no more messages than this", wholeNumber())
  .option("--timeout <ms>", "the longest that a call or stream may take (default: 30000)", positive(2 ** 31 - 1))
  .option("--concurrency <number>", "how many checks run at once (default: 8)", positive(1000))
  .option("--production", "require encryption, as the specification does of production deployments")
  .option("--acts <folder>", "run the ACTS tests in this folder instead")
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
