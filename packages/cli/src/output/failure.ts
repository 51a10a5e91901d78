// Reports an error as section 11.4 of the A2A CLI specification lays down.
import { A2AError, type ErrorCode } from "@a2a-es/core";
import { ERRORS } from "@a2a-es/core/binding";
import { CommanderError, type OptionValues } from "commander";
import { CliError, EXIT_CODES, messageOf } from "../errors.js";
import { say, secrets } from "./diagnostics.js";
import { safeJson } from "./escape.js";

export interface Failure {
  code: string;
  message: string;
  hint: string | null;
  /** The JSON-RPC code of a protocol error, whichever transport carried it. */
  a2aCode: number | null;
  exitCode: number;
}

/** The errors that A2A has no name for. */
const OWN_CODES: Partial<Record<ErrorCode, CliError["code"]>> = {
  UNAVAILABLE: "UNREACHABLE",
  DEADLINE_EXCEEDED: "TIMEOUT",
  UNAUTHENTICATED: "AUTH_FAILED",
  PERMISSION_DENIED: "AUTH_FAILED",
  RESOURCE_EXHAUSTED: "INTERNAL",
  MESSAGE_TOO_LARGE: "INTERNAL",
};

const SEE_EXCHANGE = "--debug shows the exchange with the agent";

const HINTS: Partial<Record<ErrorCode, string>> = {
  TASK_NOT_FOUND: `Check the id, and use the agent, tenant and credentials that began the task. ${SEE_EXCHANGE}`,
  TASK_NOT_CANCELABLE: "The task has probably ended: a2a-es task get shows its state",
  CONTENT_TYPE_NOT_SUPPORTED: "a2a-es card get lists the types that the agent takes, and --media-type sets a part's",
  EXTENSION_SUPPORT_REQUIRED: "a2a-es card get lists the agent's extensions, and --extension asks for one",
  VERSION_NOT_SUPPORTED: "a2a-es card get lists the agent's versions, and --a2a-version picks one",
  INVALID_AGENT_RESPONSE: `${SEE_EXCHANGE}, and a2a-es conformance finds what else it gets wrong`,
  UNAVAILABLE: "Check that the agent is running at the addresses that a2a-es card get lists",
  DEADLINE_EXCEEDED: "Allow more time with --timeout",
  PERMISSION_DENIED: "Use credentials that are allowed to do this",
  RESOURCE_EXHAUSTED: "The agent is limiting its callers: try again later",
  MESSAGE_TOO_LARGE: "Give large files by URL: --file https://…",
};

export function failureOf(error: unknown): Failure {
  const message = messageOf(error);
  if (error instanceof CommanderError) {
    const usage = new CliError("USAGE", message.replace(/^error: /, ""), "Add --help to see the command's usage");
    return failureOf(usage);
  }
  if (!(error instanceof A2AError)) {
    const { code, hint = null } = error instanceof CliError ? error : new CliError("INTERNAL", message);
    return { code: `A2ACLI_ERR_${code}`, message, hint, a2aCode: null, exitCode: EXIT_CODES[code] };
  }
  const hint = HINTS[error.code] ?? SEE_EXCHANGE;
  const own = OWN_CODES[error.code];
  if (own) return failureOf(new CliError(own, message, hint));
  return { code: nameOf(error.code), message, hint, a2aCode: ERRORS[error.code].jsonRpc, exitCode: 1 };
}

/** As sections 3.3.2 and 9.5 of the protocol name it. */
function nameOf(code: ErrorCode): string {
  if (code === "PARSE_ERROR") return "JSONParseError";
  return `${code.replaceAll(/([A-Z])([A-Z]*)_?/g, (_, first, rest) => first + rest.toLowerCase())}Error`;
}

/** Gives the exit code. `flags` is undefined when the command line could not be read. */
export function reportFailure(error: unknown, flags: OptionValues | undefined): number {
  const { exitCode, ...failure } = failureOf(error);
  const { code, hint } = failure;
  const message = secrets.redact(failure.message);
  if (flags ? flags.output === "json" : asksForJson()) {
    process.stdout.write(`${safeJson({ error: { ...failure, message, hint: hint && secrets.redact(hint) } })}\n`);
  } else {
    say("error", code.startsWith("A2ACLI_") ? message : `${code}: ${message}`);
    if (hint) say("hint", hint);
  }
  if (flags?.debug && error instanceof Error) say("debug", String(error.stack));
  return exitCode;
}

function asksForJson(): boolean {
  const [, format = process.env.A2ACLI_OUTPUT] = /\0(?:-o\0?|--output[=\0])(\w+)/.exec(process.argv.join("\0")) ?? [];
  return format === "json";
}
