// The conformance suite's results as they come: areas down, interfaces across.
import type { Plan, Report, Result } from "@a2a-es/conformance";
import { ask, errorView } from "./api.js";
import { badge, byId, type Child, counted, disclosure, eachFrame, empty, fill, h, type Tone } from "./dom.js";
import { codeView } from "./json-view.js";
import { patch } from "./patch.js";
import type { Session } from "./session.js";

const runButton = byId<HTMLButtonElement>("run");
const summary = byId("run-summary");
const matrix = byId("matrix");
const failures = byId("failures");
const findings = byId("findings");

const VERDICTS: Record<Report["verdict"], [string, Tone]> = {
  pass: ["Conforms", "good"],
  fail: ["Does not conform", "bad"],
  "could-not-run": ["Could not run", "warn"],
};

export function conformanceView(session: Session): void {
  let stop: AbortController | undefined;
  runButton.textContent = "Run the suite";
  fill(summary);
  fill(failures);
  fill(findings);
  fill(
    matrix,
    empty(
      "Test this agent against the specification",
      "The suite sends it messages on every interface that you have selected, which may cost its operator.",
    ),
  );
  runButton.onclick = async () => {
    if (stop) return stop.abort();
    stop = new AbortController();
    runButton.textContent = "Stop";
    const signal = AbortSignal.any([stop.signal, session.ended.signal]);
    await run(session, signal).catch((error) => {
      if (!session.ended.signal.aborted) fill(summary, signal.aborted ? badge("Stopped") : errorView(error));
    });
    stop = undefined;
    runButton.textContent = "Run the suite";
  };
}

async function run(session: Session, signal: AbortSignal): Promise<void> {
  const results: Result[] = [];
  const progress = h("progress", { ariaLabel: "Checks done" });
  let plan: Plan | undefined;
  const redraw = eachFrame(() => plan && !signal.aborted && patch(matrix, matrixOf(results, plan)));
  fill(summary, progress);
  fill(matrix);
  fill(failures);
  fill(findings);
  const passive = byId<HTMLInputElement>("passive").checked;
  for await (const { result, report, ...rest } of ask("conformance", session.connection, { passive }, signal)) {
    plan ??= rest.plan;
    if (result) results.push(result);
    Object.assign(progress, { max: plan?.results ?? 1, value: results.length });
    redraw();
    if (!report) continue;
    fill(summary, summaryOf(report));
    fill(
      failures,
      resultList(
        "Failures",
        results.filter(({ status }) => status === "fail"),
      ),
    );
  }
}

function summaryOf({ verdict, counts, durationMs, obstacles, notes }: Omit<Report, "results">): Child {
  const skipped = counts["not-applicable"] + counts["could-not-test"];
  const text = `${counts.pass} passed, ${counts.fail} failed, ${skipped} not tested, in ${(durationMs / 1000).toFixed(1)} s`;
  return [
    h("div", "row", badge(...VERDICTS[verdict]), h("span", "muted", text)),
    obstacles.map((each) => h("p", "callout warn", each)),
    notes.map((each) => h("p", "muted", each)),
  ];
}

function toneOf({ status, rule }: Result): Tone {
  if (status === "fail") return rule.level === "MUST" ? "bad" : "warn";
  return status === "pass" ? "good" : "plain";
}

function matrixOf(results: Result[], plan: Plan): HTMLElement {
  const areaOf = ({ check }: Result): string => check.replace(/\..*/, "");
  const columns = ["card", ...plan.interfaces];
  const rows = [...new Set(results.map(areaOf))].sort().map((area) => {
    const inArea = results.filter((result) => areaOf(result) === area);
    const cells = columns.map((column) =>
      cellOf(
        `${area} on ${column}`,
        inArea.filter((each) => each.interface === column),
      ),
    );
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, area),
      cells.map((cell) => h("td", {}, cell)),
    );
  });
  const head = h(
    "tr",
    {},
    h("td"),
    columns.map((column) => h("th", { scope: "col" }, column)),
  );
  return h("table", "panel matrix", h("thead", {}, head), h("tbody", {}, rows));
}

function cellOf(title: string, results: Result[]): Child {
  if (results.length === 0) return undefined;
  const tones = results.map(toneOf);
  const tone = (["bad", "warn", "good"] as const).find((each) => tones.includes(each)) ?? "plain";
  const [passed, tested] = [
    tones.filter((each) => each === "good").length,
    tones.filter((each) => each !== "plain").length,
  ];
  const onclick = (): void => {
    fill(findings, resultList(title, results));
    findings.focus();
  };
  const ariaLabel = `${title}: ${passed} of ${tested} passed`;
  return h(
    "button",
    { type: "button", className: `cell ${tone}`, ariaLabel, onclick },
    tested > 0 ? `${passed}/${tested}` : "–",
  );
}

function resultList(title: string, results: Result[]): Child {
  const heading = h("h3", {}, `${title} (${counted(results.length, "check")})`);
  return results.length > 0 && [heading, h("div", "panel list", results.map(resultView))];
}

function resultView(result: Result): HTMLElement {
  const { title, status, rule, reason, failure } = result;
  const label = status === "fail" ? rule.level : status.replaceAll("-", " ");
  const row = h(
    "span",
    "row",
    badge(label, toneOf(result)),
    h("span", "grow", title),
    h("span", "muted", result.interface),
  );
  return disclosure("finding", row, () => [
    h("p", {}, rule.text, " ", h("span", "muted", `${rule.section} · ${result.check}`)),
    reason && h("p", "muted", reason),
    failure && h("p", "callout bad", `Expected ${failure.expected}; got ${failure.actual}`),
    failure?.evidence.map(({ reproduce, response }) => [
      h("pre", "head", reproduce),
      response?.body && codeView(response.body),
    ]),
  ]);
}
