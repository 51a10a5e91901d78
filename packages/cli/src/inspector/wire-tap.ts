// Shows the page each exchange as it goes, and has the conformance suite judge each answer as soon as it is whole.
import { type Binding, bindingOf, type Version, validateExchange } from "@a2a-es/conformance";
import { problemOf } from "../cards/problems.js";
import { type Answer, CARD_EXCHANGE, type Listener, type WireStep } from "../remote/recorder.js";
import type { Visit } from "./endpoints.js";
import { MAX_BODY_CHARACTERS, type Notice } from "./protocol.js";

/** The card is read before every call, so its exchange is shown only where it is what was asked for. */
export function wireTap({ tell, secrets }: Visit, showCard: boolean): Listener {
  let shown = true;
  /** The start of an event whose end has not come. */
  let pending = "";

  async function judge({ attempt, requestBody, status, headers }: Answer, body: string): Promise<Notice> {
    const version = attempt.interface.protocolVersion as Version;
    const problems = await validateExchange({
      binding: bindingOf(attempt.interface.protocolBinding) as Binding,
      version,
      operation: attempt.method,
      requestBody,
      response: { status, headers, body },
    });
    const violations = problems.map(({ rule, ...failure }) => {
      const problem = problemOf({ level: rule.level, section: `${version} §${rule.sections[version]}` }, failure);
      return { ...problem, text: secrets.redact(problem.text) };
    });
    return { violations };
  }

  return {
    onStep(step) {
      if (step.kind === "request") {
        shown = showCard || step.name !== CARD_EXCHANGE;
        pending = "";
      }
      if (shown) void tell({ step: shortened(step), at: performance.now() });
    },
    onAnswer(text, answer) {
      pending += text;
      const isStream = answer.headers["content-type"]?.includes("text/event-stream");
      // Text comes in whole lines, and a blank one ends an event.
      const blank = [...text.matchAll(/(?<=^|\n)\r?\n/g)].at(-1);
      if (isStream && !blank) return;
      const rest = isStream && blank ? text.slice(blank.index + blank[0].length) : "";
      void tell(judge(answer, pending.slice(0, pending.length - rest.length)));
      pending = rest;
    },
  };
}

/** One character over the limit tells the page that there was more. */
function shortened(step: WireStep): WireStep {
  if (step.kind === "request") return { ...step, body: step.body?.slice(0, MAX_BODY_CHARACTERS + 1) };
  return step.kind === "body" ? { ...step, text: step.text.slice(0, MAX_BODY_CHARACTERS + 1) } : step;
}
