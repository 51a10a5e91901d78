import type { ConformanceOptions } from "../options.js";
import { oneLine } from "./escape.js";
import { describePlan } from "./summary.js";

const REDRAW_MS = 80;

/** Options for a run that announce its plan and, on a terminal, keep one line of progress up to date. */
export function progressTo(
  output: Pick<NodeJS.WriteStream, "write" | "isTTY">,
): Pick<ConformanceOptions, "onPlan" | "onResult"> {
  const tally = { total: 0, done: 0, failed: 0 };
  let drawnAt = 0;
  return {
    onPlan(plan) {
      tally.total = plan.results;
      output.write(`${describePlan(plan).map(oneLine).join("\n")}\n\n`);
    },
    onResult({ status }) {
      tally.done++;
      if (status === "fail") tally.failed++;
      const finished = tally.done === tally.total;
      if (!output.isTTY || (!finished && Date.now() - drawnAt < REDRAW_MS)) return;
      drawnAt = Date.now();
      const bar = "█".repeat(Math.floor((30 * tally.done) / tally.total)).padEnd(30, "░");
      output.write(`\r\x1b[K${finished ? "" : `${bar} ${tally.done}/${tally.total}, ${tally.failed} failed`}`);
    },
  };
}
