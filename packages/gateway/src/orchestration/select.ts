import type { AgentCard } from "@a2a-es/core";
import { type Agent, type AgentProfile, complete, fail, progress, reject, type Turn } from "@a2a-es/server";
import { conduct, type OrchestrationOptions } from "./conductor.js";
import { type Members, type NamedMember, namedMembers } from "./members.js";
import { report } from "./patterns.js";

export interface Candidate extends Pick<AgentCard, "description" | "skills"> {
  name: string;
}

export interface SelectOptions extends OrchestrationOptions {
  /** The first that applies decides. A pattern is looked for in the message's text. */
  rules?: readonly { when: RegExp | ((turn: Turn) => boolean | Promise<boolean>); use: string }[];
  /** Asked when no rule applies. It gives one candidate's name; anything else counts as no choice. */
  model?(turn: Turn, candidates: Candidate[]): string | undefined | Promise<string | undefined>;
  /** The agent to use when nothing else chooses one. Without it the task is rejected. */
  otherwise?: string;
}

/**
 * Hands the message to one agent, chosen by rules, by a model or by both.
 *
 * ```ts
 * select(profile, { billing, support }, { rules: [{ when: /invoice|refund/i, use: "billing" }], otherwise: "support" });
 * ```
 */
export function select(profile: AgentProfile, agents: Members, options: SelectOptions): Agent {
  const members = new Map(namedMembers(agents).map((member) => [member.name, member]));
  const { rules = [], model, otherwise } = options;
  for (const name of [...rules.map(({ use }) => use), ...(otherwise === undefined ? [] : [otherwise])]) {
    if (!members.has(name)) throw new TypeError(`There is no agent ${name}, only ${[...members.keys()].join(", ")}`);
  }

  async function choose(turn: Turn): Promise<string | undefined> {
    for (const { when, use } of rules) {
      if (when instanceof RegExp ? turn.text.search(when) >= 0 : await when(turn)) return use;
    }
    if (!model) return otherwise;
    const candidates = (await Promise.all([...members.values()].map(candidateOf))).flat();
    const said = candidates.length > 0 ? (await model(turn, candidates))?.trim() : undefined;
    return candidates.find(({ name }) => name === said)?.name ?? otherwise;
  }

  return conduct(profile, options, async (conductor) => {
    const name = await choose(conductor.turn);
    if (name === undefined) return reject("None of the agents that can be reached suits this message");
    await conductor.emit(progress(`Passed to ${name}`));
    const outcome = await conductor.call(members.get(name) as NamedMember, { relay: true });
    return outcome.reason === undefined ? complete() : fail(report("The chosen agent failed", [outcome]));
  });
}

/** An agent whose card cannot be had is not offered to the model. */
function candidateOf({ name, connect }: NamedMember): Promise<Candidate[]> {
  return connect().then(
    ({ card: { description, skills } }) => [{ name, description, skills }],
    () => [],
  );
}
