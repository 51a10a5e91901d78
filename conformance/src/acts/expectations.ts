// Holding an answer to an ACTS step's expectations (its sections 5.5, 6 and 7).
import type { StreamResponse } from "@a2a-es/types";
import { type Fields, fieldsOf, listOf } from "../json.js";
import { cannotTest, demand, show, Violation } from "../outcomes.js";
import { hasEnded, stateIn } from "../run/events.js";
import type { Tester } from "../run/tester.js";
import { describeOutcome, type ErrorName } from "../wire/errors.js";
import type { Exchange } from "../wire/exchange.js";
import { mismatchIn, valuesAt } from "./assertions.js";
import { ERROR_NAMES, errorTypesOf, QUANTIFIERS, type Step } from "./format.js";

export interface Answer {
  exchange: Exchange;
  /** What the step's paths start from. */
  root: unknown;
  events: StreamResponse[];
}

function demandMatch(value: unknown, assertion: unknown, path?: string): void {
  const mismatch = assertion === undefined ? undefined : mismatchIn(value, assertion, path);
  if (mismatch) throw new Violation(mismatch.expected, mismatch.actual);
}

export function demandExpected(t: Tester, step: Step, answer: Answer): void {
  const { exchange, root } = answer;
  const { status, body, ...members } = step.expect ?? {};
  if (step.expect_error) demandFailure(t, step.expect_error, exchange);
  else if (status === "error" || members.error) demand(exchange.error, "an error", describeOutcome(exchange));
  else if (step.raw || (status ?? 200) !== 200) {
    if (t.link.binding === "grpc") cannotTest("the test expects an HTTP status, which gRPC does not have");
    demandMatch(exchange.response?.status, status ?? 200, "the status");
  } else if (step.expect || step.expect_stream || step.capture)
    demand(!exchange.error, "success", describeOutcome(exchange));
  demandMatch(root, body);
  demandMatch(root, members);
  if (step.expect_stream) demandStream(step.expect_stream, answer);
}

function demandFailure(t: Tester, expected: Fields, exchange: Exchange): void {
  const names = errorTypesOf(expected).map((type) => ERROR_NAMES.get(type) as ErrorName);
  demand(exchange.error, "an error", describeOutcome(exchange));
  if (names.length > 0) t.demandError(exchange, names);
  demandMatch(exchange.error.message, expected.message, "the error's message");
  demandMatch(exchange.error.details, expected.details ?? expected.data, "the error's details");
}

/** Tests name an event's payload in snake case, or speak of the payload's own fields, or of its envelope's. */
function viewOf(event: StreamResponse, document: unknown): Fields {
  const { statusUpdate, artifactUpdate, task } = event;
  const payload = statusUpdate ?? artifactUpdate ?? task;
  return {
    ...payload,
    ...event,
    status_update: statusUpdate,
    artifact_update: artifactUpdate,
    jsonrpc: fieldsOf(document).jsonrpc,
  };
}

function demandStream(expected: Fields, { events, exchange }: Answer): void {
  const views = events.map((event, index) => viewOf(event, exchange.documents[index]));
  demandMatch(
    events.length,
    { gte: expected.min_count ?? 0, lte: expected.max_count ?? events.length },
    "the number of events",
  );
  demandMatch(views.at(-1), expected.final_event, "the last event");
  for (const view of views) demandMatch(view, expected.each_event, "an event");
  for (const [position, event] of listOf(expected.events).entries()) {
    const { description: _, match, index = position, ...assertion } = event;
    if (match === "any_position") {
      const found = views.some((view) => !mismatchIn(view, assertion));
      demand(found, `an event that matches ${show(assertion)}`, events);
    } else demandMatch(views[Number(index)], assertion, `event ${index}`);
  }
  if (expected.ordering) demandMonotonic(events);
}

function demandMonotonic(events: StreamResponse[]): void {
  const states = events.flatMap((event) => stateIn(event) ?? []);
  for (const [index, state] of states.entries()) {
    const before = states[index - 1] ?? state;
    demand(
      state === before || (!hasEnded(before) && state !== "TASK_STATE_SUBMITTED"),
      "states that never go back",
      states,
    );
  }
}

/** `source` has already been replaced by the value that it names. */
export function demandAssertion({ source, path, match, ...quantified }: Fields): void {
  const [value] = valuesAt(source, String(path ?? ""));
  demandMatch(value, match);
  for (const quantifier of QUANTIFIERS) {
    if (!quantified[quantifier]) continue;
    const wanted = fieldsOf(quantified[quantifier]);
    const items = valuesAt(value, String(wanted.path));
    const matching = items.filter((item) => !mismatchIn(item, wanted.match)).length;
    const holds = { any: matching > 0, all: matching === items.length, none: matching === 0 }[quantifier];
    demand(holds, `${quantifier} of ${wanted.path} to match ${show(wanted.match)}`, items);
  }
}
