// What a run reports. `--json` writes a Report as it is.
import type { Level } from "./catalogue/rule.js";
import type { Tier } from "./checks/check.js";
import type { WireRequest, WireResponse } from "./wire/exchange.js";

export type Status = "pass" | "fail" | "not-applicable" | "could-not-test";

export interface Evidence {
  request: WireRequest;
  response?: WireResponse;
  /** A curl or grpcurl line. Credentials appear in it as environment variables. */
  reproduce: string;
}

/** One check on one interface. */
export interface Result {
  check: string;
  title: string;
  tier: Tier;
  /** Such as `grpc/1.0`. It is `card` for the checks of the card. */
  interface: string;
  /** Its section is such as `1.0 §3.1.1`. */
  rule: { id: string; level: Level; section: string; text: string };
  status: Status;
  /** Why it was not applicable, or could not be tested. */
  reason?: string;
  failure?: { expected: string; actual: string; evidence: Evidence[] };
  /** The baseline lists this failure. */
  known?: boolean;
  durationMs: number;
}

export interface Plan {
  /** The agent's name, or the client's command. */
  subject: string;
  interfaces: string[];
  /** How many results there will be. */
  results: number;
  /** The most messages that each tier will send. */
  messages: Record<Tier, number>;
}

export interface Coverage {
  /** Rules that a check passed or failed on. */
  tested: number;
  notApplicable: number;
  /** Rules that have a check, which was left out or could not run. */
  untested: number;
  /** Rules that cannot be seen from outside. */
  unobservable: number;
}

export interface Report {
  party: "server" | "client";
  target: string;
  subject: string;
  startedAt: string;
  durationMs: number;
  verdict: "pass" | "fail" | "could-not-run";
  exitCode: 0 | 1 | 2;
  /** Whether a failed SHOULD fails the run. */
  strict: boolean;
  /** What kept the run, or a whole interface, from being tested. */
  obstacles: string[];
  /** Things worth knowing that do not change the verdict. */
  notes: string[];
  staleBaseline: string[];
  interfaces: string[];
  messagesSent: number;
  counts: Record<Status, number>;
  coverage: Coverage;
  /** The ids of the rules that bind the subject but cannot be seen from outside. */
  unobservableRules: string[];
  results: Result[];
}

export function areaOf(check: string): string {
  return check.replace(/\..*/, "");
}
