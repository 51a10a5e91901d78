// What every command does around its calls: the timeout, the log, warnings, and the next step after a refusal.
import type { Client, ConnectOptions } from "@a2a-es/client";
import { A2AError, type AgentCard } from "@a2a-es/core";
import type { AgentFlags, ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { say, secrets } from "../output/diagnostics.js";
import { commandLine } from "../output/next-step.js";
import { connectOptionsOf, hasCredentials } from "./connect-options.js";
import { openClient } from "./reach.js";

/** Aborts when --timeout has passed. */
export function deadlineOf({ timeout }: AgentFlags): AbortSignal {
  const controller = new AbortController();
  const expire = (): void =>
    controller.abort(new CliError("TIMEOUT", `Gave up after ${timeout} ms`, "Allow more time with --timeout"));
  if (timeout) setTimeout(expire, timeout).unref();
  return controller.signal;
}

export function warnIfInsecure(flags: ConnectionFlags): void {
  if (flags.insecure)
    say("warning", "--insecure: certificates are NOT checked, so others on the way can read messages and credentials");
}

export async function commandOptions(flags: AgentFlags, signal: AbortSignal): Promise<ConnectOptions> {
  const options = { ...(await connectOptionsOf(flags, secrets)), signal };
  warnIfInsecure(flags);
  if (!flags.debug) return options;
  const log = (await import("./debug.js")).debugLog();
  return { ...options, ...log, interceptors: [...(options.interceptors ?? []), ...log.interceptors] };
}

export async function chooseInterface(flags: AgentFlags, options: ConnectOptions): Promise<Client> {
  const client = await openClient(flags, options).catch((error) => {
    if (!flags.transport || !(error instanceof A2AError) || error.code !== "UNSUPPORTED_OPERATION") throw error;
    // Section 13.1 of the A2A CLI specification: --transport is a preference.
    say("warning", `The agent does not offer ${flags.transport.join(" or ")}, so its card's order is used`);
    return openClient(flags, { ...options, transport: undefined });
  });
  const { protocolBinding, protocolVersion, url } = client.interface;
  if (flags.debug) say("debug", `Chose ${protocolBinding} ${protocolVersion} at ${url}`);
  if (protocolVersion === "0.3" && !flags.a2aVersion)
    say(
      "warning",
      "Speaking A2A 0.3, as the agent offers no 1.0 here. --a2a-version 1.0 forbids this, and 0.3 silences it",
    );
  return client;
}

export async function withAgent(
  flags: AgentFlags,
  use: (client: Client, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const signal = deadlineOf(flags);
  const options = await commandOptions(flags, signal);
  let card: AgentCard | undefined;
  try {
    const client = await chooseInterface(flags, options);
    card = client.card;
    await use(client, signal);
  } catch (error) {
    throw explainRefusal(error, flags, card);
  }
}

/** Adds the next step to an error that is about credentials. */
export function explainRefusal(error: unknown, flags: AgentFlags, card?: AgentCard): unknown {
  if (!(error instanceof A2AError)) return error;
  const { origin } = error.metadata;
  if (error.unsent && origin)
    return new CliError(
      "AUTH_FAILED",
      error.message.replace(/\. If you trust.*/, ""),
      `If you trust it, add --trust ${origin}`,
    );
  if (error.code !== "UNAUTHENTICATED") return error;
  return new CliError(
    hasCredentials(flags) ? "AUTH_FAILED" : "CREDENTIALS_MISSING",
    error.message,
    howToSignIn(card, flags),
  );
}

function howToSignIn(card: AgentCard | undefined, flags: AgentFlags): string {
  const ways = Object.values(card?.securitySchemes ?? {}).map((scheme) => {
    if (scheme.apiKeySecurityScheme) return "--api-key KEY";
    if (scheme.mtlsSecurityScheme) return "--client-cert FILE";
    if (!scheme.httpAuthSecurityScheme) return commandLine("auth login", flags, "--client-id", "ID");
    return /^basic$/i.test(scheme.httpAuthSecurityScheme.scheme) ? "--basic USER:PASSWORD" : "--bearer TOKEN";
  });
  return `Use ${[...new Set(ways)].join(", or ") || "--bearer TOKEN"}`;
}
