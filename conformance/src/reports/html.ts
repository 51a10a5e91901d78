// A page that needs nothing else: no script, font or image. Every value goes through `escapeMarkup`.
import { RULES } from "../catalogue/index.js";
import { areaOf, type Report, type Result } from "../results.js";
import { escapeMarkup } from "./escape.js";
import { STYLE } from "./html-style.js";
import {
  columnsOf,
  describeCoverage,
  describeEvidence,
  describeFinding,
  describeStale,
  describeVerdict,
  groupBy,
  STATUS_NAMES,
} from "./summary.js";

/** Markup that is safe to put in a page as it is. */
class Markup {
  constructor(readonly text: string) {}
}

type Value = string | number | Markup | Value[];

function html(strings: TemplateStringsArray, ...values: Value[]): Markup {
  const render = (value: Value): string => {
    if (Array.isArray(value)) return value.map(render).join("");
    return value instanceof Markup ? value.text : escapeMarkup(String(value));
  };
  return new Markup(String.raw({ raw: strings }, ...values.map(render)));
}

const MARKS = { pass: "✓", fail: "✗", "not-applicable": "–", "could-not-test": "?" };

const anchorOf = (result: Result): string => `${result.check}@${result.interface}`.replaceAll(/[^\w.@-]/g, "-");
const toneOf = ({ status, known, rule }: Result): string =>
  status === "fail" && (known || rule.level !== "MUST") ? "warn" : status;
const cleanIf = (results: Result[]): string =>
  results.every(({ status }) => status === "pass" || status === "not-applicable") ? "clean" : "";

function cell(result: Result | undefined): Markup {
  if (!result) return html`<td></td>`;
  const label = [STATUS_NAMES[result.status], result.reason].filter(Boolean).join(": ");
  const mark = result.failure ? html`<a href="#${anchorOf(result)}">${MARKS.fail}</a>` : MARKS[result.status];
  return html`<td class="${toneOf(result)}" title="${label}" aria-label="${label}">${mark}</td>`;
}

function row(results: Result[], columns: string[]): Markup {
  const [{ check, title, rule }] = results as [Result];
  const cells = columns.map((column) => cell(results.find((result) => result.interface === column)));
  return html`<tr class="${cleanIf(results)}"><th scope="row" title="${rule.text}">${title}
<small><code>${check}</code> · ${rule.level} · ${rule.section}</small></th>${cells}</tr>\n`;
}

function matrix(report: Report): Markup {
  const columns = columnsOf(report);
  const areas = [...groupBy(report.results, ({ check }) => areaOf(check))].map(([area, results]) => {
    const rows = [...groupBy(results, ({ check }) => check).values()].map((own) => row(own, columns));
    return html`<tbody class="${cleanIf(results)}"><tr class="area"><th colspan="${columns.length + 1}">${area}</th></tr>${rows}</tbody>`;
  });
  return html`<h2>Matrix</h2>
<p><label><input type="checkbox" id="attention"> Only checks that failed or could not be tested</label></p>
<p class="muted"><span class="pass">✓</span> pass · <span class="fail">✗</span> a MUST failed · <span class="warn">✗</span> another rule or a
known failure · <span class="warn">?</span> could not test · – not applicable. Point at a mark for its reason.</p>
<table class="matrix"><thead><tr><th>Check</th>${columns.map((column) => html`<th>${column}</th>`)}</tr></thead>${areas}</table>`;
}

function failure(result: Result): Markup {
  const exchange = describeEvidence(result).join("\n").trimStart();
  return html`<section id="${anchorOf(result)}">
<h3 class="${toneOf(result)}">${result.check} on ${result.interface}${result.known ? " (known)" : ""}</h3>
<p>${result.title}</p><pre>${describeFinding(result).join("\n")}</pre>
${exchange && html`<details><summary>The exchange, and a command that repeats it</summary><pre>${exchange}</pre></details>`}</section>`;
}

function unobservable({ unobservableRules }: Report): Markup {
  if (unobservableRules.length === 0) return html``;
  const rows = RULES.filter(({ id }) => unobservableRules.includes(id)).map(
    ({ level, sections, text, unobservable: why = "" }) =>
      html`<tr><td>${level}</td><td>${sections["1.0"] ?? `0.3: ${sections["0.3"]}`}</td><td>${text}</td><td class="muted">${why}</td></tr>`,
  );
  return html`<h2>Not covered</h2><details><summary>Rules that cannot be seen from outside</summary><table>${rows}</table></details>`;
}

export function htmlReport(report: Report): string {
  const failed = report.results.filter((result) => result.failure);
  const remarks = [
    ...describeCoverage(report),
    ...report.obstacles,
    ...report.staleBaseline.map(describeStale),
    ...report.notes,
  ];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>A2A conformance: ${report.subject}</title><style>${new Markup(STYLE)}</style></head><body>
<h1>${report.subject}</h1>
<p class="muted">A2A conformance · ${report.target} · ${report.startedAt}</p>
<div class="verdict ${report.verdict}"><strong>${describeVerdict(report)}</strong>${remarks.map((line) => html`<p>${line}</p>`)}</div>
${report.results.length > 0 ? matrix(report) : ""}
${failed.length > 0 ? html`<h2>Failures</h2>${failed.map(failure)}` : ""}
${unobservable(report)}
</body></html>
`.text;
}
