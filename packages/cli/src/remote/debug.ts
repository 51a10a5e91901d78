import { say, secrets } from "../output/diagnostics.js";
import { type Headers, type Recording, recorder, type WireStep } from "./recorder.js";

/** Logs each exchange to standard error, with the time since the command began. */
export function debugLog(): Recording {
  const onStep = (step: WireStep): void => say("debug", `${Math.round(performance.now())} ms ${describe(step)}`);
  return recorder({ onStep }, secrets);
}

function describe(step: WireStep): string {
  if (step.kind === "request")
    return [`> ${step.line}`, ...headerLines(step.headers), step.body ?? ""].join("\n").trim();
  if (step.kind === "response") return [`< ${step.line}`, ...headerLines(step.headers)].join("\n");
  return `${step.kind === "body" ? "<" : "!"} ${step.text.trimEnd()}`;
}

function headerLines(headers: Headers): string[] {
  return Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
}
