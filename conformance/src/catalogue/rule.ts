import type { Version } from "../wire/exchange.js";

export type Level = "MUST" | "SHOULD" | "MAY";

/** One requirement of the specification, in our words. */
export interface Rule {
  id: string;
  level: Level;
  text: string;
  /** Where each version says it. The rule binds only the versions listed. */
  sections: Partial<Record<Version, string>>;
  party: "server" | "client";
  /** Why no check can see it. */
  unobservable?: string;
}

export type Entry = Omit<Rule, "id" | "party">;

/** `where` is the section in 1.0, then optionally `|` and the section in 0.3. */
function entry(level: Level): (where: string, text: string, unobservable?: string) => Entry {
  return (where, text, unobservable) => {
    const [v1, v03] = where.split("|");
    return { level, text, sections: { "1.0": v1 || undefined, "0.3": v03 }, unobservable };
  };
}

export const must = entry("MUST");
export const should = entry("SHOULD");
export const may = entry("MAY");

export const INTERNAL = "It happens inside the implementation.";
export const PAPERWORK = "It concerns documents or process, not traffic.";
export const JUDGEMENT = "Only someone who knows what the agent is for can judge it.";
export const ABUSIVE = "Seeing it would take abusing the server.";
export const CUSTOM = "The suite speaks only the three standard bindings.";
