// Runs the cells of a plan, each after the one that it builds on.
import pLimit from "p-limit";
import type { CardCheck } from "../checks/check.js";
import { answers } from "../checks/interface.js";
import { PROBE_MESSAGES, probeScripts } from "../checks/scripts.js";
import { messageOf, Obstacle, Runaway, Skip, Violation } from "../outcomes.js";
import type { Exchange } from "../wire/exchange.js";
import { STOPPED } from "./deadline.js";
import { type Card, download } from "./discover.js";
import type { Link } from "./links.js";
import type { Cell } from "./plan.js";
import { type Run, Tester, type Trial } from "./tester.js";

/** Waiting out every check of a server that hangs would take hours. */
const MAX_RUNAWAYS = 10;

export interface Outcome {
  value?: unknown;
  /** Absent for a pass. */
  ending?: Violation | Skip;
  exchanges: Exchange[];
  durationMs: number;
}

/** Runs a body, and turns however it ends into an outcome. */
export async function attempt(messages: number, body: (trial: Trial) => unknown): Promise<Outcome> {
  const trial: Trial = { exchanges: [], messagesLeft: messages, cleanups: [] };
  const started = performance.now();
  const ended = (fields: Partial<Outcome>): Outcome => ({
    ...fields,
    exchanges: trial.exchanges,
    durationMs: Math.round(performance.now() - started),
  });
  try {
    return ended({ value: await body(trial) });
  } catch (error) {
    if (error instanceof Violation || error instanceof Skip) return ended({ ending: error });
    return ended({ ending: new Skip("could-not-test", `the check broke off: ${messageOf(error)}`) });
  } finally {
    for (const cleanup of trial.cleanups) cleanup();
  }
}

function skipped(skip: Skip): Outcome {
  return { ending: skip, exchanges: [], durationMs: 0 };
}

export async function execute(cells: Cell[], run: Run, report: (cell: Cell, outcome: Outcome) => void): Promise<void> {
  const limit = pLimit(run.settings.concurrency);
  const outcomes = new Map<Cell, Promise<Outcome>>();
  let probe: Promise<Outcome> | undefined;

  function outcomeOf(cell: Cell): Promise<Outcome> {
    const outcome = outcomes.get(cell) ?? start(cell);
    outcomes.set(cell, outcome);
    return outcome;
  }

  async function start(cell: Cell): Promise<Outcome> {
    const { check, link, after } = cell;
    if (cell.skip) return skipped(cell.skip);
    if (check.scope === "card" || !link) return limit(() => attempt(0, (trial) => runOnCard(cell, run, trial)));
    const earlier = after && (await outcomeOf(after));
    if (earlier?.ending instanceof Skip) return skipped(earlier.ending);
    if (earlier?.ending) return skipped(new Skip("could-not-test", `builds on ${after?.check.id}, which failed`));
    if (check.tier === "scripted") {
      probe ??= probeOn(link);
      const { ending } = await probe;
      if (ending instanceof Obstacle) return skipped(ending);
      if (ending) return skipped(new Skip("could-not-test", "the agent does not have the tck-… behaviours"));
    }
    return limit(async () => {
      if (run.settings.signal?.aborted) return skipped(STOPPED);
      if (link.runaways >= MAX_RUNAWAYS)
        return skipped(new Skip("could-not-test", "the interface keeps hanging or flooding"));
      const outcome = await attempt(cell.messages, (trial) => check.run(new Tester(run, link, trial), earlier?.value));
      if (outcome.ending instanceof Runaway) link.runaways++;
      // A check that only looks at what an earlier one fetched is shown with that one's exchanges.
      return outcome.exchanges.length > 0 || !check.given
        ? outcome
        : { ...outcome, exchanges: earlier?.exchanges ?? [] };
    });
  }

  /** On the first interface that answers, so that the result does not depend on which is quickest. */
  async function probeOn(fallback: Link): Promise<Outcome> {
    let link = fallback;
    for (const gate of cells.filter(({ check }) => check === answers).reverse()) {
      if (!(await outcomeOf(gate)).ending) link = gate.link ?? link;
    }
    return attempt(PROBE_MESSAGES, (trial) => probeScripts(new Tester(run, link, trial)));
  }

  const isAudit = ({ check }: Cell): boolean => check.scope === "interface" && check.audit === true;
  for (const phase of [cells.filter((cell) => !isAudit(cell)), cells.filter(isAudit)]) {
    await Promise.all(phase.map(async (cell) => report(cell, await outcomeOf(cell))));
  }
}

function runOnCard({ check, version }: Cell, { agent, settings }: Run, trial: Trial): unknown {
  const card = agent.cards[version] as Card;
  trial.exchanges.push(card.exchange);
  return (check as CardCheck).run({
    agent,
    settings,
    card,
    async get(url, headers = {}) {
      const exchange = await download(url, headers, agent.url, settings);
      trial.exchanges.push(exchange);
      return exchange;
    },
  });
}

/** Cancels the tasks that the run leaves unfinished, even when it was stopped. Returns the ids that remain. */
export async function cancelUnfinished(run: Run): Promise<string[]> {
  const limit = pLimit(run.settings.concurrency);
  const settings = { ...run.settings, signal: undefined, timeoutMs: Math.min(run.settings.timeoutMs, 5000) };
  await Promise.all(
    [...run.unfinished].map(([id, { link, options }]) =>
      limit(attempt, 0, async (trial) => {
        const t = new Tester({ ...run, settings }, link, trial);
        const { exchange } = await t.call("cancelTask", { id }, options);
        const gone = t.endedIn(exchange, "TASK_NOT_CANCELABLE") || t.endedIn(exchange, "TASK_NOT_FOUND");
        if (gone || !exchange.error) run.unfinished.delete(id);
      }),
    ),
  );
  return [...run.unfinished.keys()];
}
