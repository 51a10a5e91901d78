// Decides what will run where, and how many messages that takes, before anything is sent.
import { type Check, type InterfaceCheck, TIERS, type Tier } from "../checks/check.js";
import { answers } from "../checks/interface.js";
import { PROBE_MESSAGES } from "../checks/scripts.js";
import type { Settings } from "../options.js";
import { Skip } from "../outcomes.js";
import { areaOf } from "../results.js";
import type { Protocol } from "../wire/errors.js";
import type { Version } from "../wire/exchange.js";
import type { Agent } from "./discover.js";
import type { Link } from "./links.js";
import { peersOf, type Run } from "./tester.js";

/** One check on one interface, or on the card. */
export interface Cell {
  check: Check;
  link: Link | undefined;
  version: Version;
  messages: number;
  /** Set when it is known beforehand that the check will not run. */
  skip: Skip | undefined;
  /** The cell whose value it is handed, or else the one that shows that its interface answers. */
  after: Cell | undefined;
}

export function matches(pattern: string, id: string): boolean {
  const source = pattern.split("*").map((text) => text.replaceAll(/\W/g, "\\$&"));
  const expression = new RegExp(`^${source.join(".*")}$`, "i");
  return expression.test(id) || expression.test(areaOf(id));
}

/** Throws on a pattern that matches nothing, as that is a typo which would otherwise pass unseen. */
export function select<T extends { id: string; tier: Tier }>(
  checks: T[],
  { only, skip = [], tiers }: Pick<Settings, "only" | "skip" | "tiers">,
): T[] {
  const unmatched = [...(only ?? []), ...skip].find((pattern) => !checks.some(({ id }) => matches(pattern, id)));
  if (unmatched !== undefined) throw new Error(`No check matches ${JSON.stringify(unmatched)}`);
  return checks.filter(
    ({ id, tier }) =>
      (only?.some((pattern) => matches(pattern, id)) ?? true) &&
      !skip.some((pattern) => matches(pattern, id)) &&
      (tiers?.includes(tier) ?? true),
  );
}

/** The newest version that has both a card and the check's rule. */
export function cardVersionFor({ rule }: Check, { cards }: Agent): Version | undefined {
  return (["1.0", "0.3"] as const).find((each) => rule.sections[each] && cards[each]);
}

export function binds(check: InterfaceCheck, link: Protocol): boolean {
  const inVersion = check.rule.sections[link.version] !== undefined;
  return inVersion && (check.on?.(link) ?? true) && (!check.given || binds(check.given, link));
}

export function plan(checks: Check[], run: Run): { cells: Cell[]; messages: Record<Tier, number> } {
  const { agent, settings, links } = run;
  const cells = new Map<string, Cell>();
  const messages = { passive: 0, prompted: 0, scripted: 0 };
  let allowance = settings.maxMessages ?? Number.POSITIVE_INFINITY;
  const capped = new Skip("could-not-test", `would pass the cap of ${allowance} messages`);

  function spend(tier: Tier, count: number): Skip | undefined {
    const cost = count + (tier === "scripted" && messages.scripted === 0 ? PROBE_MESSAGES : 0);
    if (cost > allowance) return capped;
    allowance -= cost;
    messages[tier] += cost;
    return undefined;
  }

  function add(check: InterfaceCheck, link: Link): Cell {
    const key = `${check.id} ${link.id}`;
    const known = cells.get(key);
    if (known) return known;
    const peers = peersOf(link, links);
    const unmet = check.needs?.map((need) => need({ agent, settings, link, peers })).find(Boolean);
    const barred = link.barred ? new Skip("could-not-test", link.barred) : undefined;
    const skipped = settings.skip?.some((pattern) => check !== answers && matches(pattern, check.id));
    const leftOut = skipped ? new Skip("could-not-test", `--skip leaves out ${check.id}`) : undefined;
    const after = check === answers ? undefined : add(unmet ? answers : (check.given ?? answers), link);
    const count = typeof check.messages === "function" ? check.messages(peers.length) : (check.messages ?? 0);
    const skip = unmet ?? barred ?? leftOut ?? after?.skip ?? spend(check.tier, count);
    const cell = { check, link, version: link.version, messages: count, skip, after };
    cells.set(key, cell);
    return cell;
  }

  // A small allowance goes furthest on messages that the agent will answer, as many checks share each of those.
  const urgency = ({ tier }: Check): number => (tier === "prompted" ? -1 : TIERS.indexOf(tier));
  for (const check of checks.toSorted((a, b) => urgency(a) - urgency(b))) {
    if (check.scope === "interface") {
      for (const link of links) if (binds(check, link)) add(check, link);
      continue;
    }
    const version = cardVersionFor(check, agent);
    if (version)
      cells.set(check.id, { check, link: undefined, version, messages: 0, skip: undefined, after: undefined });
  }
  return { cells: [...cells.values()], messages };
}
