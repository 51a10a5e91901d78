// Ways to combine agents. Each gives an agent, which can be served, or be a member of another.
import { type Content, data, messageFields, type Part } from "@a2a-es/core";
import { checkWholeNumber } from "@a2a-es/core/binding";
import { type Agent, type AgentProfile, artifact, complete, fail, type Output, progress } from "@a2a-es/server";
import { sortedJson } from "@a2a-es/server/proxy";
import {
  type Conductor,
  conduct,
  type Failure,
  type OrchestrationOptions,
  type Outcome,
  type Success,
} from "./conductor.js";
import { type Members, type NamedMember, namedMembers } from "./members.js";

const isSuccess = (outcome: Outcome): outcome is Success => outcome.reason === undefined;
const isFailure = (outcome: Outcome): outcome is Failure => !isSuccess(outcome);

/** A last word that says who failed and why, in text for people and in a data part for programs. */
export function report(headline: string, outcomes: Outcome[], more: object = {}): Content {
  const failures = outcomes.filter(isFailure);
  const lines = failures.map(({ agent, reason }) => `${agent}: ${reason}`);
  return [[headline, ...lines].join("\n"), data({ failures, ...more })];
}

function completed(outcomes: Outcome[]): Output {
  return complete(outcomes.some(isFailure) ? report("Some agents failed", outcomes) : undefined);
}

function emitAs(conductor: Conductor, name: string, parts: Part[]): Promise<void> | undefined {
  return parts.length > 0 ? conductor.emit(artifact(parts, { name })) : undefined;
}

/** Calls all at once, and gives each outcome as it comes. */
async function* asTheyEnd(conductor: Conductor, members: NamedMember[]): AsyncIterable<Outcome> {
  const arrivals: ((outcome: Outcome) => void)[] = [];
  const inOrder = members.map(() => new Promise<Outcome>((resolve) => arrivals.push(resolve)));
  for (const member of members) void conductor.call(member).then((outcome) => arrivals.shift()?.(outcome));
  yield* inOrder;
}

/**
 * Each agent is sent what the one before it produced. The last one's artifacts are the result, streamed as they come.
 *
 * ```ts
 * await serve(sequential({ name: "Digest", description: "Summarises a page in French" }, { read, sum, translate }));
 * ```
 */
export function sequential(profile: AgentProfile, agents: Members, options: OrchestrationOptions = {}): Agent {
  const members = namedMembers(agents);
  return conduct(profile, options, async (conductor) => {
    let { parts } = conductor.turn.message;
    for (const [index, member] of members.entries()) {
      const step = `Step ${index + 1} of ${members.length}`;
      const relay = index === members.length - 1;
      await conductor.emit(progress(`${step}: ${member.name}`));
      const outcome = await conductor.call(member, { parts, relay });
      if (!isSuccess(outcome)) return fail(report(`${step} failed`, [outcome]));
      ({ parts } = outcome);
      if (parts.length === 0 && !relay)
        return fail(report(`${step} failed`, [{ agent: member.name, reason: "it produced nothing to pass on" }]));
    }
    return complete();
  });
}

export interface ParallelOptions extends OrchestrationOptions {
  /** How many must succeed. Default 1. */
  atLeast?: number;
  /** Makes one result of the answers, which are in the agents' order. Default: an artifact for each, under its name. */
  combine?(answers: Success[], failures: Failure[]): Content | Promise<Content>;
}

/** Sends the message to all agents at once. */
export function parallel(profile: AgentProfile, agents: Members, options: ParallelOptions = {}): Agent {
  const members = namedMembers(agents);
  const { atLeast = 1, combine } = options;
  checkWholeNumber("atLeast", atLeast, 1, members.length);
  const names = members.map(({ name }) => name);
  return conduct(profile, options, async (conductor) => {
    const outcomes: Outcome[] = [];
    for await (const outcome of asTheyEnd(conductor, members)) {
      outcomes.push(outcome);
      if (isSuccess(outcome) && !combine) void emitAs(conductor, outcome.agent, outcome.parts);
      if (members.length - outcomes.filter(isFailure).length < atLeast)
        return fail(report(`Fewer than ${atLeast} of ${members.length} agents can succeed`, outcomes));
    }
    outcomes.sort((a, b) => names.indexOf(a.agent) - names.indexOf(b.agent));
    const combined = await combine?.(outcomes.filter(isSuccess), outcomes.filter(isFailure));
    if (combined !== undefined) await conductor.emit(messageFields(combined).parts);
    return completed(outcomes);
  });
}

export interface FirstSuccessOptions extends OrchestrationOptions {
  /** Tries an agent only when the one before it has failed. Default: all at once. */
  inOrder?: boolean;
}

/** The result is that of the first agent to succeed. The others are canceled. */
export function firstSuccess(profile: AgentProfile, agents: Members, options: FirstSuccessOptions = {}): Agent {
  const members = namedMembers(agents);
  async function* oneByOne(conductor: Conductor): AsyncIterable<Outcome> {
    for (const member of members) yield conductor.call(member);
  }
  return conduct(profile, options, async (conductor) => {
    const outcomes: Outcome[] = [];
    for await (const outcome of options.inOrder ? oneByOne(conductor) : asTheyEnd(conductor, members)) {
      outcomes.push(outcome);
      if (!isSuccess(outcome)) continue;
      void emitAs(conductor, outcome.agent, outcome.parts);
      return completed(outcomes);
    }
    return fail(report("No agent succeeded", outcomes));
  });
}

export interface ConsensusOptions extends OrchestrationOptions {
  /** How many must agree. Default: more than half of all, those that fail included. */
  quorum?: number;
  /** Answers agree when this gives equal JSON. Default: their content, without the case and spacing of text. */
  vote?(answer: Success): unknown;
}

function contentOf({ parts }: Success): unknown {
  return parts.map(({ text, data, raw, url }) => ({
    text: text?.trim().replace(/\s+/g, " ").toLowerCase(),
    data,
    raw,
    url,
  }));
}

/** The result is the first answer that a quorum gives. The agents still at work are then canceled. */
export function consensus(profile: AgentProfile, agents: Members, options: ConsensusOptions = {}): Agent {
  const members = namedMembers(agents);
  const { quorum = Math.floor(members.length / 2) + 1, vote = contentOf } = options;
  checkWholeNumber("quorum", quorum, 1, members.length);
  return conduct(profile, options, async (conductor) => {
    const outcomes: Outcome[] = [];
    const camps = new Map<string, Success[]>();
    const tally = (): object => ({ votes: [...camps.values()].map((camp) => camp.map(({ agent }) => agent)) });
    for await (const outcome of asTheyEnd(conductor, members)) {
      outcomes.push(outcome);
      if (isSuccess(outcome)) {
        const key = sortedJson([await vote(outcome)]);
        const camp = [...(camps.get(key) ?? []), outcome];
        camps.set(key, camp);
        if (camp.length === quorum) {
          void emitAs(conductor, "consensus", (camp[0] as Success).parts);
          return complete(report(`${quorum} of ${members.length} agents agree`, outcomes, tally()));
        }
      }
      const largest = Math.max(0, ...[...camps.values()].map(({ length }) => length));
      if (largest + members.length - outcomes.length < quorum) break;
    }
    return fail(report(`No ${quorum} of ${members.length} agents agree`, outcomes, tally()));
  });
}
