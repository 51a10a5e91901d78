// What every report says, whatever its format.
import type { Plan, Report, Result, Status } from "../results.js";
import type { WireRequest, WireResponse } from "../wire/exchange.js";

export const STATUS_NAMES: Record<Status, string> = {
  pass: "pass",
  fail: "fail",
  "not-applicable": "not applicable",
  "could-not-test": "could not test",
};

export function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/** The matrix's columns. */
export function columnsOf({ results, interfaces }: Report): string[] {
  return results.some((result) => result.interface === "card") ? ["card", ...interfaces] : interfaces;
}

export function describePlan({ subject, interfaces, results, messages }: Plan): string[] {
  const { passive, prompted, scripted } = messages;
  const kinds = [
    prompted > 0 && `${prompted} for the agent to answer`,
    passive > 0 && `${passive} that it should refuse unread`,
    scripted > 0 && `${scripted} scripted (at most 2 of those unless it has the tck-… behaviours)`,
  ].filter(Boolean);
  return [
    `Testing ${subject} on ${interfaces.join(", ") || "no interface"}: ${results} results to come.`,
    kinds.length > 0 ? `Messages to send, at most: ${kinds.join("; ")}.` : "No message will be sent.",
  ];
}

export function describeVerdict({ verdict, results, staleBaseline }: Report): string {
  const failed = (level: string): number =>
    results.filter(({ status, known, rule }) => status === "fail" && !known && rule.level === level).length;
  const known = results.filter((result) => result.known).length;
  const remarks = [
    `${failed("MUST")} MUST and ${failed("SHOULD")} SHOULD failures`,
    failed("MAY") > 0 && `${failed("MAY")} MAY`,
    known > 0 && `${known} known`,
    staleBaseline.length > 0 && `${staleBaseline.length} stale in the baseline`,
  ];
  return `${verdict.toUpperCase().replaceAll("-", " ")}: ${remarks.filter(Boolean).join(", ")}`;
}

export function describeCoverage({ counts, coverage, results, messagesSent, durationMs }: Report): string[] {
  const checks = new Set(results.map(({ check }) => check)).size;
  const tally = Object.entries(counts).map(([status, count]) => `${count} ${STATUS_NAMES[status as Status]}`);
  const { tested, notApplicable, untested, unobservable } = coverage;
  return [
    `${checks} checks, ${results.length} results: ${tally.join(", ")}. ${messagesSent} messages, ${(durationMs / 1000).toFixed(1)} s.`,
    `Coverage: ${tested} of ${tested + untested} rules that apply were tested; ${notApplicable} more do not apply, and ${unobservable} cannot be seen from outside.`,
  ];
}

export function describeStale(entry: string): string {
  return `No longer fails, so remove it from the baseline: ${entry}`;
}

export function describeFinding({ rule, failure }: Result): string[] {
  return [
    `Rule:     ${rule.level} (${rule.section}): ${rule.text}`,
    `Expected: ${failure?.expected}`,
    `Actual:   ${failure?.actual}`,
  ];
}

function wireLines(arrow: string, { headers, body = "" }: WireRequest | WireResponse): string[] {
  const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return [...headerLines, ...body.split(/\r?\n/).filter(Boolean)].map((line) => `${arrow} ${line}`);
}

/** Each exchange of a failure, after an empty line. */
export function describeEvidence({ failure }: Result): string[] {
  return (failure?.evidence ?? []).flatMap(({ request, response, reproduce }) => [
    "",
    `> ${request.method} ${request.url}`,
    ...wireLines(">", request),
    ...(response ? [`< ${response.status}`, ...wireLines("<", response)] : []),
    `$ ${reproduce}`,
  ]);
}

/** A failure in full, as plain lines. */
export function describeFailure(result: Result): string[] {
  return [...describeFinding(result), ...describeEvidence(result)];
}
