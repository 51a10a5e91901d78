// JUnit XML: a suite for each interface. Only what fails the run is a failure, so a CI page agrees with the exit code.
import type { Report, Result } from "../results.js";
import { failsRun } from "../run/verdict.js";
import { escapeMarkup } from "./escape.js";
import { describeFailure, groupBy, STATUS_NAMES } from "./summary.js";

interface Case {
  suite: string;
  name: string;
  ms: number;
  outcome?: { element: "failure" | "error" | "skipped"; message: string; text?: string };
}

function caseOf(result: Result, report: Report): Case {
  const { status, reason, failure, rule } = result;
  const base = { suite: result.interface, name: `${result.check}: ${result.title}`, ms: result.durationMs };
  if (status === "pass") return base;
  if (!failure) return { ...base, outcome: { element: "skipped", message: `${STATUS_NAMES[status]}: ${reason}` } };
  const message = `${result.known ? "Known failure" : `${rule.level} failed`}: expected ${failure.expected}`;
  const element = failsRun(result, report) ? "failure" : "skipped";
  return { ...base, outcome: { element, message, text: describeFailure(result).join("\n") } };
}

function counts(cases: Case[]): string {
  const count = (element: string): number => cases.filter(({ outcome }) => outcome?.element === element).length;
  return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function caseXml({ suite, name, ms, outcome }: Case): string {
  const opening = `    <testcase classname="${escapeMarkup(suite)}" name="${escapeMarkup(name)}" time="${ms / 1000}"`;
  if (!outcome) return `${opening}/>`;
  const { element, message, text = "" } = outcome;
  return `${opening}><${element} message="${escapeMarkup(message)}">${escapeMarkup(text)}</${element}></testcase>`;
}

export function junitReport(report: Report): string {
  const ofRun = (element: "failure" | "error", message: string): Case => ({
    suite: "run",
    name: message,
    ms: 0,
    outcome: { element, message },
  });
  const cases = [
    ...report.obstacles.map((obstacle) => ofRun("error", obstacle)),
    ...report.staleBaseline.map((entry) => ofRun("failure", `Stale baseline entry: ${entry}`)),
    ...report.results.map((result) => caseOf(result, report)),
  ];
  const suites = [...groupBy(cases, ({ suite }) => suite)].flatMap(([name, own]) => [
    `  <testsuite name="${escapeMarkup(name)}" ${counts(own)}>`,
    ...own.map(caseXml),
    "  </testsuite>",
  ]);
  const opening = `<testsuites name="A2A conformance" ${counts(cases)} time="${report.durationMs / 1000}">`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', opening, ...suites, "</testsuites>", ""].join("\n");
}
