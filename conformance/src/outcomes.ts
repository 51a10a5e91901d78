// How a check ends other than by passing. Each is thrown, so that a check reads as the happy path.
import { isDeepStrictEqual } from "node:util";
import type { Exchange } from "./wire/exchange.js";

const LONGEST_VALUE = 1000;

/** The server broke the rule. */
export class Violation extends Error {
  readonly actual: string;

  constructor(
    readonly expected: string,
    actual: unknown,
    /** The exchange to blame, when it is not the check's latest. */
    readonly exchange?: Exchange,
  ) {
    super(`expected ${expected}`);
    this.actual = typeof actual === "string" && actual !== "" ? actual : show(actual);
  }
}

/** The server hung or flooded. After several in a row, the run gives up on that interface. */
export class Runaway extends Violation {}

/** The check proved nothing either way. */
export class Skip extends Error {
  constructor(
    readonly status: "not-applicable" | "could-not-test",
    reason: string,
  ) {
    super(reason);
  }
}

/** So much goes untested for this reason that the run is no pass. */
export class Obstacle extends Skip {
  constructor(reason: string) {
    super("could-not-test", reason);
  }
}

/** The rule does not bind this agent. */
export function notApplicable(reason: string): never {
  throw new Skip("not-applicable", reason);
}

/** The rule binds this agent, but the run lacks what it takes to see it. */
export function cannotTest(reason: string): never {
  throw new Skip("could-not-test", reason);
}

export function demand(condition: unknown, expected: string, actual: unknown, exchange?: Exchange): asserts condition {
  if (!condition) throw new Violation(expected, actual, exchange);
}

export function demandEqual(actual: unknown, expected: unknown, what: string): void {
  demand(isDeepStrictEqual(actual, expected), `${what} to be ${show(expected)}`, show(actual));
}

/** Long values are cut by the report, after it has removed secrets from them. */
export function show(value: unknown): string {
  return JSON.stringify(value) ?? "nothing";
}

export function cut(text: string, longest = LONGEST_VALUE): string {
  return text.length > longest ? `${text.slice(0, longest)}… (${text.length - longest} more characters)` : text;
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
