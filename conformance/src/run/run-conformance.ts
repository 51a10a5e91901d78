import { setMaxListeners } from "node:events";
import { RULES } from "../catalogue/index.js";
import type { Check } from "../checks/check.js";
import { CHECKS } from "../checks/index.js";
import { answers } from "../checks/interface.js";
import { type ConformanceOptions, type Settings, settingsOf } from "../options.js";
import { cut, messageOf, Obstacle } from "../outcomes.js";
import type { Report, Result } from "../results.js";
import { withApiKeys } from "./api-key.js";
import { redactor } from "./credentials.js";
import { type Agent, discover } from "./discover.js";
import { resultOf } from "./evidence.js";
import { cancelUnfinished, execute } from "./execute.js";
import { declaredInterfaces, linksOf } from "./links.js";
import { binds, type Cell, cardVersionFor, plan, select } from "./plan.js";
import type { Run } from "./tester.js";
import { type Findings, reportOf } from "./verdict.js";
import { WebhookListener } from "./webhook-listener.js";

/**
 * Tests the A2A server at a URL, which may be its origin, an agent's path or a card's own. It rejects only for bad
 * options: whatever the server does ends up in the report.
 *
 * ```ts
 * const report = await runConformance("http://localhost:3000", { maxMessages: 100 });
 * ```
 */
export async function runConformance(url: string, options: ConformanceOptions = {}): Promise<Report> {
  const settings = settingsOf(options);
  const target = httpUrl(url);
  for (const origin of [...(settings.trust ?? []), settings.webhook?.url ?? url]) httpUrl(origin);
  if (settings.signal) setMaxListeners(0, settings.signal);
  const all = settings.checks ?? CHECKS;
  const checks = select(all, settings);
  const findings: Findings = {
    party: "server",
    target: url,
    subject: url,
    started: new Date(),
    obstacles: [],
    notes: [],
    interfaces: [],
    messagesSent: 0,
    results: [],
    rules: settings.checks?.map(({ rule }) => rule) ?? RULES.filter(({ party }) => party === "server"),
    checkIds: [answers, ...all].map(({ id }) => id),
  };
  const agent = await discover(target, settings).catch((error) => void findings.obstacles.push(messageOf(error)));
  const keyed = agent && withApiKeys(settings, agent);
  if (agent && keyed) await testAgent(agent, checks, keyed, findings);
  else if (agent) findings.obstacles.push("The card does not say where an API key goes, so give it as a header");
  const redact = redactor(settings);
  const clean = (text: string): string => cut(redact(text));
  const { subject, obstacles, notes } = findings;
  return reportOf(
    {
      ...findings,
      target: clean(url),
      subject: clean(subject),
      obstacles: obstacles.map(clean),
      notes: notes.map(clean),
    },
    settings,
  );
}

function httpUrl(text: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new Error(`Expected an http or https URL, not ${JSON.stringify(text)}`);
  const url = new URL(text);
  if (url.username || url.password) throw new Error("Give credentials as a header, not in the URL, which reports show");
  return url;
}

async function testAgent(agent: Agent, checks: Check[], settings: Settings, findings: Findings): Promise<void> {
  const { declared, notes } = declaredInterfaces(agent);
  const links = linksOf(declared, agent, settings);
  const webhooks = new WebhookListener(settings.webhook);
  const run: Run = { agent, settings, links, webhooks, messagesSent: 0, ownTasks: new Set(), unfinished: new Map() };
  const { cells, messages } = plan(checks, run);
  const results = new Map<Cell, Result>();
  const interfaces = links.filter((link) => cells.some((cell) => cell.link === link)).map(({ id }) => id);
  try {
    // A port that is taken should stop the run, not leave its webhook checks quietly untested.
    if (settings.webhook) await webhooks.create();
    settings.onPlan?.({ subject: cut(redactor(settings)(agent.name)), interfaces, results: cells.length, messages });
    await execute(cells, run, (cell, outcome) => {
      const result = resultOf(
        { check: cell.check, interface: cell.link?.id ?? "card", version: cell.version },
        outcome,
        settings,
      );
      results.set(cell, result);
      // Each binding words a refusal in its own way, and one of them is enough.
      if (outcome.ending instanceof Obstacle && findings.obstacles.length === 0)
        findings.obstacles.push(`Much was not tested: ${outcome.ending.message}`);
      settings.onResult?.(result);
    });
  } finally {
    const remaining = await cancelUnfinished(run);
    if (remaining.length > 0) notes.push(`These tasks could not be canceled: ${remaining.join(", ")}`);
    for (const { transport } of links) transport.close?.();
    await webhooks.close();
  }

  const order = (result: Result): number =>
    findings.checkIds.lastIndexOf(result.check) * 100 + interfaces.indexOf(result.interface);
  findings.results = [...results.values()].sort((a, b) => order(a) - order(b));
  const canRun = (check: Check): unknown =>
    check.scope === "card" ? cardVersionFor(check, agent) : declared.some((each) => binds(check, each));
  // The rules of a binding or a version that the agent does not have are no gap in the coverage.
  const binding = new Set((settings.checks ?? CHECKS).filter(canRun).map(({ rule }) => rule.id));
  findings.rules = findings.rules.filter(
    ({ id, unobservable, sections }) =>
      binding.has(id) || (unobservable && declared.some(({ version }) => sections[version])),
  );
  Object.assign(findings, { subject: agent.name, notes, interfaces, messagesSent: run.messagesSent });
  if (links.length === 0) findings.obstacles.push("The card declares no interface that this run can call");
  for (const { check, status, reason, interface: id } of findings.results) {
    if (check === answers.id && status === "could-not-test") findings.obstacles.push(`${id} was not tested: ${reason}`);
  }
  const asked = checks.some(({ scope }) => scope === "interface");
  const tested = findings.results.some(
    ({ check, status }) => check !== answers.id && (status === "pass" || status === "fail"),
  );
  if (asked && !tested && !checks.includes(answers)) findings.obstacles.push("None of the chosen checks could run");
}
