// Known failures. An entry that no longer fails is an error, so that the list can only shrink.
import type { ConformanceOptions } from "../options.js";
import type { Report, Result } from "../results.js";

/** The entries of a baseline file: one a line, with comments after a `#` that begins a word. */
export function parseBaseline(text: string): string[] {
  const lines = text.split(/[\r\n]/).map((line) => line.replace(/(^|\s)#.*/s, "").trim());
  return lines.filter((line) => line !== "");
}

/** A baseline file that lists every failure of a run. */
export function baselineOf({ results }: Report): string {
  const lines = results.filter(({ status }) => status === "fail").map((each) => `${each.check} ${each.interface}\n`);
  return `# Known failures: a check, then optionally one interface. An entry that stops failing must be removed.\n${lines.join("")}`;
}

export function applyBaseline(
  results: Result[],
  checkIds: string[],
  { baseline = [], only, skip, tiers, bindings, versions }: ConformanceOptions,
): { results: Result[]; stale: string[] } {
  const filtered = Boolean(only ?? skip ?? tiers ?? bindings ?? versions) || results.length === 0;
  const known = new Set<Result>();
  const stale = baseline.filter((entry) => {
    const [id = "", place] = entry.split(/\s+/);
    const covered = results.filter((each) => each.check === id && (place ?? each.interface) === each.interface);
    for (const each of covered) if (each.status === "fail") known.add(each);
    if (covered.length === 0) return !filtered || !checkIds.includes(id);
    // What this run left out or could not test may still fail.
    const unseen =
      covered.some(({ status }) => status === "could-not-test") || (!place && Boolean(bindings ?? versions));
    return !unseen && !covered.some(({ status }) => status === "fail");
  });
  return { results: results.map((each) => (known.has(each) ? { ...each, known: true } : each)), stale };
}
