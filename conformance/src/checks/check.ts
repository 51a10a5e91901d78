// What a check is. Each is written once, and runs on every interface that its rule binds.
import { type RuleId, ruleById } from "../catalogue/index.js";
import type { Rule } from "../catalogue/rule.js";
import type { Settings } from "../options.js";
import type { Skip } from "../outcomes.js";
import type { Agent, Card } from "../run/discover.js";
import type { Link } from "../run/links.js";
import type { Tester } from "../run/tester.js";
import type { Protocol } from "../wire/errors.js";
import type { Exchange, Headers } from "../wire/exchange.js";

/**
 * - `passive` creates no task on a correct server.
 * - `prompted` sends the user's prompt, and holds for whatever the agent answers.
 * - `scripted` needs the `tck-…` behaviours.
 */
export const TIERS = ["passive", "prompted", "scripted"] as const;

export type Tier = (typeof TIERS)[number];

/** Says why a check cannot run, from what is known before any message is sent. */
export type Need = (situation: { agent: Agent; settings: Settings; link: Link; peers: Link[] }) => Skip | undefined;

interface Described {
  /** An area, a dot and a name. */
  id: string;
  title: string;
  rule: Rule;
  tier: Tier;
}

export interface InterfaceCheck<T = unknown> extends Described {
  scope: "interface";
  /** Narrows the interfaces, beyond the versions that have the rule. */
  on?(protocol: Protocol): boolean;
  needs?: readonly Need[];
  /** The most messages that it sends, which may depend on the number of other interfaces. */
  messages?: number | ((peers: number) => number);
  /** A check that must pass first on the same interface. What it returns is handed to this one. */
  given?: InterfaceCheck;
  /** Runs after the others, and looks over their traffic too. */
  audit?: boolean;
  run(t: Tester, given: unknown): T | Promise<T>;
}

export interface CardTester {
  agent: Agent;
  settings: Settings;
  /** The card of the newest version that has the rule. */
  card: Card;
  get(url: string, headers?: Headers): Promise<Exchange>;
}

export interface CardCheck extends Described {
  scope: "card";
  run(t: CardTester): void | Promise<void>;
}

export type Check = InterfaceCheck | CardCheck;

type Definition<G> = Pick<InterfaceCheck, "on" | "needs" | "messages" | "audit"> & {
  rule: RuleId;
  /** Default: that of the check given, or else `passive`. */
  tier?: Tier;
  given?: InterfaceCheck<G>;
};

export function check<T, G = undefined>(
  id: string,
  title: string,
  definition: Definition<G> & { run(t: Tester, given: G): T | Promise<T> },
): InterfaceCheck<T> {
  const tier = definition.tier ?? definition.given?.tier ?? "passive";
  return { ...definition, scope: "interface", id, title, tier, rule: ruleById(definition.rule) } as InterfaceCheck<T>;
}

export function cardCheck(
  id: string,
  title: string,
  { rule, run }: { rule: RuleId; run: CardCheck["run"] },
): CardCheck {
  return { scope: "card", id, title, tier: "passive", rule: ruleById(rule), run };
}
