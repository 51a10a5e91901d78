// From results to a verdict, with what the run did not see beside it.
import type { Rule } from "../catalogue/rule.js";
import type { ConformanceOptions } from "../options.js";
import type { Coverage, Report, Result, Status } from "../results.js";
import { applyBaseline } from "./baseline.js";

const EXIT_CODES = { pass: 0, fail: 1, "could-not-run": 2 } as const;

export interface Findings
  extends Pick<Report, "party" | "target" | "subject" | "obstacles" | "notes" | "interfaces" | "messagesSent"> {
  started: Date;
  results: Result[];
  /** The rules that the run could be expected to cover, and the ids of all the checks that it chose from. */
  rules: Rule[];
  checkIds: string[];
}

export function reportOf({ started, rules, checkIds, ...findings }: Findings, options: ConformanceOptions): Report {
  const { results, stale } = applyBaseline(findings.results, checkIds, options);
  const count = (status: Status): number => results.filter((result) => result.status === status).length;
  const counts = {
    pass: count("pass"),
    fail: count("fail"),
    "not-applicable": count("not-applicable"),
    "could-not-test": count("could-not-test"),
  };
  const obstacles = [...findings.obstacles];
  if (options.signal?.aborted) obstacles.push("The run was stopped before its end");
  if (obstacles.length === 0 && counts.pass + counts.fail === 0) obstacles.push("Nothing was tested");
  const failed = stale.length > 0 || results.some((result) => failsRun(result, options));
  const verdict = failed ? "fail" : obstacles.length > 0 ? "could-not-run" : "pass";
  return {
    ...findings,
    startedAt: started.toISOString(),
    durationMs: Date.now() - started.getTime(),
    verdict,
    exitCode: EXIT_CODES[verdict],
    strict: options.strict === true,
    obstacles,
    staleBaseline: stale,
    counts,
    coverage: coverageOf(rules, results),
    unobservableRules: rules.filter(({ unobservable }) => unobservable).map(({ id }) => id),
    results,
  };
}

export function failsRun({ status, known, rule }: Result, { strict }: { strict?: boolean }): boolean {
  return status === "fail" && !known && (rule.level === "MUST" || (strict === true && rule.level === "SHOULD"));
}

function coverageOf(rules: Rule[], results: Result[]): Coverage {
  const coverage = { tested: 0, notApplicable: 0, untested: 0, unobservable: 0 };
  for (const { id, unobservable } of rules) {
    const statuses = new Set(results.filter(({ rule }) => rule.id === id).map(({ status }) => status));
    if (unobservable) coverage.unobservable++;
    else if (statuses.has("pass") || statuses.has("fail")) coverage.tested++;
    else if (statuses.has("not-applicable") && !statuses.has("could-not-test")) coverage.notApplicable++;
    else coverage.untested++;
  }
  return coverage;
}
