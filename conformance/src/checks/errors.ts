// Errors: for tasks that do not exist, and the form of every error that the run provoked.

import { listOf } from "../json.js";
import { cannotTest, demand, demandEqual, notApplicable } from "../outcomes.js";
import type { Tester } from "../run/tester.js";
import { describeOutcome, detailOf, type ErrorName, isA2AError, reasonOf } from "../wire/errors.js";
import { type Exchange, sendsMessage, type WireError } from "../wire/exchange.js";
import { check } from "./check.js";
import { demandTypedDetails } from "./forms.js";
import { json, jsonRpc, toCall } from "./needs.js";
import { costOf, lookUp, nameOf, requestFor, slugOf, TASK_OPERATIONS } from "./requests.js";

/** Each error on the interface that was an answer from the agent, rather than from HTTP or a gateway. */
export async function errorsSeen(t: Tester): Promise<[WireError, Exchange][]> {
  const { exchange } = await lookUp(t);
  if (t.endedIn(exchange, "TASK_NOT_FOUND")) exchange.recognised = "TASK_NOT_FOUND";
  const fromAgent = (each: Exchange): boolean =>
    each === exchange || isA2AError(each.recognised) || each.recognised === "INVALID_PARAMS";
  const seen = t.link.traffic
    .filter(fromAgent)
    .flatMap((each): [WireError, Exchange][] => (each.error ? [[each.error, each]] : []));
  return seen.length > 0 ? seen : cannotTest("the agent gave no error to look at");
}

async function demandErrorInfo(t: Tester): Promise<void> {
  for (const [error, exchange] of await errorsSeen(t)) {
    if (!isA2AError(exchange.recognised)) continue;
    const { reason, domain } = detailOf(error, "ErrorInfo") ?? {};
    const expected = `an ErrorInfo with the reason ${exchange.recognised} and the domain a2a-protocol.org`;
    demand(reason === exchange.recognised && domain === "a2a-protocol.org", expected, error.details, exchange);
  }
}

const unknownTask = TASK_OPERATIONS.map((operation) =>
  check(`not-found.${slugOf(operation)}`, `${nameOf(operation)} on an unknown task gets task-not-found`, {
    rule: sendsMessage(operation) ? "task-id-unknown" : "not-found",
    needs: toCall(operation),
    messages: costOf(operation),
    async run(t) {
      const { exchange } = await t.call(operation, await requestFor(t, operation));
      if (operation === "createTaskPushNotificationConfig" && t.endedIn(exchange, "INVALID_PARAMS")) {
        cannotTest("the agent refuses the suite's webhook URL");
      }
      t.demandError(exchange, "TASK_NOT_FOUND");
    },
  }),
);

const forms = [
  check("errors.message", "Every error has a code and a message", {
    rule: "error-content",
    on: ({ binding, version }) => version === "1.0" || binding !== "rest",
    audit: true,
    async run(t) {
      for (const [{ code, message }, exchange] of await errorsSeen(t)) {
        const whole = code !== undefined && typeof message === "string" && message !== "";
        demand(whole, "a code and a message", describeOutcome(exchange), exchange);
      }
    },
  }),
  check("errors.details", "Error details are a list of objects with an @type", {
    rule: "error-details",
    audit: true,
    async run(t) {
      for (const [, exchange] of await errorsSeen(t)) demandTypedDetails(exchange);
    },
  }),
  check("errors.info", "Every A2A error has an ErrorInfo with its reason and domain", {
    rule: "error-info",
    on: (protocol) => !jsonRpc(protocol),
    audit: true,
    run: demandErrorInfo,
  }),
  check("errors.info-jsonrpc", "A2A errors over JSON-RPC have an ErrorInfo too", {
    rule: "error-known-types",
    on: jsonRpc,
    audit: true,
    run: demandErrorInfo,
  }),
  check("errors.codes", "Every error's code is the one for the reason that it gives", {
    rule: "error-codes",
    audit: true,
    async run(t) {
      await lookUp(t);
      // An answer in another version has that version's codes.
      for (const exchange of t.link.traffic.filter(({ request }) => request.headers["a2a-version"] === "1.0")) {
        const reason = exchange.error && reasonOf(exchange.error);
        if (reason) t.demandError({ ...exchange }, reason as ErrorName);
      }
    },
  }),
  check("errors.info-metadata", "An ErrorInfo's metadata holds only strings", {
    rule: "error-known-types",
    audit: true,
    async run(t) {
      for (const [error, exchange] of await errorsSeen(t)) {
        const [metadata = {}] = listOf([detailOf(error, "ErrorInfo")?.metadata]);
        const odd = Object.values(metadata).filter((value) => typeof value !== "string");
        demand(odd.length === 0, "a map of strings", metadata, exchange);
      }
    },
  }),
  check("errors.retry-after", "Every 429 has a Retry-After in seconds or as a date", {
    rule: "retry-after",
    on: json,
    audit: true,
    run(t) {
      const limited = t.link.traffic.filter(({ response }) => response?.status === 429);
      if (limited.length === 0) notApplicable("no call was rate limited");
      for (const exchange of limited) {
        const header = exchange.response?.headers["retry-after"];
        const readable = /^(\d+|\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT)$/.test(header ?? "");
        demand(readable, "a Retry-After header", header, exchange);
      }
    },
  }),
  check("errors.still-serving", "The interface still answers after all the bad requests", {
    rule: "validate",
    audit: true,
    async run(t) {
      const { exchange } = await lookUp(t);
      demandEqual(
        exchange.error?.code,
        t.link.traffic[0]?.error?.code,
        "the code for an unknown task, as at the start,",
      );
    },
  }),
];

export const errorChecks = [...unknownTask, ...forms];
