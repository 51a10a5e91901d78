import { RULES } from "../catalogue/index.js";
import type { Check } from "../checks/check.js";

/** Every rule, with the checks of it or the reason that it has none. */
export function catalogueReport(checks: Pick<Check, "id" | "title" | "tier" | "rule">[]): string {
  const entries = RULES.map(({ id, level, sections, text, unobservable }) => {
    const places = Object.entries(sections).flatMap(([version, section]) => (section ? `${version} §${section}` : []));
    const own = checks
      .filter(({ rule }) => rule.id === id)
      .map((check) => `${check.id} (${check.tier}): ${check.title}`);
    return [`${level} (${places.join("; ")}): ${text}`, ...(unobservable ? [`Not tested. ${unobservable}`] : own)].join(
      "\n    ",
    );
  });
  return `${entries.join("\n")}\n`;
}
