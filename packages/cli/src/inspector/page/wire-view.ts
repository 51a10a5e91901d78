// The raw exchange of each call, with its violations marked.
import type { Problem } from "../../cards/problems.js";
import type { WireStep } from "../../remote/recorder.js";
import { MAX_BODY_CHARACTERS, type Notice } from "../protocol.js";
import { badge, byId, type Child, counted, disclosure, eachFrame, fill, h } from "./dom.js";
import { codeView } from "./json-view.js";
import { patch } from "./patch.js";

const MAX_EXCHANGES = 200;
const MAX_VIOLATIONS = 20;

type Head = Extract<WireStep, { kind: "request" | "response" }>;

interface Exchange {
  request: Extract<WireStep, { kind: "request" }>;
  response?: Head;
  body: string;
  failure?: string;
  /** By their text, as each event of a stream may repeat one. */
  violations: Map<string, Problem>;
  started: number;
  lastHeard: number;
}

const list = byId("exchanges");
byId("clear-wire").onclick = () => fill(list);

/** For the notices of one request to the server, whose exchanges come one after another. */
export function exchangeRecorder(): (notice: Notice) => void {
  let exchange: Exchange | undefined;
  let redraw = (): void => {};
  return ({ step, at = 0, violations = [], error }) => {
    if (step?.kind === "request") {
      exchange = { request: step, body: "", violations: new Map(), started: at, lastHeard: at };
      redraw = show(exchange);
    }
    if (!exchange) return;
    if (step) exchange.lastHeard = at;
    if (step?.kind === "response") exchange.response = step;
    if (step?.kind === "body" && exchange.body.length <= MAX_BODY_CHARACTERS) exchange.body += step.text;
    if (step?.kind === "failure") exchange.failure = step.text;
    if (error) exchange.failure ??= error.message;
    for (const problem of violations.slice(0, MAX_VIOLATIONS - exchange.violations.size))
      exchange.violations.set(problem.text, problem);
    if (error?.code === "InvalidAgentResponseError" && exchange.violations.size === 0)
      exchange.violations.set(error.message, { must: true, section: "", text: error.message });
    redraw();
  };
}

/** Gives the function that draws it again. */
function show(exchange: Exchange): () => void {
  const summary = h("span", "row");
  const body = h("div");
  const details = disclosure("exchange", summary, () => {
    fill(body, contentOf(exchange));
    return body;
  });
  list.prepend(details);
  list.children[MAX_EXCHANGES]?.remove();
  return eachFrame(() => {
    const { request, response, body: text, failure, violations } = exchange;
    const status = response?.line.replace("HTTP ", "") ?? (text ? "OK" : "…");
    details.classList.toggle("violated", violations.size > 0);
    patch(
      summary,
      h("strong", "grow", request.name),
      violations.size > 0 && badge(counted(violations.size, "violation"), "bad"),
      failure && !/^[45]/.test(status)
        ? badge("error", "warn")
        : badge(status, /^(2|OK)/.test(status) ? "good" : "warn"),
      h("span", "muted time", `${Math.round(exchange.lastHeard - exchange.started)} ms`),
    );
    if (details.open) patch(body, contentOf(exchange));
  });
}

function contentOf({ request, response, body, failure, violations }: Exchange): Child {
  return [
    [...violations.values()].map(({ must, text, section }) =>
      h("p", `callout violation ${must ? "bad" : "warn"}`, text, " ", h("span", "muted", section)),
    ),
    failure && violations.size === 0 && h("p", "callout warn", failure),
    h("h3", {}, "Request"),
    messageView(request, request.body ?? ""),
    (response || body) && [h("h3", {}, "Response"), messageView(response, body)],
  ];
}

function messageView(head: Head | undefined, body: string): Child {
  const headers = Object.entries(head?.headers ?? {}).map(([name, value]) => `\n${name}: ${value}`);
  const shown =
    body.length > MAX_BODY_CHARACTERS ? `${body.slice(0, MAX_BODY_CHARACTERS)}\n… the rest is not shown` : body;
  return [head && h("pre", "head", h("b", {}, head.line), headers), body && codeView(indented(shown))];
}

/** Lays JSON out, unless reading it would change anything in it: this is the raw exchange. */
function indented(text: string): string {
  try {
    const json = JSON.parse(text);
    return JSON.stringify(json) === text.trim() ? JSON.stringify(json, undefined, 2) : text;
  } catch {
    return text.trimEnd();
  }
}
