// What is wrong with a card, by the conformance suite's checks.
import type { ConnectOptions, FoundCard } from "@a2a-es/client";
import { checkCard, type Result, runConformance } from "@a2a-es/conformance";
import type { ConnectionFlags } from "../commands/shared.js";
import { CliError, messageOf } from "../errors.js";
import { asJson, readText } from "../files.js";
import { filePathOf, urlOf } from "../remote/reference.js";

export interface Problem {
  /** False for a SHOULD. */
  must: boolean;
  section: string;
  text: string;
}

/** `found` is undefined for a card that the client could not read. */
export async function cardProblems(
  found: FoundCard | undefined,
  flags: ConnectionFlags,
  options: ConnectOptions,
): Promise<Problem[]> {
  const results = await resultsFor(found, flags, options);
  return results.flatMap(({ failure, rule }) => (failure ? problemOf(rule, failure) : []));
}

export function problemOf(
  { level, section }: { level: string; section: string },
  { expected, actual }: { expected: string; actual: string },
): Problem {
  return { must: level === "MUST", section, text: `Expected ${expected}; got ${actual}` };
}

async function resultsFor(
  found: FoundCard | undefined,
  flags: ConnectionFlags,
  options: ConnectOptions,
): Promise<Result[]> {
  if (found && !found.url) return checkCard(found.document);
  const path = filePathOf(flags);
  if (path) return checkCard(jsonIn(path));
  // Over HTTP there is also how the card is served.
  const { signal, tls, trustedOrigins = [] } = options;
  const headers = { ...options.headers, ...(flags.bearer && { authorization: `Bearer ${flags.bearer}` }) };
  const report = await runConformance(urlOf(flags), {
    only: ["card"],
    headers,
    trust: [...trustedOrigins],
    tls,
    signal,
  });
  signal?.throwIfAborted();
  if (report.results.length > 0) return report.results;
  if (found) return checkCard(found.document);
  throw new CliError("CARD_INVALID", report.obstacles.join("\n"));
}

function jsonIn(path: string): unknown {
  try {
    return asJson(readText(path), path);
  } catch (error) {
    throw new CliError("CARD_INVALID", messageOf(error));
  }
}
