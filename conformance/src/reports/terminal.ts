// The report for a terminal: failures, then the matrix, then the verdict.
import { styleText } from "node:util";
import { areaOf, type Report, type Result } from "../results.js";
import { oneLine } from "./escape.js";
import {
  columnsOf,
  describeCoverage,
  describeFailure,
  describeStale,
  describeVerdict,
  groupBy,
  STATUS_NAMES,
} from "./summary.js";

interface TerminalOptions {
  color?: boolean;
  /** A row for each check rather than for each area, and each failure on every interface. */
  verbose?: boolean;
}

type Tone = "green" | "red" | "yellow" | "dim" | "bold";
type Paint = (tone: Tone, text: string) => string;

export function terminalReport(report: Report, { color = false, verbose = false }: TerminalOptions = {}): string {
  const paint: Paint = (tone, text) => (color ? styleText(tone, text) : text);
  const tone = ({ pass: "green", fail: "red", "could-not-run": "yellow" } as const)[report.verdict];
  const sections = [
    ...failures(report, verbose, paint),
    matrix(report, verbose, paint),
    skips(report),
    [
      ...report.notes.map((note) => `Note: ${oneLine(note)}`),
      ...report.staleBaseline.map((entry) => oneLine(describeStale(entry))),
      ...report.obstacles.map((obstacle) => paint("yellow", oneLine(obstacle))),
    ],
    [paint(tone, describeVerdict(report)), ...(report.results.length > 0 ? describeCoverage(report) : [])],
  ];
  const blocks = sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${blocks.join("\n\n")}\n`;
}

function failures({ results }: Report, verbose: boolean, paint: Paint): string[][] {
  const failed = results.filter(({ status, known }) => status === "fail" && !known);
  const groups = groupBy(failed, (result) => (verbose ? result.check + result.interface : result.check));
  return [...groups.values()].map((group) => {
    const [first] = group as [Result];
    const heading = `✗ ${first.check} on ${group.map((result) => result.interface).join(", ")}`;
    return [
      paint(first.rule.level === "MUST" ? "red" : "yellow", oneLine(heading)),
      ...[first.title, ...describeFailure(first)].map((line) => line && `  ${oneLine(line)}`),
    ];
  });
}

/** Such as `11/12 ✗`: passed, of those that apply. */
function cellOf(results: Result[]): [Tone, string] {
  const applicable = results.filter(({ status }) => status !== "not-applicable");
  const passed = applicable.filter(({ status }) => status === "pass").length;
  const failed = applicable.filter(({ status }) => status === "fail");
  const score = `${passed}/${applicable.length}`;
  if (applicable.length === 0) return ["dim", results.length > 0 ? "n/a  " : ""];
  if (failed.some(({ rule, known }) => rule.level === "MUST" && !known)) return ["red", `${score} ✗`];
  if (failed.length > 0) return ["yellow", `${score} !`];
  return passed < applicable.length ? ["yellow", `${score} ?`] : ["green", `${score} ✓`];
}

function matrix(report: Report, verbose: boolean, paint: Paint): string[] {
  if (report.results.length === 0) return [];
  const columns = columnsOf(report);
  const rows = [...groupBy(report.results, ({ check }) => oneLine(verbose ? check : areaOf(check)))];
  rows.push(["all", report.results]);
  const labelWidth = Math.max(...rows.map(([label]) => label.length));
  const pad = (text: string, column: string): string =>
    text.padStart(Math.max(column.length, column === "card" ? 7 : 9) + 2);
  return [
    paint("bold", " ".repeat(labelWidth) + columns.map((column) => pad(column, column)).join("")),
    ...rows.map(([label, results]) => {
      const cells = columns.map((column) => {
        const [tone, text] = cellOf(results.filter((result) => result.interface === column));
        return paint(tone, pad(text, column));
      });
      return (label.padEnd(labelWidth) + cells.join("")).trimEnd();
    }),
    paint(
      "dim",
      "passed/applicable   ✗ a MUST failed   ! another rule or a known failure   ? some could not be tested",
    ),
  ];
}

function skips({ results }: Report): string[] {
  return (["could-not-test", "not-applicable"] as const).flatMap((status) => {
    const skipped = results.filter((result) => result.status === status);
    const reasons = [...groupBy(skipped, ({ reason = "" }) => reason)].sort(([, a], [, b]) => b.length - a.length);
    const lines = reasons.map(([reason, { length }]) => `${String(length).padStart(6)}  ${oneLine(reason)}`);
    return lines.length > 0 ? [`${STATUS_NAMES[status].replace(/^./, (first) => first.toUpperCase())}:`, ...lines] : [];
  });
}
