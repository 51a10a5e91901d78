// What a client must send, and what it must survive.
import { A2AService } from "@a2a-es/proto";
import { operations } from "@a2a-es/types";
import { type RuleId, ruleById } from "../catalogue/index.js";
import type { Rule } from "../catalogue/rule.js";
import { problemInV1 } from "../dialects/v1.js";
import { fieldsOf, parseJson } from "../json.js";
import { demand, demandEqual, notApplicable } from "../outcomes.js";
import { type Binding, mediaTypeOf, sendsMessage } from "../wire/exchange.js";
import type { Received, Scenario } from "./scenario.js";

/** What a client did with a scenario. */
export interface Visit {
  received: Received[];
  succeeded: boolean;
  output: string;
  /** What the agent's answer says. */
  answer: string[];
}

export interface ClientCheck {
  id: string;
  title: string;
  tier: "scripted";
  rule: Rule;
  /** Checks that share one share a single run of the client. */
  scenario: Scenario;
  bindings: Binding[];
  verify(visit: Visit): void;
}

const ALL: Binding[] = ["jsonrpc", "rest", "grpc"];
const HTTP: Binding[] = ["jsonrpc", "rest"];

type Definition = { rule: RuleId; scenario: Scenario } & Partial<Pick<ClientCheck, "bindings" | "verify">>;

function clientCheck(id: string, title: string, definition: Definition): ClientCheck {
  const { rule, scenario, bindings = ALL, verify = demandAnswered } = definition;
  return { id, title, tier: "scripted", rule: ruleById(rule), scenario, bindings, verify };
}

function demandAnswered({ succeeded, output, answer }: Visit): void {
  demand(succeeded, "success", `a failure: ${output}`);
  demand(
    answer.every((text) => output.includes(text)),
    `output that has ${answer.join(" and ")}`,
    output,
  );
}

function demandFailed({ succeeded }: Visit): void {
  demand(!succeeded, "a failure", "success");
}

/** Holds every call to a demand, and there must be one. */
function eachCall(verify: (call: Received) => void): (visit: Visit) => void {
  return ({ received, output }) => {
    demand(received.length > 0, "a call", `none: ${output}`);
    for (const call of received) verify(call);
  };
}

const callsOnly = (index: number): ClientCheck["verify"] =>
  eachCall((call) => demandEqual(call.index, index, "the index of the interface called"));

function ifStreamed(verify: (visit: Visit) => void): (visit: Visit) => void {
  return (visit) => {
    if (!visit.received.some(({ operation }) => operation === "sendStreamingMessage"))
      notApplicable("the client does not stream");
    verify(visit);
  };
}

function awkwardStream(name: string, what: string, scenario: Scenario, bindings = HTTP): ClientCheck {
  return clientCheck(`streams.${name}`, `Reads a stream ${what}`, {
    rule: "client-streams",
    scenario,
    bindings,
    verify: ifStreamed(demandAnswered),
  });
}

/** Cuts inside the field name, inside a character of several bytes, and between the line ends. */
function splitAwkwardly(json: string): Uint8Array[] {
  const bytes = Buffer.from(`data: ${json}\r\n\r\n`);
  const cuts = [0, 2, Math.max(bytes.findIndex((byte) => byte > 0x7f) + 1, 9), bytes.length - 3, bytes.length - 1];
  return cuts.map((start, index) => bytes.subarray(start, cuts[index + 1]));
}

const PLAIN: Scenario = {};

/** A client that never calls in this scenario lacks the binding. */
export const basic = clientCheck("answers.task", "Prints the answer of a task that completes", {
  rule: "client-answers",
  scenario: PLAIN,
});

const requests = [
  clientCheck("requests.version", "Names version 1.0 in every call", {
    rule: "client-version",
    scenario: PLAIN,
    verify: eachCall(({ headers }) => demandEqual(headers["a2a-version"], "1.0", "A2A-Version")),
  }),
  clientCheck("requests.schema", "Sends a message that the schema allows, in the user's role", {
    rule: "client-requests",
    scenario: PLAIN,
    verify: eachCall(({ operation, params, exchange }) => {
      demand(
        operation,
        "an operation of 1.0, at the interface's URL",
        `${exchange.request.method} ${exchange.request.url}`,
      );
      if (!sendsMessage(operation)) return;
      const problem = problemInV1(A2AService.method[operation].input.name, params);
      demand(!problem, "a request that the schema allows", problem);
      demandEqual(fieldsOf(params.message).role, "ROLE_USER", "the role");
    }),
  }),
  clientCheck("requests.envelope", "Sends JSON-RPC 2.0 requests that have an id", {
    rule: "client-requests",
    scenario: PLAIN,
    bindings: ["jsonrpc"],
    verify: eachCall(({ exchange }) => {
      const { jsonrpc, id } = fieldsOf(parseJson(exchange.request.body ?? ""));
      demand(jsonrpc === "2.0" && ["string", "number"].includes(typeof id), 'jsonrpc "2.0" and an id', { jsonrpc, id });
    }),
  }),
  clientCheck("requests.media-type", "Labels its bodies as JSON", {
    rule: "client-requests",
    scenario: PLAIN,
    bindings: HTTP,
    verify: eachCall(({ exchange: { request } }) => {
      const type = mediaTypeOf(request);
      demand(
        !request.body || /^application\/(a2a\+)?json$/.test(type),
        "application/json or application/a2a+json",
        type,
      );
    }),
  }),
  clientCheck("requests.no-context", "Does not invent a context or a task for a first message", {
    rule: "client-context",
    scenario: PLAIN,
    verify: eachCall(({ params }) => {
      const { contextId, taskId } = fieldsOf(params.message);
      demand(!contextId && !taskId, "neither id", { contextId, taskId });
    }),
  }),
  clientCheck("requests.no-tenant", "Sends no tenant when the interface has none", {
    rule: "client-tenant",
    scenario: PLAIN,
    verify: eachCall(({ params }) => demand(!params.tenant, "no tenant", params.tenant)),
  }),
  clientCheck("requests.tenant", "Sends the interface's tenant in every call", {
    rule: "client-tenant",
    // The cut makes a client that recovers from it call again.
    scenario: { interfaces: [{ tenant: "Acme-7" }], cut: true },
    verify: eachCall(({ params }) => demandEqual(params.tenant, "Acme-7", "the tenant")),
  }),
  clientCheck("requests.no-streaming", "Does not stream to an agent that cannot", {
    rule: "client-capabilities",
    scenario: { streaming: false },
    verify: eachCall(({ operation }) =>
      demand(!operation || !operations[operation].streaming, "a plain send", operation),
    ),
  }),
];

const choices = [
  clientCheck("choice.first", "Calls the first of two interfaces", {
    rule: "client-interface",
    scenario: { interfaces: [{}, {}] },
    verify: callsOnly(0),
  }),
  clientCheck("choice.unknown-binding", "Passes over a binding that it does not know", {
    rule: "client-interface",
    scenario: { interfaces: [{ protocolBinding: "https://bindings.invalid/carrier-pigeon/v1" }, {}] },
    verify: callsOnly(1),
  }),
  clientCheck("choice.unknown-version", "Passes over a version that it does not know", {
    rule: "client-negotiates",
    scenario: { interfaces: [{ protocolVersion: "99.0" }, {}] },
    verify: callsOnly(1),
  }),
  clientCheck("choice.fallback", "Falls back when the first interface cannot be reached", {
    rule: "client-fallback",
    scenario: { interfaces: [{ unreachable: true }, {}] },
  }),
];

const answers = [
  basic,
  clientCheck("answers.reply", "Prints a direct reply", { rule: "client-answers", scenario: { ending: "reply" } }),
  clientCheck("answers.failed", "Fails when the task does", {
    rule: "client-errors",
    scenario: { ending: "failed" },
    verify: demandFailed,
  }),
  clientCheck("answers.error", "Fails when the call does", {
    rule: "client-errors",
    scenario: { ending: "error" },
    verify: demandFailed,
  }),
  clientCheck("answers.unknown-fields", "Ignores unknown fields in the card and the answer", {
    rule: "client-unknown-fields",
    scenario: { extra: { fromALaterVersion: { values: [1] } } },
  }),
];

const streams = [
  awkwardStream("crlf", "whose lines end in CRLF", { spell: (json) => [`data: ${json}\r\n\r\n`] }),
  awkwardStream("cr", "whose lines end in CR", { spell: (json) => [`data: ${json}\r\r:\r`] }),
  awkwardStream("no-space", "with no space after the colon", { spell: (json) => [`data:${json}\n\n`] }),
  awkwardStream("multi-line", "whose events have several data lines", {
    spell: (json) => [`data: ${json.replace("{", "{\ndata: ")}\n\n`],
  }),
  awkwardStream("comments", "with comments, ids and retry times", {
    spell: (json, index) => [`: keep-alive\n\nretry: 100\n\nid: ${index}\nevent: message\ndata: ${json}\n\n`],
  }),
  // A client that keeps the mark loses the first line, so the whole answer is on it.
  awkwardStream("bom", "that begins with a byte order mark", {
    ending: "reply",
    spell: (json) => [`\ufeffdata: ${json}\n\n`],
  }),
  awkwardStream("split", "that is cut in the middle of lines and characters", { spell: splitAwkwardly }),
  awkwardStream("large", "with an event of 2 MB", { padding: 2_000_000 }, ALL),
  clientCheck("streams.cut", "Does not take a stream that closes early for a finished task", {
    rule: "client-streams",
    scenario: { cut: true },
    // It may give up, or find the rest by subscribing or polling.
    verify: ifStreamed((visit) => visit.succeeded && demandAnswered(visit)),
  }),
];

export const CLIENT_CHECKS = [...answers, ...requests, ...choices, ...streams];
